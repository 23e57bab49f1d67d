import path from "node:path";
import type { Env } from "../system/env.ts";
import { ignoring, UserError } from "../system/errors.ts";
import { listFolder, readIfThere } from "../system/files.ts";
import { fields, type Git, gitIn } from "./git.ts";

export interface Repo {
  /** The top of the user's checkout. */
  root: string;
  /** The folder that gantry was called in, from which a user's relative paths start. */
  cwd: string;
  /** The git directory that all of the repository's linked work trees share. */
  gitDir: string;
  git: Git;
  /** Its runs include those that other clones have pushed. */
  withTeam?: boolean;
}

class NoRepository extends UserError {}

export async function openRepo(cwd: string, env: Env): Promise<Repo> {
  const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir"];
  const { code, stdout, stderr } = await gitIn(cwd, env).attempt(args);
  const [root, gitDir] = stdout.toString().split("\n");
  if (code === 0 && root && gitDir) return { root, cwd, gitDir, git: gitIn(root, env) };
  throw stderr.includes("not a git repository")
    ? new NoRepository(`${cwd} is not in a git repository`, { fix: "go to your project's folder, or run: git init" })
    : new UserError(`git cannot work in ${cwd}`, {
        why: stderr.trim(),
        fix: "run gantry in a checkout of your project",
      });
}

/** Undefined outside any repository. */
export const openRepoIfAny = (cwd: string, env: Env): Promise<Repo | undefined> =>
  openRepo(cwd, env).catch(ignoring(NoRepository));

/** Less `refs/heads/` or `refs/remotes/<remote>/`. */
export const branchName = (ref: string): string => ref.replace(/^refs\/(?:heads|remotes\/[^/]+)\//, "");

/** The commit that `name` stands for, if any. */
export const resolveCommit = (git: Git, name: string): Promise<string | undefined> =>
  answerTo(git, ["rev-parse", "-q", "--verify", "--end-of-options", `${name}^{commit}`]);

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return older === newer || (await git.attempt(["merge-base", "--is-ancestor", older, newer])).code === 0;
}

/** The object that each of these refs, or each ref below them, names. */
export async function listRefs(git: Git, ...patterns: string[]): Promise<Record<string, string>> {
  const rows = await git(["for-each-ref", "--format=%(refname) %(objectname)", ...patterns]);
  return Object.fromEntries(rows === "" ? [] : rows.split("\n").map((row) => row.split(" ") as [string, string]));
}

export const setRef = (git: Git, ref: string, commit: string): Promise<string> => git(["update-ref", ref, commit]);

/** Fails if the ref is no longer at `commit`. */
export const deleteRef = (git: Git, ref: string, commit: string): Promise<string> =>
  git(["update-ref", "-d", ref, commit]);

/** Git's output, where a failure only means that there is no answer. */
async function answerTo(git: Git, args: string[]): Promise<string | undefined> {
  const { code, stdout } = await git.attempt(args);
  return code === 0 ? stdout.toString().trim() : undefined;
}

/** The full name of the ref that a symbolic one, such as HEAD, points to. */
export const symbolicTarget = (git: Git, ref: string): Promise<string | undefined> =>
  answerTo(git, ["symbolic-ref", "-q", ref]);

export const commonAncestor = (git: Git, one: string, other: string): Promise<string | undefined> =>
  answerTo(git, ["merge-base", one, other]);

export async function identity(git: Git, who: string): Promise<{ name: string; email: string }> {
  const [, name = "", email = ""] = /^(.*) <(.*)>/.exec(await git(["var", `GIT_${who}_IDENT`])) ?? [];
  return { name, email };
}

/** The files of the checkout's index, or with flags such as `--others`, those that these select. */
export const checkoutFiles = async (git: Git, ...flags: string[]): Promise<string[]> =>
  fields(await git(["ls-files", "-z", ...flags]));

export interface Branch {
  commit: string;
  isCurrent: boolean;
  /** The checkout that has this branch as its HEAD, or is rebasing or bisecting it; else "". */
  checkedOutIn: string;
}

/** While HEAD is detached for a rebase or a bisection, these name the branches that git will come back to. */
const RETURNS_TO = ["rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name", "BISECT_START"];

/** By branch: the checkout that is in the middle of such work on it. No git command lists these. */
async function branchesInUse(git: Git): Promise<Map<string, string>> {
  const common = await git(["rev-parse", "--path-format=absolute", "--git-common-dir"]);
  const linked = listFolder(path.join(common, "worktrees")).map((name) => path.join(common, "worktrees", name));
  const inUse = new Map<string, string>();
  for (const gitDir of [common, ...linked]) {
    const dotGit = path.resolve(gitDir, readIfThere(path.join(gitDir, "gitdir"))?.trim() ?? ".");
    const checkout = path.basename(dotGit) === ".git" ? path.dirname(dotGit) : dotGit;
    for (const line of RETURNS_TO.flatMap((file) => readIfThere(path.join(gitDir, file))?.split("\n") ?? []))
      inUse.set(line.replace(/^refs\/heads\//, ""), checkout);
  }
  return inUse;
}

/** By name: the local branches, or those at and below one name. */
export async function readBranches(git: Git, below = ""): Promise<Map<string, Branch>> {
  // A checkout's path may hold a line end.
  const format = "--format=%(refname:lstrip=2)%00%(objectname)%00%(HEAD)%00%(worktreepath)%00";
  const [listed, inUse] = await Promise.all([git(["for-each-ref", format, `refs/heads/${below}`]), branchesInUse(git)]);
  const rows = `${listed}\n`.split("\0\n").slice(0, -1);
  return new Map(
    rows.map((row) => {
      const [name = "", commit = "", mark, checkout = ""] = row.split("\0");
      const checkedOutIn = checkout || (inUse.get(name) ?? "");
      return [name, { commit, isCurrent: mark === "*", checkedOutIn }];
    }),
  );
}

export async function readBranch(git: Git, name: string): Promise<Branch | undefined> {
  return (await readBranches(git, name)).get(name);
}

/** Every setting, with keys in lower case as git lists them. The last value of a key wins. */
export async function readSettings(git: Git): Promise<Map<string, string>> {
  const entries = (await git(["config", "--list", "-z"])).split("\0").filter(Boolean);
  return new Map(
    entries.map((entry) => {
      const cut = entry.indexOf("\n");
      return cut === -1 ? [entry, "true"] : [entry.slice(0, cut), entry.slice(cut + 1)];
    }),
  );
}

/** A path in gantry's own folder of the repository's git directory. */
export const gantryFolder = (repo: Repo, ...parts: string[]): string => path.join(repo.gitDir, "gantry", ...parts);
