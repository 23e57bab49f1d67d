import type { FileChange } from "../../git/trees.ts";
import type { Keys } from "./data.ts";
import type { Format } from "./formats.ts";

/**
 * What a key of a manifest is for. `runner` and `tools` are protected, and `runner` decides what a test run does.
 * A key that is none of these is code.
 */
export type Part = "runner" | "tools" | "test-dependency" | "dependency";

/** Each step is a key, or a pattern for one. */
export type KeyPattern = readonly (string | RegExp)[];

/** A file such as package.json, whose keys have different owners. */
export interface Manifest {
  /** Matches the file's name in lower case. */
  name: RegExp;
  format: Format;
  /** The first that fits a key decides. */
  parts: Partial<Record<Part, KeyPattern[]>>;
  /** The part of a key that the change adds, where that is not the part of one that it changes. */
  partOfNew?: (keys: Keys, value: unknown) => Part | undefined;
  /** Whether this key installs something for the repository's other packages too. */
  installsForAll?: (keys: Keys) => boolean;
  /** What the base gets of a file that the change adds: all of it, or its test part. Default: nothing. */
  whenNew?: "copy" | "graft";
  /** Where the file does not say which dependencies are the tests': whether this test's source uses one. */
  isImported?: (keys: Keys, test: string) => boolean;
}

export const ANY = /^/;
export const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.replaceAll(" ", "|")})$`);

/** The part that `keys` belongs to, and the key by which that part is known. */
export function partOf(file: Manifest, keys: Keys): { part: Part; keys: Keys } | undefined {
  for (const [part, patterns] of Object.entries(file.parts) as [Part, KeyPattern[]][]) {
    const found = patterns.find((pattern) =>
      pattern.every((step, index) => {
        const key = keys[index];
        return key !== undefined && (typeof step === "string" ? step === key : step.test(key));
      }),
    );
    if (found) return { part, keys: keys.slice(0, found.length) };
  }
  return undefined;
}

/** Whether a file has more matches of a global pattern after the change than before. */
export const gains = ({ before, after }: FileChange, pattern: RegExp): boolean =>
  (after?.match(pattern)?.length ?? 0) > (before?.match(pattern)?.length ?? 0);
