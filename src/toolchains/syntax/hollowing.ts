import { childrenOf, type Edit, field, insertion, type Node } from "./nodes.ts";

export const HOLLOW_MARK = "gantry: hollowed function";

/**
 * How one language is hollowed. The failure goes in front of the body, behind a condition that no compiler sees
 * through, so imports stay used, inferred types stay what they were and no code becomes unreachable.
 */
export interface Hollowing {
  /** The node types of functions. */
  functions: readonly string[];
  /** A statement that fails with HOLLOW_MARK, and after which a compiler still accepts more code. */
  tripwire: string;
  /** The edits that make these functions of one file fail. It passes over those that must not. */
  hollow(changed: Node[], file: { path: string; root: Node }): Edit[];
}

/** Where a statement can go first in a body: after the brace, and after what the language wants before all else. */
export function opening(fn: Node, leading?: string): number[] {
  const body = field(fn, "body");
  if (!body?.text.startsWith("{")) return [];
  return [childrenOf(body).findLast(({ type }) => type === leading)?.endIndex ?? body.startIndex + 1];
}

/** For a language in which nothing runs while a file loads: `statement` goes first in each body. */
export const startingWith = (tripwire: string, leading?: string): Omit<Hollowing, "functions"> => ({
  tripwire,
  hollow: (changed) => changed.flatMap((fn) => opening(fn, leading)).map((at) => insertion(at, ` ${tripwire}`)),
});
