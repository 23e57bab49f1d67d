import { hashOf, lineEndOf } from "../output.ts";
import type { Part } from "./part.ts";

export function wholeFile(text: string | undefined): Part {
  return {
    hash: text === undefined ? undefined : hashOf(text),
    put: (content) => ({ text: content.replaceAll("\n", lineEndOf(text)) }),
    remove: () => "",
  };
}
