// Which commits to judge, and against what.
import fs from "node:fs";
import path from "node:path";
import { Diff } from "../git/diff.ts";
import { branchName, commonAncestor, isAncestor, type Repo, resolveCommit } from "../git/repo.ts";
import { uncommittedWork } from "../git/uncommitted.ts";
import { UserError } from "../system/errors.ts";
import { plural, shellWord } from "../system/text.ts";
import type { CiPullRequest } from "./ci.ts";

export interface Range {
  diff: Diff;
  /** The newest commit of the base branch, which has the rules. */
  target: string;
  names: { headBranch?: string; baseBranch?: string; defaultBranch?: string };
  /** Where the head is the checkout: the files in which that differs from its newest commit. */
  uncommitted?: string[];
}

interface Wanted {
  /** As the user gave it. */
  base?: string;
  ci?: CiPullRequest;
  /** The configured base branch. It is only asked for where nothing else names one. */
  configured: () => string | undefined;
}

interface Ref {
  ref: string;
  commit: string;
  /** Less `refs/heads/` or `refs/remotes/<remote>/`. */
  name: string;
  isCurrent: boolean;
  pointsTo: string;
}

const DEEPEN =
  "fetch the whole history: git fetch --unshallow, or `fetch-depth: 0` (Actions), `GIT_DEPTH: 0` (GitLab), `fetchDepth: 0` (Azure)";
async function branchesOf({ git }: Repo): Promise<Ref[]> {
  const rows = await git([
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref) %(HEAD)",
    "refs/heads",
    "refs/remotes",
  ]);
  return rows
    .split("\n")
    .filter(Boolean)
    .map((row) => {
      const [ref = "", commit = "", pointsTo = "", mark] = row.split(" ");
      return { ref, commit, name: branchName(ref), isCurrent: mark === "*", pointsTo };
    });
}

/** Of a branch here and on the remote, the one that is ahead. In CI, only the remote's can be trusted. */
async function tipOf({ git }: Repo, refs: Ref[], name: string, inCi: boolean): Promise<string | undefined> {
  const local = refs.find(({ ref }) => ref === `refs/heads/${name}`);
  const remotes = refs.filter((each) => each !== local && each.name === name);
  const remote = remotes.find(({ ref }) => ref.startsWith("refs/remotes/origin/")) ?? remotes[0];
  if (!local || !remote) return (local ?? remote)?.commit;
  return inCi || !(await isAncestor(git, remote.commit, local.commit)) ? remote.commit : local.commit;
}

function missingBase(name: string): UserError {
  const refspec = shellWord(`+refs/heads/${name}:refs/remotes/origin/${name}`);
  return new UserError(`the base ${name} is not in this clone`, {
    fix: `check its name, or fetch it: git fetch origin ${refspec}. In a shallow clone, also ${DEEPEN}`,
  });
}

async function findTarget(
  repo: Repo,
  refs: Ref[],
  wanted: Wanted,
  usual?: string,
): Promise<{ commit: string; name?: string } | undefined> {
  const { base, ci } = wanted;
  if (base !== undefined && base !== ci?.baseBranch) {
    const named = ["", "refs/heads/", "refs/remotes/"].flatMap((prefix) =>
      refs.filter(({ ref }) => ref === prefix + base),
    )[0];
    const commit = named?.commit ?? (await resolveCommit(repo.git, base)) ?? (await tipOf(repo, refs, base, false));
    if (commit === undefined) throw missingBase(base);
    return { commit, name: ci?.baseBranch ?? (named ?? refs.find(({ name }) => name === base))?.name };
  }
  const name =
    ci?.baseBranch ??
    wanted.configured() ??
    usual ??
    ["main", "master", "trunk"].find((each) => refs.some((ref) => ref.name === each));
  if (name === undefined) {
    if (
      new Set(refs.map((ref) => ref.name)).size <= 1 &&
      refs.every(({ ref }) => ref.startsWith("refs/heads/")) &&
      refs.some(({ isCurrent }) => isCurrent)
    )
      return undefined;
    throw new UserError("gantry cannot tell which branch is the base", {
      fix: "name it with --base, or set baseBranch in .gantry/config.yaml",
    });
  }
  const commit =
    (await tipOf(repo, refs, name, ci !== undefined)) ?? (ci?.base && (await resolveCommit(repo.git, ci.base)));
  if (!commit) throw missingBase(name);
  return { commit, name };
}

/** Undefined in a repository that has no commit, or no branch but the current one. */
export async function findRange(repo: Repo, wanted: Wanted): Promise<Range | undefined> {
  const { git } = repo;
  const { ci } = wanted;
  const [refs, head] = await Promise.all([branchesOf(repo), resolveCommit(git, ci?.head ?? "HEAD")]);
  if (head === undefined && ci?.head !== undefined)
    throw new UserError(`the PR's head ${ci.head} is not in this clone`, { fix: `check out the PR, and ${DEEPEN}` });
  if (head === undefined) return undefined;
  const usual = refs.find(({ ref }) => ref === "refs/remotes/origin/HEAD")?.pointsTo;
  const defaultBranch = ci?.defaultBranch ?? (usual ? branchName(usual) : undefined);
  const target = await findTarget(repo, refs, wanted, defaultBranch);
  if (!target) return undefined;

  const isShallow = fs.existsSync(path.join(repo.gitDir, "shallow"));
  const tooShallow = new UserError("this clone is too shallow to show where the branch began", { fix: DEEPEN });
  const found = await commonAncestor(git, head, target.commit);
  if (found === undefined) {
    const fix = "name the branch that it is to be merged into, with --base";
    throw isShallow ? tooShallow : new UserError("the branch and its base have no commit in common", { fix });
  }
  const diff = new Diff(repo, found, head, target.commit);
  // Where history is cut off, a commit seems to have no parent and to add every file.
  if (isShallow && (await diff.commits()).some(({ parents }) => parents.length === 0)) throw tooShallow;

  const atHead = new Set(refs.filter(({ commit, pointsTo }) => commit === head && !pointsTo).map(({ name }) => name));
  const headBranch =
    ci?.headBranch ?? refs.find(({ isCurrent }) => isCurrent)?.name ?? (atHead.size === 1 ? [...atHead][0] : undefined);
  return { diff, target: target.commit, names: { headBranch, baseBranch: target.name, defaultBranch } };
}

/** The range up to the checkout as it is now, less the new files that are `leftOut`. */
export async function withUncommitted(
  repo: Repo,
  range: Range | undefined,
  leftOut: readonly string[],
): Promise<Range | undefined> {
  const head = range?.diff.head ?? (await resolveCommit(repo.git, "HEAD"));
  const work = head === undefined ? undefined : await uncommittedWork(repo, head, leftOut);
  if (head === undefined || !work) return range;
  const { target = head, names = {} } = range ?? {};
  return {
    diff: new Diff(repo, range?.diff.base ?? head, work.commit, target),
    target,
    names,
    uncommitted: work.files,
  };
}

/** `count` includes the commit that stands for the uncommitted files. */
export function commitsInWords(count: number, uncommitted: readonly string[] | undefined): string {
  if (!uncommitted) return plural(count, "commit");
  const files = plural(uncommitted.length, "uncommitted file");
  return count > 1 ? `${plural(count - 1, "commit")} and ${files}` : files;
}
