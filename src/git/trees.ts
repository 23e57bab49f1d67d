import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import pMap from "p-map";
import { fields, type Git, gitFailure } from "./git.ts";
import type { Repo } from "./repo.ts";

export interface Entry {
  mode: string;
  id: string;
}

/** One path that differs between two trees. A rename is a deletion and an addition. */
export interface Difference {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

export const LINK_MODE = "120000";
export const SUBMODULE_MODE = "160000";
const MAX_TEXT = 16 * 1024 * 1024;
export const DIFF = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];

export async function compare(git: Git, from: string, to: string): Promise<Difference[]> {
  if (from === to) return [];
  const parts = fields(await git([...DIFF, "-z", "--no-abbrev", from, to]));
  return Array.from({ length: parts.length / 2 }, (_, index) => fromRaw(parts[2 * index], parts[2 * index + 1]));
}

const entry = (mode = "", id = ""): Entry | null => (mode === "000000" ? null : { mode, id });

/** One row of git's `--raw` format. */
export function fromRaw(row = "", file = ""): Difference {
  const [oldMode, newMode, oldId, newId] = row.slice(1).split(" ");
  return { path: file, before: entry(oldMode, oldId), after: entry(newMode, newId) };
}

export function patch(git: Git, from: string, to: string, paths: readonly string[] = []): Promise<string> {
  return git(["--literal-pathspecs", ...DIFF, "-p", "-M", "--no-color", from, to, "--", ...paths]);
}

/** The files in which `text` occurs another number of times in `to` than in `from`. */
export async function filesNaming(git: Git, from: string, to: string, text: string): Promise<string[]> {
  return from === to ? [] : fields(await git([...DIFF, "-z", "--name-only", `-S${text}`, from, to]));
}

export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0);

/** Null if there is no such file, and "" if it is binary or huge. */
export const textOf = (bytes: Buffer | null): string | null =>
  bytes && (bytes.length > MAX_TEXT || isBinary(bytes) ? "" : bytes.toString());

/** The texts of objects named as `<id>` or `<tree>:<path>`. */
export async function readTexts(git: Git, names: readonly string[]): Promise<(string | null)[]> {
  return (await readBlobs(git, names)).map(textOf);
}

/** The texts of these files in a tree or a commit. */
export function readFiles(git: Git, tree: string, paths: readonly string[]): Promise<(string | null)[]> {
  const names = paths.map((file) => `${tree}:${file}`);
  return readTexts(git, names);
}

export async function readBlobs(git: Git, names: readonly string[]): Promise<(Buffer | null)[]> {
  if (names.length === 0) return [];
  const args = ["cat-file", "--batch", "--buffer", "-z"];
  const result = await git.attempt(args, { input: names.map((name) => `${name}\0`).join("") });
  if (result.code !== 0) throw gitFailure(args, result);
  let offset = 0;
  return names.map((name) => {
    const end = result.stdout.indexOf("\n", offset);
    const header = /^[0-9a-f]+ (\w+) (\d+)$/.exec(result.stdout.toString("utf8", offset, end));
    // Git repeats a name that it does not find, and the name may hold a line end.
    offset = header ? end + Number(header[2]) + 2 : offset + Buffer.byteLength(`${name} missing\n`);
    return header?.[1] === "blob" ? result.stdout.subarray(end + 1, offset - 1) : null;
  });
}

/** One file on both sides of a change. `null`: it does not exist on that side. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
  /** Some bytes of a side are not UTF-8, so the texts do not show every difference and cannot be written back. */
  isLossy?: boolean;
}

export async function readChanges(git: Git, from: string, to: string, paths: readonly string[]): Promise<FileChange[]> {
  const texts = await readTexts(
    git,
    paths.flatMap((file) => [`${from}:${file}`, `${to}:${file}`]),
  );
  return paths.map((file, index) => ({
    path: file,
    before: texts[2 * index] ?? null,
    after: texts[2 * index + 1] ?? null,
  }));
}

