import path from "node:path";
import type { Event, Started } from "../engine/events.ts";
import { initialState, type State } from "../engine/state.ts";
import { keep } from "../git/commits.ts";
import type { Remote } from "../git/remote.ts";
import { deleteRef, isAncestor, readBranch, resolveCommit } from "../git/repo.ts";
import { UserError } from "../system/errors.ts";
import { listFolder, readIfThere } from "../system/files.ts";
import { endLeftoverCommands } from "../workspace/commands.ts";
import { copyOf, removeCopies, rescue, WORK } from "../workspace/copies/provide.ts";
import { archiveRun } from "./archive.ts";
import { openRun, type Services } from "./context.ts";
import { hasRecord, runFiles, type RunFiles } from "./layout.ts";
import { pushesBranch } from "./publishing/branch.ts";
import { readPublishedRecord, recordRef } from "./publishing/published.ts";
import { eventsIn, isKeptAsPushed, isOwnWork, keepAsPushed } from "./publishing/replacing.ts";
import { readRecord } from "./record.ts";

function oldState(files: RunFiles): State | undefined {
  try {
    return hasRecord(files) ? readRecord(files.record).state : undefined;
  } catch (error) {
    // Starting over is the way out of a damaged record.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** What an earlier run of this ticket left on the remote, which the new one may replace. */
export interface Pushed {
  branch?: string;
  record?: string;
}

/** Throws if the new run would have to push over anything else. */
export async function findPushed({ repo }: Services, started: Started, remote: Remote): Promise<Pushed> {
  const { git } = repo;
  const { run: name, branch, head, ticket, config } = started;
  const [theirs, published] = await Promise.all([remote.fetch(`refs/heads/${branch}`), remote.fetch(recordRef(name))]);
  const isOfTicket = ([first]: Partial<Event>[]): boolean =>
    first?.type !== "started" ||
    // A ticket that was given as a sentence has no source, and is known by its words.
    (first.ticket?.source === ticket.source && (ticket.source !== null || first.ticket.body === ticket.body));
  const here = eventsIn(readIfThere(runFiles(repo, name).record) ?? "");
  const there = published === undefined ? [] : eventsIn(await readPublishedRecord(git, published));
  const isOwn =
    theirs === undefined ||
    (await isKeptAsPushed(git, name, theirs)) ||
    (await isOwnWork(git, [here, there].filter(isOfTicket).flat(), theirs, head));

  const refuse = (what: string, ref: string): UserError =>
    new UserError(`${what}, and --fresh does not replace that`, {
      fix: `give this run another --name; or, if nobody needs it any more: git push ${remote.name} --delete ${ref}`,
    });
  if (!isOwn && pushesBranch(initialState(started)))
    throw refuse(`${branch} on ${remote.name} has work that gantry did not push for this ticket`, branch);
  if (!isOfTicket(there) && config.remote.record)
    throw refuse(`${remote.name} has the record of a run ${name} for another ticket`, recordRef(name));
  const isBehind = theirs === undefined || (await isAncestor(git, theirs, head));
  return { branch: isOwn && !isBehind ? theirs : undefined, record: isOfTicket(there) ? published : undefined };
}

/** Ends and sets aside all that an earlier run of this name left, so that `started` can begin. Nothing is deleted but copies. */
export async function clearForFreshRun(
  services: Services,
  files: RunFiles,
  started: Started,
  pushed: Pushed = {},
): Promise<void> {
  const { git } = services.repo;
  const old = oldState(files);
  const run = openRun(services, files, old ?? initialState(started));
  const turns = path.dirname(files.turn(1));
  for (const turn of listFolder(turns)) await run.runner.stop(path.join(turns, turn));
  await endLeftoverCommands(run.workspace);
  await rescue(run.workspace, copyOf(run.workspace, WORK), run.state.head);

  const branch = await readBranch(git, started.branch);
  if (branch?.checkedOutIn && branch.commit !== started.head)
    throw new UserError(
      `${started.branch} is checked out in ${branch.checkedOutIn}, and gantry has a commit to add to it`,
      { fix: "switch to another branch there" },
    );
  for (const commit of new Set([old?.head, branch?.commit, pushed.branch])) {
    if (commit === undefined || (started.feature && (await isAncestor(git, commit, started.head)))) continue;
    run.observer.notice(files.name, `the old work is kept as ${await keep(git, files.name, "before-fresh", commit)}`);
  }
  // The new record begins a chain of its own, which holds none of the old run's commits.
  const chain = await resolveCommit(git, recordRef(files.name));
  for (const commit of [pushed.branch, pushed.record, chain]) if (commit) await keepAsPushed(git, files.name, commit);
  if (chain !== undefined) await deleteRef(git, recordRef(files.name), chain);

  await removeCopies(run.workspace);
  archiveRun(services.repo, files);
  if (branch && !branch.checkedOutIn) await deleteRef(git, `refs/heads/${started.branch}`, branch.commit);
}
