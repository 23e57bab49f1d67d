// A copy holds what was committed, whatever the user's settings would make of it in their own checkout.
import { gitFailure, type GitResult } from "../../git/git.ts";
import { UserError } from "../../system/errors.ts";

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
