// A copy holds what was committed, whatever the user's settings would make of it in their own checkout.
import { fields, gitFailure, type GitResult } from "../../git/git.ts";
import type { Repo } from "../../git/repo.ts";
import { UserError } from "../../system/errors.ts";
import { shellWord } from "../../system/text.ts";

/** For gantry's git and for the copy's own. The filter starts only for a path that .gitattributes gives to it. */
export const CONTENT_SETTINGS = {
  "core.autocrlf": "false",
  "core.eol": "lf",
  "filter.lfs.process": "git-lfs filter-process",
  "filter.lfs.required": "true",
  "lfs.skipdownloaderrors": "false",
};

export const CONTENT_FLAGS = Object.entries(CONTENT_SETTINGS).flatMap(([key, value]) => ["-c", `${key}=${value}`]);
export const CONTENT_ENV = { GIT_LFS_SKIP_SMUDGE: "0" };

const filters = new Map<string, Promise<string[]>>();

async function findFilters({ git, gitDir, root }: Repo): Promise<string[]> {
  const query = ["config", "-z", "--get-regexp", String.raw`^filter\..*\.(clean|smudge|process)$`];
  const { stdout } = await git.attempt(query, { env: { GIT_DIR: gitDir, GIT_WORK_TREE: gitDir } });
  return fields(stdout.toString()).flatMap((entry) => {
    const [, key = "", command] = /^(.*)\n([^]+)$/.exec(entry) ?? [];
    if (command === undefined || key.startsWith("filter.lfs.")) return [];
    // In `clean` and `smudge`, git expands a percent sign.
    const folder = key.endsWith(".process") ? shellWord(root) : shellWord(root).replaceAll("%", "%%");
    return ["-c", `${key}=cd ${folder} || exit; unset GIT_INDEX_FILE; export GIT_WORK_TREE="$PWD"; ${command}`];
  });
}

/**
 * Git runs a filter outside the sandbox, and from the work tree, where its script, a module or a setting would be an
 * agent's. These flags have the user's filters run from the user's checkout.
 */
export function filterFlags(repo: Repo): Promise<string[]> {
  const flags = filters.get(repo.gitDir) ?? findFilters(repo);
  filters.set(repo.gitDir, flags);
  return flags;
}

export function checkoutFailure(args: readonly string[], result: GitResult): UserError {
  const failure = gitFailure(args, result);
  if (/git-lfs: (command )?not found/.test(result.stderr)) {
    return new UserError("this repository uses Git LFS, and git-lfs is not on your PATH", {
      fix: "install Git LFS, then run: git lfs install",
    });
  }
  if (!result.stderr.includes("smudge filter lfs failed")) return failure;
  return new UserError("a Git LFS file is not in your clone, and could not be downloaded", {
    why: failure.why,
    fix: "run `git lfs fetch` on the base branch, or leave the file as a pointer with git's setting lfs.fetchexclude",
  });
}
