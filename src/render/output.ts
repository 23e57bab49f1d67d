// What the generator makes, before any of it meets the disk.
import { createHash } from "node:crypto";
import { withoutBom } from "../system/text.ts";

interface Placed {
  /** The id of the component that it belongs to. */
  component: string;
  /** From the repository's root. */
  path: string;
}

export type Output = Placed &
  (
    | { kind: "file"; text: string; executable?: boolean }
    | { kind: "block"; text: string }
    /** One item of the list that `at` leads to in a JSON file. */
    | { kind: "entry"; at: string[]; value: object }
  );

export const withLf = (text: string): string => text.replaceAll("\r\n", "\n");

/** A checkout may change line ends, and an editor may add a byte order mark. Neither is an edit. */
export const hashOf = (text: string): string =>
  createHash("sha256")
    .update(withoutBom(withLf(text)))
    .digest("hex");

export const lineEndOf = (text: string | undefined): string => (text && /^[^\n]*\r\n/.test(text) ? "\r\n" : "\n");

export const file = (component: string, path: string, text: string): Output => ({
  kind: "file",
  component,
  path,
  text,
});
