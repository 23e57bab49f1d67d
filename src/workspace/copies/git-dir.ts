import fs from "node:fs";
import path from "node:path";
import type { Repo } from "../../git/repo.ts";
import { readIfThere } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import { CONTENT_SETTINGS } from "./content.ts";

export interface View {
  commit: string;
  /** The branch that HEAD names. Without one, HEAD is detached. */
  branch?: string;
  /** Further refs, by full name. */
  refs?: Record<string, string>;
}

const FOLDERS = ["objects/info", "refs", "info"];

const quoted = (value: string): string => `"${value.replace(/["\\]/g, "\\$&")}"`;

const SETTINGS = Object.entries({ ...CONTENT_SETTINGS, "commit.gpgsign": "false", "gc.auto": "0" }).map(
  ([key, value]) => {
    const [section = "", ...rest] = key.split(".");
    const name = rest.pop() ?? "";
    return `[${[section, ...rest.map(quoted)].join(" ")}]\n\t${name} = ${value}\n`;
  },
);

/**
 * Gives a copy a new git directory that borrows the repository's objects and shares nothing else, so that a stash,
 * a branch, a hook or a setting made there is not the user's. Written by hand: `git init` would cost four processes.
 */
export function writeGitDir(folder: string, repo: Repo, view: View, index: string, excludes: readonly string[]): void {
  const gitDir = path.join(folder, ".git");
  const refs = { ...view.refs, ...(view.branch === undefined ? {} : { [`refs/heads/${view.branch}`]: view.commit }) };
  const isSha256 = view.commit.length === 64;
  const files = {
    HEAD: view.branch === undefined ? `${view.commit}\n` : `ref: refs/heads/${view.branch}\n`,
    config: [
      `[core]\n\trepositoryformatversion = ${isSha256 ? 1 : 0}\n\tbare = false\n`,
      isSha256 ? "[extensions]\n\tobjectformat = sha256\n" : "",
      ...SETTINGS,
    ].join(""),
    "packed-refs": Object.entries(refs)
      .map(([ref, id]) => `${id} ${ref}\n`)
      .join(""),
    // Git LFS also looks for its files beside these objects.
    "objects/info/alternates": `${quoted(path.join(repo.gitDir, "objects"))}\n`,
    "info/exclude": [readIfThere(path.join(repo.gitDir, "info/exclude")) ?? "", ...excludes, ""].join("\n"),
    shallow: readIfThere(path.join(repo.gitDir, "shallow")),
  };

  removeTree(gitDir);
  for (const each of FOLDERS) fs.mkdirSync(path.join(gitDir, each), { recursive: true });
  fs.copyFileSync(index, path.join(gitDir, "index"));
  for (const [name, text] of Object.entries(files)) if (text) fs.writeFileSync(path.join(gitDir, name), text);
}
