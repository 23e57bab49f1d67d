// Planning files as a commit has them, or the user's checkout.
import fs from "node:fs";
import path from "node:path";
import { fields, type Git } from "../git/git.ts";
import { readTexts } from "../git/trees.ts";
import { listFolder, readUserText } from "../system/files.ts";
import { LIMITS } from "../tickets/limits.ts";

export interface Store {
  read(files: readonly string[]): Promise<Map<string, string>>;
  /** The Markdown files directly in these folders. */
  under(folders: readonly string[]): Promise<Map<string, string>>;
}

const isMarkdown = (file: string): boolean => /\.(md|markdown)$/i.test(file);

export function commitStore(git: Git, commit: string): Store {
  async function read(files: readonly string[]): Promise<Map<string, string>> {
    const texts = await readTexts(
      git,
      files.map((file) => `${commit}:${file}`),
    );
    return new Map(files.flatMap((file, index) => (typeof texts[index] === "string" ? [[file, texts[index]]] : [])));
  }
  const list = (folders: readonly string[]): Promise<string> =>
    git(["ls-tree", "-z", "--name-only", "--full-tree", commit, "--", ...folders.map((folder) => `${folder}/`)]);
  return { read, under: async (folders) => read(fields(await list(folders)).filter(isMarkdown)) };
}

export function checkoutStore(root: string): Store {
  function read(files: readonly string[]): Promise<Map<string, string>> {
    const there = files.filter((file) => fs.statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile());
    return Promise.resolve(
      new Map(there.map((file) => [file, readUserText(path.join(root, file), file, LIMITS.bytes)])),
    );
  }
  const list = (folder: string): string[] =>
    listFolder(path.join(root, folder))
      .sort()
      .map((name) => `${folder}/${name}`);
  return { read, under: (folders) => read(folders.flatMap(list).filter(isMarkdown)) };
}

export const textIn = async (store: Store, file: string): Promise<string | undefined> =>
  (await store.read([file])).get(file);