export function writeBlob(git: Git, text: string | Buffer): Promise<string> {
  return git(["hash-object", "-w", "--stdin"], { input: text });
}

/** A path to replace, or to remove where `entry` is null. */
export interface TreeEdit {
  path: string;
  entry: Entry | null;
}

/** `start` with these edits. */
export async function editTree(repo: Repo, start: string, edits: readonly TreeEdit[]): Promise<string> {
  const index = path.join(repo.gitDir, "gantry", `index-${randomUUID()}`);
  const options = { env: { GIT_INDEX_FILE: index } };
  const gone: Entry = { mode: "0", id: "0".repeat(start.length) };
  const input = edits.map((edit) => `${(edit.entry ?? gone).mode} ${(edit.entry ?? gone).id}\t${edit.path}\0`).join("");
  fs.mkdirSync(path.dirname(index), { recursive: true });
  try {
    await repo.git(["read-tree", start], options);
    await repo.git(["update-index", "--replace", "-z", "--index-info"], { ...options, input });
    return await repo.git(["write-tree"], options);
  } finally {
    fs.rmSync(index, { force: true });
  }
}

/** `start` with these texts, less the files whose text is null. Each file keeps its mode. */
export async function withTexts(
  repo: Repo,
  start: string,
  files: readonly { path: string; text: string | null }[],
): Promise<string> {
  const entries = await listEntries(repo.git, start);
  const texts = new Set(files.flatMap(({ text }) => text ?? []));
  const ids = new Map(await pMap(texts, async (text) => [text, await writeBlob(repo.git, text)], { concurrency: 4 }));
  const edits = files.map(({ path: file, text }) => ({
    path: file,
    entry: text === null ? null : { mode: entries.get(file)?.mode ?? "100644", id: ids.get(text) ?? "" },
  }));
  return editTree(repo, start, edits);
}

/** The tracked files of the user's checkout as they are now, with these new ones. Their index stays as it is. */
export async function workingTree(repo: Repo, added: readonly string[] = []): Promise<string> {
  const index = path.join(repo.gitDir, "gantry", `index-${randomUUID()}`);
  const options = { env: { GIT_INDEX_FILE: index } };
  fs.mkdirSync(path.dirname(index), { recursive: true });
  try {
    const theirs = path.resolve(repo.root, await repo.git(["rev-parse", "--git-path", "index"]));
    // Git reads a file that is no older than the index, since its size and time may hide an edit.
    if (fs.existsSync(theirs)) fs.cpSync(theirs, index, { preserveTimestamps: true });
    await repo.git(["add", "--update"], options);
    if (added.length > 0)
      await repo.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
        ...options,
        input: `${added.join("\0")}\0`,
      });
    return await repo.git(["write-tree"], options);
  } finally {
    fs.rmSync(index, { force: true });
  }
}

/** The files of a commit, or those at and below these paths. */
export async function listTree(git: Git, commit: string, ...paths: string[]): Promise<string[]> {
  return fields(await git(["ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, "--", ...paths]));
}

/** Every file, link and submodule of a commit, by its path. */
export async function listEntries(git: Git, commit: string): Promise<Map<string, Entry>> {
  const rows = fields(await git(["ls-tree", "-r", "-z", "--full-tree", commit]));
  return new Map(
    rows.map((row) => {
      const tab = row.indexOf("\t");
      const [mode = "", , id = ""] = row.slice(0, tab).split(" ");
      return [row.slice(tab + 1), { mode, id }];
    }),
  );
}

/** The text files of a commit that hold any of these words. With `whole`, a part of a longer word does not count. */
export async function filesHolding(
  git: Git,
  commit: string,
  words: readonly string[],
  { whole = false } = {},
): Promise<string[]> {
  if (words.length === 0) return [];
  const { stdout } = await git.attempt(
    ["grep", "--no-color", "--full-name", whole ? "-zlIFw" : "-zlIF", "-f", "-", commit, "--", ":/"],
    {
      input: words.join("\n"),
    },
  );
  return fields(stdout.toString()).map((name) => name.slice(commit.length + 1));
}
