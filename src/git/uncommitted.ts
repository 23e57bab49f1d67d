// The user's checkout as a commit that no ref names. Their files, index and branches stay as they are.
import { checkoutFiles, type Repo } from "./repo.ts";
import { compare, workingTree } from "./trees.ts";

/** Packages and caches that a project has forgotten to ignore, and repositories inside this one. */
const NO_WORK = /(?:^|\/)(?:node_modules|\.venv|__pycache__|\.pytest_cache)(?:\/|$)|\/$/;
const MESSAGE = "Work that was not committed yet";

/** The same files give the same commit. Whoever only runs the checks may have no identity in git. */
const SIGNATURE = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((who) => [
    [`GIT_${who}_NAME`, "gantry"],
    [`GIT_${who}_EMAIL`, ""],
    [`GIT_${who}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
) as Record<string, string>;

export interface Uncommitted {
  commit: string;
  tree: string;
  /** Those that differ from HEAD. */
  files: string[];
}

/** Staged, unstaged and new files on top of `head`. Undefined if there are none. */
export async function uncommittedWork(
  repo: Repo,
  head: string,
  leftOut: readonly string[] = [],
): Promise<Uncommitted | undefined> {
  const untracked = await checkoutFiles(repo.git, "--others", "--exclude-standard");
  const tree = await workingTree(
    repo,
    untracked.filter((file) => !NO_WORK.test(file) && !leftOut.includes(file)),
  );
  const files = (await compare(repo.git, head, tree)).map(({ path }) => path);
  if (files.length === 0) return undefined;
  const commit = await repo.git(["commit-tree", tree, "-p", head, "--no-gpg-sign", "-m", MESSAGE], { env: SIGNATURE });
  return { commit, tree, files };
}
