// The difference between two commits, a file at a time.
import { fields, type Git } from "../../git/git.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import type { Changes, Patch } from "./api.ts";

const MAX_FILES = 1000;
const MAX_PATCH = 200_000;

export type Range = readonly [from: string, to: string];

// Above the threshold git takes a file for binary, which bounds what it prints.
const diff = (git: Git, range: Range, flags: string[], paths: string[] = []): Promise<string> =>
  git([
    ...["-c", "core.bigFileThreshold=2m", "--literal-pathspecs", "diff-tree", "-r", "--no-renames", "--no-color"],
    ...["--no-ext-diff", "--no-textconv", ...flags, "--end-of-options", ...range, "--", ...paths],
  ]);

export async function changesIn(git: Git, range: Range | undefined): Promise<Omit<Changes, "marks">> {
  const rows = range ? fields(await diff(git, range, ["--numstat", "-z"])) : [];
  const count = (text?: string): number | null => (text === "-" ? null : Number(text));
  const files = rows.slice(0, MAX_FILES).map((row) => {
    const [added, removed, ...name] = row.split("\t");
    return { path: name.join("\t"), added: count(added), removed: count(removed) };
  });
  return { files, more: rows.length - files.length };
}

export async function patchOf(git: Git, range: Range | undefined, file: string, secrets: Secrets): Promise<Patch> {
  const whole = range ? secrets.mask(await diff(git, range, ["--patch"], [file])) : "";
  const start = whole.search(/^@@ /m);
  // Marks that reorder text would show a reader other code than the compiler gets.
  const text = (start === -1 ? "" : whole.slice(start)).replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`,
  );
  return { text: text.slice(0, MAX_PATCH), cut: text.length > MAX_PATCH };
}

/** Where a line stands at the end of the range. Undefined if it has been changed. */
export async function lineAfter(git: Git, range: Range, file: string, line: number): Promise<number | undefined> {
  const hunks = (await diff(git, range, ["--unified=0"], [file])).matchAll(/^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))?/gm);
  let shift = 0;
  for (const [, start, removed = "1", added = "1"] of hunks) {
    // A hunk that only adds names the line before it.
    const first = Number(start) + Number(removed === "0");
    if (line < first) break;
    if (line < first + Number(removed)) return undefined;
    shift += Number(added) - Number(removed);
  }
  return line + shift;
}
