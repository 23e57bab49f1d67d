import type { Merged } from "../engine/events.ts";
import { followsBase } from "../engine/state.ts";
import { wantsSigning, writeCommit } from "../git/commits.ts";
import { mergeTrees } from "../git/merge.ts";
import { isAncestor, resolveCommit } from "../git/repo.ts";
import { type Observer, remoteOf, type Run } from "../run/context.ts";
import { hasMet } from "../run/met.ts";
import { refusePurged } from "../run/publishing/purged.ts";
import { inFull, UserError } from "../system/errors.ts";

type Needs = Pick<Run, "state" | "repo" | "gitSettings"> & { observer: Pick<Observer, "notice"> };

/** The base branch as it is now: freshly fetched where the remote has it, else the local one. */
export async function latestBase(run: Needs): Promise<string> {
  if (run.state.parent?.onto) return run.state.parent.onto;
  const { git } = run.repo;
  const { baseBranch, base, config } = run.state;
  const remote = remoteOf(run, config);
  try {
    return (
      (await remote?.fetch(`refs/heads/${baseBranch}`)) ??
      (await resolveCommit(git, `refs/heads/${baseBranch}`)) ??
      base
    );
  } catch (error) {
    if (!(error instanceof UserError) || !remote) throw error;
    run.observer.notice(run.state.run, `going on with ${baseBranch} as last fetched, since ${inFull(error)}`);
    const last = await resolveCommit(git, `refs/remotes/${remote.name}/${baseBranch}`);
    // gantry's own fetches do not move that ref, so it may be behind the run, which must not pass for a rewritten base.
    return last !== undefined && (run.state.parent || (await isAncestor(git, base, last))) ? last : base;
  }
}

/** The merge base of a head that somebody else has moved, who may have merged or rebased. */
export async function mergeBaseOf(run: Needs, head: string): Promise<string> {
  const { git } = run.repo;
  const { base } = run.state;
  const found = await git(["merge-base", head, await latestBase(run)]);
  // Once the branch has been merged, git names the head itself, against which nothing can be proven.
  const isOlder = found === head || (await isAncestor(git, found, base));
  // Merging a rewritten base in leaves the old one's commits on the branch, and only the old base tells which they are.
  const isRewritten = !run.state.parent && !(await isAncestor(git, base, found));
  return (isOlder || isRewritten) && (await isAncestor(git, base, head)) ? base : found;
}

/**
 * When the branch below a run is squashed or rewritten, the new base has its work and not its commits. Given the
 * old base as a parent, it merges as just the difference between the two, and not as that work a second time.
 */
async function descending({ repo: { git }, state }: Run, base: string): Promise<string> {
  if (!(state.parent || state.formerBase === state.base) || (await isAncestor(git, state.base, base))) return base;
  return writeCommit(git, { tree: `${base}^{tree}`, parents: [base, state.base], message: "Only for a merge\n" });
}

/** Merges the base into the head, without a checkout. Undefined if the head has it already. */
export async function mergeBase(run: Run): Promise<Merged | undefined> {
  const { git } = run.repo;
  const { head, baseBranch, branch } = run.state;
  const base = await latestBase(run);
  if (!run.state.parent) await refusePurged(run, run.state, base);
  if (base === run.state.base || (await isAncestor(git, base, head))) return undefined;
  if (head === run.state.base && (await isAncestor(git, head, base))) return { commit: base, base };

  const theirs = await descending(run, base);
  const { tree, conflicts, described } = await mergeTrees(git, head, theirs);
  const message = `Merge ${baseBranch} into ${branch}\n\nRole: gantry\n`;
  const commit = await writeCommit(git, { tree, parents: [head, base], message }, wantsSigning(run.gitSettings));
  if (conflicts.length === 0) return { commit, base };
  const named = Object.entries(described).map(([file, text]): [string, string] => [
    file,
    text.replaceAll(` ${head}`, () => ` ${branch}`).replaceAll(` ${theirs}`, () => ` ${baseBranch}`),
  ]);
  return { commit, base, conflicts, described: Object.fromEntries(named) };
}

/** Whether the base branch has commits that the run's verdict has not met. */
export async function hasNewerBase(run: Needs): Promise<boolean> {
  return followsBase(run.state) && !(await hasMet(run.repo.git, run.state, await latestBase(run)));
}
