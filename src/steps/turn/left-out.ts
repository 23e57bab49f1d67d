// Whatever a turn wrote that does not reach the branch is kept under a ref, and named in the record.
import fs from "node:fs";
import path from "node:path";
import { hasServers, SERVER_DATA } from "../../config/schema.ts";
import type { LeftOut } from "../../engine/events.ts";
import { Diff } from "../../git/diff.ts";
import { editTree, type TreeEdit, writeBlob } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { type Beside, filesBeside } from "../../workspace/copies/beside.ts";
import { setAside } from "../../workspace/copies/provide.ts";
import { storeFile } from "../../workspace/copies/submodules.ts";
import type { TurnAtWork } from "./at-work.ts";

export type Omission = Pick<LeftOut, "path" | "why">;

/** A new folder with more files is named as a whole. */
const FEW_FILES = 10;
// A build's output or an install would fill the user's repository, turn after turn.
const MOST_FILES = 1000;
const MOST_BYTES = 50 * 1024 * 1024;

/** What the agent has written in this turn that no snapshot holds. */
export async function writtenBeside({ run, turn, copy }: TurnAtWork): Promise<Beside[]> {
  // The prompt is written once the copy is set up, so its time is the turn's start by the file system's own clock.
  const prompt = fs.statSync(path.join(run.files.turn(turn.turn), "prompt.md"), { throwIfNoEntry: false });
  const files = await filesBeside(copy, prompt?.mtimeMs ?? 0);
  if (!hasServers(run.state.config)) return files;
  return files.filter((file) => file.why !== "ignored" || !file.path.startsWith(`${SERVER_DATA}/`));
}

const foldersOf = (file: string): string[] => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index));

/** The files by the name under which they are reported: their own, or that of a new folder with many. */
async function byName<File extends Omission>(run: Run, head: string, files: File[]): Promise<Map<string, File[]>> {
  const old = await new Diff(run.repo, head, head).onBase(files.flatMap((file) => foldersOf(file.path)));
  const groups = new Map<string, File[]>();
  for (const file of files) {
    const folder = foldersOf(file.path).find((each) => !old.has(each));
    const name = folder === undefined ? file.path : `${folder}/`;
    const group = groups.get(name) ?? [];
    group.push(file);
    groups.set(name, group);
  }
  return new Map(
    [...groups].flatMap(([name, group]): [string, File[]][] =>
      group.length > FEW_FILES ? [[name, group]] : group.map((file) => [file.path, [file]]),
    ),
  );
}

/** Sandboxed processes can read the repository's objects, so a known secret is blanked first. */
async function store({ run, copy }: TurnAtWork, files: readonly Beside[]): Promise<TreeEdit[]> {
  const edits: TreeEdit[] = [];
  const plain: Beside[] = [];
  for (const file of files) {
    const full = path.join(copy.folder, file.path);
    const bytes = file.stats.isFile() ? fs.readFileSync(full) : undefined;
    if (bytes && run.secrets.occurIn(bytes.toString())) {
      const id = await writeBlob(run.repo.git, run.secrets.blank(bytes));
      edits.push({ path: file.path, entry: { mode: "100644", id } });
    } else if (bytes && !/[\r\n]/.test(full)) plain.push(file);
    else edits.push({ path: file.path, entry: await storeFile(run.repo, full) });
  }
  if (plain.length === 0) return edits;
  const input = plain.map((file) => `${path.join(copy.folder, file.path)}\n`).join("");
  const ids = (await run.repo.git(["hash-object", "-w", "--no-filters", "--stdin-paths"], { input })).split("\n");
  for (const [index, file] of plain.entries())
    edits.push({
      path: file.path,
      entry: { mode: file.stats.mode & 0o100 ? "100755" : "100644", id: ids[index] ?? "" },
    });
  return edits;
}

/** Keeps `tree`, which holds the `omitted` files, together with those `beside` it. */
export async function keepLeftOut(
  at: TurnAtWork,
  tree: string,
  omitted: Omission[],
  beside: Beside[],
): Promise<LeftOut[] | undefined> {
  if (omitted.length + beside.length === 0) return undefined;
  const { run, turn } = at;
  const fits = (files: Beside[]): boolean =>
    files.length <= MOST_FILES && files.reduce((sum, { stats }) => sum + stats.size, 0) <= MOST_BYTES;
  const outside = [...(await byName(run, turn.head, beside))];
  const stored = outside.filter(([, files]) => fits(files));
  const edits = await store(
    at,
    stored.flatMap(([, files]) => files),
  );
  const whole = edits.length === 0 ? tree : await editTree(run.repo, tree, edits);
  const kept = await setAside(run.workspace, run.state.head, `turn-${turn.turn}-leftovers`, `${whole}^{tree}`);
  const entries = (groups: [string, Omission[]][], commit: string | undefined): LeftOut[] =>
    groups.flatMap(([name, [first]]) => (first ? [{ path: name, why: first.why, kept: commit }] : []));
  return [
    ...entries([...(await byName(run, turn.head, omitted)), ...stored], kept),
    ...entries(
      outside.filter(([, files]) => !fits(files)),
      undefined,
    ),
  ];
}
