// Between steps, gantry puts its newest commit on the branch and looks at what has changed outside.
import type { Event } from "../engine/events.ts";
import { keep, wantsSigning, writeCommit } from "../git/commits.ts";
import { gitFailure } from "../git/git.ts";
import { readCommit } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { isAncestor, readBranch, resolveCommit } from "../git/repo.ts";
import { isHosted } from "../run/cached-pr-status.ts";
import type { Run } from "../run/context.ts";
import { pinTicket } from "../run/pinned-ticket.ts";
import { editOf } from "../run/ticket-edits.ts";
import { UserError } from "../system/errors.ts";
import { mergeBase, mergeBaseOf } from "./base.ts";

async function editedTicket({ state, ports, repo, secrets }: Run): Promise<Event | undefined> {
  const { source, id, includes } = state.ticket;
  const edit = await editOf(repo, ports.tracker, state.ticket);
  if (!edit || source === null) return undefined;
  if (edit.text.trim() === "") throw new UserError(`the ticket ${source} is empty`, { fix: "put its text back" });
  const { ticket } = (await import("../tickets/parse.ts")).parseTicket(edit.text, { id, source });
  return { type: "ticket-changed", ticket: await pinTicket({ ...ticket, includes, checkout: edit.checkout }, secrets) };
}

/** Our commit made again on top of theirs, with its message. Undefined if the two conflict. */
async function replayed(run: Run, ours: string, theirs: string): Promise<string | undefined> {
  const { git } = run.repo;
  const { tree, conflicts } = await mergeTrees(git, ours, theirs);
  if (conflicts.length > 0) return undefined;
  const { parents, message } = await readCommit(git, ours);
  return writeCommit(git, { tree, parents: [theirs, ...parents.slice(1)], message }, wantsSigning(run.gitSettings));
}

/** A person has moved the branch. Their commits stay as they are, and ours go on top or aside. */
async function takeTheirs(run: Run, theirs: string): Promise<Event> {
  const { git } = run.repo;
  const { tip, conflict } = run.state;
  const ours = conflict?.parents[0] ?? run.state.head;
  const moved = async (head: string, kept?: string): Promise<Event> => ({
    type: "head-moved",
    head,
    tip: theirs,
    base: await mergeBaseOf(run, head),
    kept,
  });
  if (await isAncestor(git, ours, theirs)) return moved(theirs);

  await keep(git, run.state.run, "replaced", ours);
  if (ours === tip || tip === null) return moved(theirs);
  const head = (await isAncestor(git, tip, theirs)) ? await replayed(run, ours, theirs) : undefined;
  return head === undefined ? moved(theirs, ours) : moved(head);
}

/** New commits on the branch that is being verified are merged into gantry's own. */
async function followed(run: Run, tip: string): Promise<Event | undefined> {
  const { git } = run.repo;
  const { follows, head: ours, branch } = run.state;
  const theirs = follows && (await resolveCommit(git, follows.ref));
  if (!follows || !theirs || theirs === follows.commit) return undefined;

  const merge = (await isAncestor(git, follows.commit, theirs)) ? await mergeTrees(git, ours, theirs) : undefined;
  if (!merge || merge.conflicts.length > 0) {
    throw new UserError(`${follows.ref} has changed in a way that cannot be merged with the tests on ${branch}`, {
      fix: "verify it again with --fresh",
    });
  }
  const draft = {
    tree: merge.tree,
    parents: [ours, theirs],
    message: `Merge ${follows.ref} into ${branch}\n\nRole: gantry\n`,
  };
  const head = ours === follows.commit ? theirs : await writeCommit(git, draft, wantsSigning(run.gitSettings));
  return { type: "head-moved", head, tip, base: await mergeBaseOf(run, head), followed: theirs };
}

async function newerBase(run: Run, tip: string): Promise<Event | undefined> {
  const { wantsBase, follows, conflict } = run.state;
  const merged = wantsBase && !follows && !conflict ? await mergeBase(run) : undefined;
  return merged && !merged.conflicts ? { type: "base-merged", merged, tip } : undefined;
}

/** Reports one change at a time, and `synced` when there is none left. */
export async function sync(run: Run, signal: AbortSignal): Promise<Event> {
  const hosted = isHosted(run.state) ? await import("./forge/exchange.ts") : undefined;
  const change = (await editedTicket(run)) ?? (await hosted?.news(run, signal)) ?? (await syncBranch(run));
  if (change.type !== "synced" || change.tip === null) return change;
  const later =
    (hosted && (await (await import("./forge/others.ts")).takePushed(run, change.tip))) ??
    (run.state.feature ? await (await import("./feature/documents.ts")).changedDocuments(run) : undefined) ??
    (run.state.hasBaseMoved ? await (await import("./try-base.ts")).tryBase(run, signal) : undefined);
  if (!later) await hosted?.show({ ...run, state: { ...run.state, tip: change.tip } }, signal);
  return later ?? change;
}

async function syncBranch(run: Run): Promise<Event> {
  const { git } = run.repo;
  const { state } = run;
  // Nothing is created for a ticket until a person has agreed to its criteria.
  if (state.ticket.criteria.length === 0 && state.tip === null && !state.pipeline.delivers)
    return { type: "synced", tip: null };

  const wanted = state.conflict?.parents[0] ?? state.head;
  for (let attempt = 0; ; attempt += 1) {
    // A run's first branch is simply created, which fails if it exists.
    const branch = attempt === 0 && state.tip === null ? undefined : await readBranch(git, state.branch);
    if (branch && branch.commit !== state.tip && branch.commit !== wanted) return takeTheirs(run, branch.commit);
    if (branch?.commit === wanted) break;
    if (branch?.checkedOutIn) {
      await keep(git, state.run, "waiting", wanted);
      throw new UserError(
        `${state.branch} is checked out in ${branch.checkedOutIn}, and gantry has a commit to add to it`,
        {
          why: "gantry never changes your checkout",
          fix: "finish any rebase or bisection, and switch to another branch there",
        },
      );
    }
    // Only from the commit just seen, so that one which a person makes at this moment is never lost.
    const args = ["update-ref", "-m", "gantry", `refs/heads/${state.branch}`, wanted, branch?.commit ?? ""];
    const result = await git.attempt(args);
    if (result.code === 0) break;
    if (attempt === 3) throw gitFailure(args, result);
  }
  return (await followed(run, wanted)) ?? (await newerBase(run, wanted)) ?? { type: "synced", tip: wanted };
}
