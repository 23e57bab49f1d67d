// A force-push to the base may have been made to get rid of a commit, so gantry never brings one back.
import type { State } from "../../engine/state.ts";
import { commonAncestor, isAncestor } from "../../git/repo.ts";
import { UserError } from "../../system/errors.ts";
import { shellWord } from "../../system/text.ts";
import type { Run } from "../context.ts";
import { hasRecord, runFiles } from "../layout.ts";
import { readRecord } from "../record.ts";

/** An increment stands on others, whose commits a squash may well drop. So its feature's base counts for it. */
export function rootOf({ repo, state }: Run): State | undefined {
  if (!state.parent) return state;
  const files = runFiles(repo, state.parent.run);
  return hasRecord(files) ? readRecord(files.record).state : undefined;
}

/** Throws if the run's head has commits from the base branch that `latest`, which is that branch now, has lost. */
export async function refusePurged(run: Run, root: State, latest: string): Promise<void> {
  const { base, formerBase, baseBranch, run: name } = root;
  const { git } = run.repo;
  const { head, branch, parent, follows } = run.state;
  // The commits of a former base branch were squashed, and were never on this one.
  if (formerBase === base || (await isAncestor(git, base, latest))) return;
  const shared = await commonAncestor(git, base, head);
  if (shared === undefined || (await isAncestor(git, shared, latest))) return;
  const rebase = `git rebase --onto ${latest.slice(0, 10)} ${shared.slice(0, 10)} ${shellWord(branch)}`;
  throw new UserError(`${baseBranch} was rewritten, and ${branch} still has commits that were taken off it`, {
    why: `a push or a merge would bring back ${shared.slice(0, 10)}`,
    fix:
      parent || follows
        ? `cancel run ${name}, and start it over with --fresh`
        : `start over with --fresh, or keep the work: run ${rebase}, switch to another branch`,
  });
}
