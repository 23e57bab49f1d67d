import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Git } from "./git.ts";
import { readTexts } from "./trees.ts";

/** Whether any `.gitattributes` file above these paths holds a word. */
async function mentions(git: Git, commit: string, word: string, paths: readonly string[]): Promise<boolean> {
  const folderOf = (file: string): string => file.slice(0, file.lastIndexOf("/", file.length - 2) + 1);
  const folders = new Set(paths.map(folderOf));
  for (const folder of folders) folders.add(folderOf(folder));
  const files = [...folders].map((folder) => `${commit}:${folder}.gitattributes`);
  return (await readTexts(git, files)).some((text) => text?.includes(word));
}

/** Those of `paths` for which the `.gitattributes` files of a commit set an attribute. */
export async function withAttribute(git: Git, commit: string, name: string, paths: string[]): Promise<Set<string>> {
  if (!(await mentions(git, commit, name, paths))) return new Set();
  const env = { GIT_INDEX_FILE: path.join(os.tmpdir(), `gantry-index-${randomUUID()}`) };
  try {
    await git(["read-tree", commit], { env });
    const output = await git(["check-attr", "--cached", "-z", "--stdin", name], { env, input: paths.join("\0") });
    const values = output.split("\0");
    return new Set(paths.filter((_, index) => ["set", "true"].includes(values[3 * index + 2] ?? "")));
  } finally {
    fs.rmSync(env.GIT_INDEX_FILE, { force: true });
  }
}
