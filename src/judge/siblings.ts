// Other places that hold the same text or call as the lines that a change alters. A fix often belongs there too.
import { overlaps } from "../git/changes.ts";
import type { Diff } from "../git/diff.ts";
import type { FileChange } from "../git/trees.ts";
import { pathKind } from "../scope/rules.ts";
import type { Subject } from "./check.ts";
import { generatedBy } from "./generated.ts";
import { isAridLine } from "./strength/arid.ts";
import { hunksOf } from "./strength/faults.ts";
import { mayBeCode } from "./weakened/find.ts";

const SHORTEST_TEXT = 12;
const MOST_SEARCHES = 60;
/** A text that stands in more places than this is an idiom, and counts only in the changed files. */
const MOST_HITS = 8;
const MOST_SHOWN = 15;
/** Unlike `except ValueError:`. */
const DOES_SOMETHING = /[(=.[]/;
const CALL = /[A-Za-z_][\w.]{4,}\(/g;
const LITERAL = /(["'/])(?:\\.|(?!\1).){5,}?\1/g;

export interface Sibling {
  file: string;
  line: number;
  text: string;
  /** What it has in common with the change. */
  shares: string;
}

/** Whole lines first, then their calls and literals. An insertion stands for the line that follows it, which it may guard. */
function textsToFind(change: FileChange): string[] {
  const after = (change.after ?? "").split("\n");
  const lines = hunksOf(change)
    .flatMap(({ first, added, removed }) => (removed.length > 0 ? removed : (after[first + added.length - 1] ?? [])))
    .map((line) => line.trim())
    .filter((line) => !isAridLine(line) && line.length < 300);
  const parts = lines.flatMap((line) => [...(line.match(CALL) ?? []), ...(line.match(LITERAL) ?? [])]);
  return [...lines.filter((line) => line.length >= SHORTEST_TEXT && DOES_SOMETHING.test(line)), ...parts];
}

export async function siblingsOf({ diff, paths, config }: Subject & { diff: Diff }): Promise<Sibling[]> {
  const kindOf = pathKind(paths);
  const isGenerated = generatedBy(config);
  const isCode = (path: string): boolean => kindOf(path) === "code" && mayBeCode(path) && !isGenerated(path);
  const changed = (await diff.files()).filter(({ path, after }) => after && isCode(path));
  const edited = await diff.texts(changed.filter(({ before }) => before));
  const texts = [...new Set(edited.flatMap(textsToFind))].slice(0, MOST_SEARCHES);
  if (texts.length === 0) return [];

  const added = await diff.added(changed);
  const args = [
    "grep",
    "-n",
    "-z",
    "-I",
    "-F",
    "--full-name",
    "--no-color",
    ...texts.flatMap((text) => ["-e", text]),
    diff.head,
    "--",
    ":/",
  ];
  const hits = [...(await diff.git.attempt(args)).stdout.toString().matchAll(/^\w+:([^\0]+)\0(\d+)\0(.*)$/gm)]
    .map(([, file = "", line, text = ""]) => ({ file, line: Number(line), text: text.trim() }))
    .filter(({ file, line }) => isCode(file) && !overlaps(added.get(file) ?? [], [line - 1, line]));
  const found = new Map<string, Sibling>();
  for (const shares of texts) {
    const all = hits.filter(({ text }) => text.includes(shares) && !isAridLine(text));
    const own = all.length > MOST_HITS ? all.filter(({ file }) => added.has(file)) : all;
    for (const hit of own.length > MOST_HITS ? [] : own)
      if (!found.has(`${hit.file}:${hit.line}`)) found.set(`${hit.file}:${hit.line}`, { ...hit, shares });
  }
  return [...found.values()].slice(0, MOST_SHOWN);
}
