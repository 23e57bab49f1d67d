// A change as a reviewer sees it: with renames, and line by line.
import { inBatches } from "../system/batches.ts";
import { fields, type Git } from "./git.ts";
import { DIFF, fromRaw, type Difference } from "./trees.ts";

export interface ChangedFile extends Difference {
  /** Its path before a rename. */
  from?: string;
  /** Added and removed. Null where git takes the file for binary. */
  lines: number | null;
}

/** The first and the last line. */
export type Span = readonly [number, number];

export const overlaps = (spans: readonly Span[], [first, last]: Span): boolean =>
  spans.some(([from, to]) => from <= last && first <= to);

export async function changedFiles(git: Git, from: string, to: string): Promise<ChangedFile[]> {
  const parts = fields(await git([...DIFF, "-M", "-z", "--raw", "--numstat", "--no-abbrev", from, to]));
  const files: ChangedFile[] = [];
  let at = 0;
  while (parts[at]?.startsWith(":")) {
    const row = parts[at++] ?? "";
    const source = / R\d+$/.test(row) ? parts[at++] : undefined;
    files.push({ ...fromRaw(row, parts[at++]), from: source, lines: null });
  }
  for (const file of files) {
    const [added, removed] = (parts[at] ?? "").split("\t");
    if (added !== "-") file.lines = Number(added) + Number(removed);
    at += file.from === undefined ? 1 : 3;
  }
  return files;
}

/** By path: the lines of these files that are new or changed. */
export async function addedSpans(
  git: Git,
  from: string,
  to: string,
  files: readonly ChangedFile[],
): Promise<Map<string, Span[]>> {
  // A patch quotes odd names, so its files are told apart by their ids.
  const byIds = new Map<string, Span[]>();
  const edited = files.filter(({ before, after }) => before && after && before.id !== after.id);
  for (const batch of inBatches(edited, 500)) {
    const paths = batch.flatMap((file) => [file.path, file.from ?? []].flat());
    const args = [...DIFF, "-M", "-p", "-U0", "--text", "--full-index", from, to, "--", ...paths];
    let spans: Span[] = [];
    const patch = await git(args, { env: { GIT_LITERAL_PATHSPECS: "1" } });
    for (const [, ids, start, count = "1"] of patch.matchAll(/\n(?:index (\w+\.\.\w+)|@@ \S+ \+(\d+)(?:,(\d+))? )/g)) {
      if (ids !== undefined) byIds.set(ids, (spans = []));
      else if (count !== "0") spans.push([Number(start), Number(start) + Number(count) - 1]);
    }
  }
  const spansOf = ({ before, after }: ChangedFile): Span[] =>
    !after || before?.id === after.id ? [] : (byIds.get(`${before?.id ?? ""}..${after.id}`) ?? [[1, Infinity]]);
  return new Map(files.map((file) => [file.path, spansOf(file)]));
}
