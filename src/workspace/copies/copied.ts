// `worktree.copy`: untracked files of the user's checkout.
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../../config/schema.ts";
import { checkoutFiles, type Repo } from "../../git/repo.ts";
import { copyEntries } from "../../system/copy.ts";
import { UserError } from "../../system/errors.ts";
import { isInside, isThere, resolved } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";
import { confineLinks } from "./links.ts";

/** The untracked files of the user's checkout that `worktree.copy` names. A folder's path ends in `/`. */
export async function filesToCopy(repo: Repo, config: Config, ...flags: string[]): Promise<string[]> {
  const globs = config.worktree.copy.map((glob) => glob.replace(/^\.?\/|\/$/g, ""));
  if (globs.length === 0) return [];
  const pathspecs = globs.flatMap((glob) => [`:(glob)${glob}`, `:(glob)${glob}/**`]);
  return await checkoutFiles(repo.git, "--others", ...flags, "--", ...pathspecs);
}

/**
 * Gives the copy every untracked file and folder of the user's checkout that it lacks, until it is next reset.
 * A file that was made after `since` is the work of a check, and is left out.
 */
export async function copyUntracked(workspace: Workspace, copy: Copy, since: number): Promise<void> {
  const lacks = (entry: string): boolean => {
    const own = path.resolve(copy.folder, entry);
    return !isThere(own) && isInside(copy.folder, resolved(path.dirname(own)));
  };
  const entries = (await checkoutFiles(workspace.repo.git, "--others", "--directory")).filter(lacks);
  await copyEntries(workspace.repo.root, entries, copy.folder);
  for (const file of await checkoutFiles(workspace.repo.git, "--others")) {
    const made = fs.lstatSync(path.join(workspace.repo.root, file), { throwIfNoEntry: false })?.birthtimeMs ?? 0;
    const isCopied = (entry: string): boolean => file === entry || (entry.endsWith("/") && file.startsWith(entry));
    if (made > since && entries.some(isCopied)) removeTree(path.join(copy.folder, file));
  }
  confineLinks(workspace, copy, entries);
}

/** Copies those files, except where the tree has a file of its own. Returns those that it copied. */
export async function copyFiles(workspace: Workspace, copy: Copy): Promise<string[]> {
  const copied: string[] = [];
  for (const file of await filesToCopy(workspace.repo, workspace.settings.config)) {
    const destination = path.resolve(copy.folder, file);
    if (!isInside(copy.folder, resolved(path.dirname(destination)))) {
      throw new UserError(`worktree.copy cannot copy ${file}`, {
        why: "in the committed files, a folder above it is a link that leads out of the work tree",
        fix: "take it out of worktree.copy, or commit a folder in place of the link",
      });
    }
    if (isThere(destination)) continue;
    const options = { recursive: true, verbatimSymlinks: true, mode: fs.constants.COPYFILE_FICLONE };
    fs.cpSync(path.join(workspace.repo.root, file), destination, options);
    copied.push(file);
  }
  return copied;
}
