// Planning files as a commit has them, or the user's checkout.
import fs from "node:fs";
import path, { posix } from "node:path";
import { fields, type Git } from "../git/git.ts";
import { listTree, readFiles } from "../git/trees.ts";
import { listFolder, readUserText } from "../system/files.ts";
import { SPEC_FILES, TASKS_FILE, wholeText } from "../tickets/folders.ts";
import { LIMITS } from "../tickets/limits.ts";

export interface Store {
  read(files: readonly string[]): Promise<Map<string, string>>;
  /** The files in this folder, at any depth. */
  list(folder: string): Promise<string[]>;
  /** The Markdown files directly in these folders. */
  under(folders: readonly string[]): Promise<Map<string, string>>;
}

const isMarkdown = (file: string): boolean => /\.(md|markdown)$/i.test(file);

export function commitStore(git: Git, commit: string): Store {
  async function read(files: readonly string[]): Promise<Map<string, string>> {
    const texts = await readFiles(git, commit, files);
    return new Map(files.flatMap((file, index) => (typeof texts[index] === "string" ? [[file, texts[index]]] : [])));
  }
  const list = (folders: readonly string[]): Promise<string> =>
    git(["ls-tree", "-z", "--name-only", "--full-tree", commit, "--", ...folders.map((folder) => `${folder}/`)]);
  return {
    read,
    list: (folder) => listTree(git, commit, `${folder}/`),
    under: async (folders) => read(fields(await list(folders)).filter(isMarkdown)),
  };
}

export function checkoutStore(root: string): Store {
  function read(files: readonly string[]): Promise<Map<string, string>> {
    const there = files.filter(
      (file) => fs.existsSync(path.join(root, file)) && fs.statSync(path.join(root, file)).isFile(),
    );
    return Promise.resolve(
      new Map(there.map((file) => [file, readUserText(path.join(root, file), file, LIMITS.bytes)])),
    );
  }
  const list = (folder: string): string[] =>
    listFolder(path.join(root, folder))
      .sort()
      .map((name) => `${folder}/${name}`);
  const below = (folder: string): string[] =>
    list(folder).flatMap((each) => (fs.lstatSync(path.join(root, each)).isDirectory() ? below(each) : [each]));
  return {
    read,
    list: (folder) => Promise.resolve(below(folder)),
    under: (folders) => read(folders.flatMap(list).filter(isMarkdown)),
  };
}

export const textIn = async (store: Store, file: string): Promise<string | undefined> =>
  (await store.read([file])).get(file);

/** A spec, with the files that it includes. */
export function specIn(store: Store, file: string): Promise<string | undefined> {
  const folder = posix.dirname(file);
  return wholeText(file, {
    read: (name) => textIn(store, posix.join(folder, name)),
    list: async (name) => (await store.list(posix.join(folder, name))).map((each) => posix.relative(folder, each)),
  });
}

/** The spec that stands beside a task list. */
export async function specBeside(store: Store, plan: string): Promise<string | undefined> {
  if (posix.basename(plan) !== TASKS_FILE) return undefined;
  const [file] = (await store.read(SPEC_FILES.map((name) => posix.join(posix.dirname(plan), name)))).keys();
  return file;
}
