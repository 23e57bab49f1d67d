// Finds each submodule's commit among the objects that the user's clone already has.
import fs from "node:fs";
import path from "node:path";
import { fields } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { type Entry, SUBMODULE_MODE, writeBlob } from "../../git/trees.ts";
import { unlessMissing, UserError } from "../../system/errors.ts";
import { shellWord } from "../../system/text.ts";

export interface Submodule {
  path: string;
  commit: string;
  /** Its git directory in the user's clone. */
  gitDir: string;
}

export async function hasCommit({ git }: Repo, gitDir: string, commit: string): Promise<boolean> {
  // Without a work tree of its own, git would look for the one that the submodule's settings name.
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir };
  return (await git.attempt(["cat-file", "-e", `${commit}^{commit}`], { env })).code === 0;
}

/** Stores a file of a submodule among the outer repository's objects. Null if it is gone, or is a folder. */
export async function storeFile({ git }: Repo, file: string): Promise<Entry | null> {
  const stats = unlessMissing(() => fs.lstatSync(file));
  if (stats?.isSymbolicLink()) return { mode: "120000", id: await writeBlob(git, fs.readlinkSync(file)) };
  if (!stats?.isFile()) return null;
  const id = await git(["hash-object", "-w", "--no-filters", "--", file]);
  return { mode: stats.mode & 0o100 ? "100755" : "100644", id };
}

function gitDirOf(checkout: string): string {
  const dotGit = path.join(checkout, ".git");
  if (!fs.existsSync(dotGit) || !fs.statSync(dotGit).isFile()) return dotGit;
  return path.resolve(checkout, /^gitdir: (.*)$/m.exec(fs.readFileSync(dotGit, "utf8"))?.[1] ?? ".git");
}

async function storeOf(repo: Repo, name: string, file: string, commit: string): Promise<string> {
  const checkout = path.join(repo.root, file);
  // A linked work tree has submodules of its own, or else uses those of the main one.
  const places = new Set([gitDirOf(checkout), path.join(repo.gitDir, "modules", name)]);
  const stores = [...places].filter((place) => fs.existsSync(path.join(place, "objects")));
  for (const store of stores) if (await hasCommit(repo, store, commit)) return store;

  throw stores.length === 0
    ? new UserError(`the submodule ${checkout} is not initialised`, {
        why: "gantry takes its files from your clone, and never downloads them",
        fix: "on the up-to-date base branch, run: git submodule update --init --recursive",
      })
    : new UserError(`the submodule ${checkout} lacks the commit ${commit}`, {
        why: "gantry takes its files from your clone, and never downloads them",
        fix: `run: git -C ${shellWord(checkout)} fetch origin ${commit}`,
      });
}

/** The submodules of `tree`, which is checked out in `folder`. */
export async function findSubmodules(repo: Repo, folder: string, tree: string): Promise<Submodule[]> {
  const file = path.join(folder, ".gitmodules");
  if (!fs.existsSync(file)) return [];
  const [settings, entries] = await Promise.all([
    repo.git(["config", "--file", file, "--no-includes", "--list", "-z"]),
    repo.git(["ls-tree", "-r", "-d", "-z", "--full-tree", tree], {
      env: { GIT_DIR: repo.gitDir, GIT_WORK_TREE: folder },
    }),
  ]);
  const names = new Map(
    fields(settings).flatMap((setting) => {
      const [, name, where] = /^submodule\.(.+)\.path\n(.+)$/.exec(setting) ?? [];
      return name === undefined ? [] : [[where, name] as const];
    }),
  );

  const submodules: Submodule[] = [];
  for (const entry of fields(entries)) {
    const [, mode, commit = "", where = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
    const name = names.get(where);
    if (mode !== SUBMODULE_MODE || name === undefined) continue;
    submodules.push({ path: where, commit, gitDir: await storeOf(repo, name, where, commit) });
  }
  return submodules;
}
