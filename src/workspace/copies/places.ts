// The trees whose code a copy must never use: the user's checkouts, and every other copy.
import path from "node:path";
import { isInside, listFolder, readIfThere } from "../../system/files.ts";
import type { Workspace } from "../workspace.ts";

/** The user's checkout and the repository's other work trees, innermost first. */
export function checkoutsOf({ repo }: Pick<Workspace, "repo">): string[] {
  const linked = listFolder(path.join(repo.gitDir, "worktrees")).flatMap((name) => {
    const folder = path.join(repo.gitDir, "worktrees", name);
    const dotGit = readIfThere(path.join(folder, "gitdir"))?.trim();
    return dotGit ? [path.resolve(folder, dotGit)] : [];
  });
  const others = [repo.gitDir, ...linked].filter((each) => path.basename(each) === ".git");
  return [...new Set([repo.root, ...others.map((each) => path.dirname(each))])].sort((a, b) => b.length - a.length);
}

/** Gives the top of the checkout or copy that holds a resolved path, if one does. */
export function treeFinder(workspace: Pick<Workspace, "repo" | "home">): (file: string) => string | undefined {
  const checkouts = checkoutsOf(workspace);
  const runs = path.dirname(workspace.home);
  return (file) => {
    if (!isInside(runs, file)) return checkouts.find((checkout) => isInside(checkout, file));
    const [name = "", copy = ""] = path.relative(runs, file).split(path.sep);
    return path.join(runs, name, copy);
  };
}

/** The same place as `file` of `tree`, in `folder`. */
export const counterpart = (file: string, tree: string, folder: string): string =>
  path.join(folder, path.relative(tree, file));
