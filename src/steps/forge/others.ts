// Commits that people push to the PR, as with a suggestion that they accept or the forge's update button.
import type { Event } from "../../engine/events.ts";
import { keep, wantsSigning, writeCommit } from "../../git/commits.ts";
import { mergeTrees } from "../../git/merge.ts";
import { isAncestor, setRef } from "../../git/repo.ts";
import { remoteOf, type Run } from "../../run/context.ts";
import { pushRemoteOf } from "../../run/hosting.ts";
import { UserError } from "../../system/errors.ts";
import { mergeBaseOf } from "../base.ts";
import { type ForgeSession, orNotice } from "./session.ts";

/** The remote branch's commit, if the run does not have it. */
export async function pushedByOthers(run: Run): Promise<string | undefined> {
  const { config, branch, head, pr } = run.state;
  const theirs = await pushRemoteOf(run, config)
    ?.fetch(`refs/heads/${branch}`)
    .catch(orNotice(run, `${branch} was not fetched`));
  return theirs === undefined || theirs === pr?.head || (await isAncestor(run.repo.git, theirs, head))
    ? undefined
    : theirs;
}

export async function takePushed(run: Run, tip: string): Promise<Event | undefined> {
  const { git } = run.repo;
  const { head: ours, branch, pr, conflict, follows } = run.state;
  const theirs = pr?.head === undefined || conflict || follows ? undefined : await pushedByOthers(run);
  if (theirs === undefined) return undefined;
  const moved = async (head: string): Promise<Event> => ({
    type: "head-moved",
    head,
    tip,
    base: await mergeBaseOf(run, head),
    pushed: theirs,
  });
  if (await isAncestor(git, ours, theirs)) return moved(theirs);
  if (ours === pr?.head) {
    // They have rewritten what they saw, as a rebase does, and gantry has nothing newer.
    await keep(git, run.state.run, "replaced", ours);
    return moved(theirs);
  }
  const { tree, conflicts } = await mergeTrees(git, ours, theirs);
  if (conflicts.length > 0) {
    throw new UserError(
      `somebody has pushed to ${branch}, and it conflicts with the run's newer work in ${conflicts.join(", ")}`,
      {
        fix: `fetch their commits and merge them into your local ${branch}`,
      },
    );
  }
  const message = `Merge what was pushed to ${branch}\n\nRole: gantry\n`;
  return moved(await writeCommit(git, { tree, parents: [ours, theirs], message }, wantsSigning(run.gitSettings)));
}

/** Brings the ref that a run follows up to the head of the PR that it verifies. */
export async function fetchVerified(run: Run, { forge }: ForgeSession): Promise<void> {
  const { follows, pr, config } = run.state;
  if (!follows?.ref.startsWith("refs/gantry-pulls/") || typeof pr?.number !== "number" || !forge) return;
  const commit = await remoteOf(run, config)?.fetch((await forge.pull(pr.number)).ref);
  if (commit !== undefined) await setRef(run.repo.git, follows.ref, commit);
}
