import { textsIn } from "./bytes.ts";
import { findSecrets } from "./credentials.ts";
import type { Secrets } from "./secrets.ts";

export interface Found {
  line: number;
  rule: string;
}

const KNOWN = "the value of a secret variable, or from a file in worktree.copy";

/** The secrets in a file of any kind and size, less those in its `earlier` versions, which are read only if need be. */
export async function secretsInFile(
  path: string,
  bytes: Buffer,
  earlier: () => Promise<readonly Buffer[]> = () => Promise.resolve([]),
  known?: Secrets,
): Promise<Found[]> {
  const byValue = new Map<string, Found[]>();
  for (const { text, line } of textsIn(bytes)) {
    const own = new Map<string, Found[]>();
    const note = (value: string, found: Found): void => {
      own.set(value, [...(own.get(value) ?? []), found]);
    };
    for (const { rule, line: inPiece, start, end } of await findSecrets(text, path))
      note(text.slice(start, end), { rule, line: line + inPiece - 1 });
    for (const value of known?.foundIn(text) ?? [])
      note(value, { rule: KNOWN, line: line + text.slice(0, text.indexOf(value)).split("\n").length - 1 });
    // Pieces overlap, and a binary file is read in two ways.
    for (const [value, found] of own) if (!byValue.has(value)) byValue.set(value, found);
  }
  for (const old of byValue.size === 0 ? [] : await earlier())
    for (const { text } of textsIn(old))
      for (const value of byValue.keys()) if (text.includes(value)) byValue.delete(value);
  return [...byValue.values()].flat();
}
