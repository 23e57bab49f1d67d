import path from "node:path";
import type { Started } from "../engine/events.ts";
import { initialState, type State } from "../engine/state.ts";
import { keep } from "../git/commits.ts";
import type { Remote } from "../git/remote.ts";
import { isAncestor, readBranch } from "../git/repo.ts";
import { UserError } from "../system/errors.ts";
import { listFolder } from "../system/files.ts";
import { archiveRun } from "./archive.ts";
import { endLeftoverCommands } from "./commands.ts";
import { openRun, type Run, type Workshop } from "./context.ts";
import { copiesOf, copyOf, rescue, WORK } from "./copies/provide.ts";
import { removeTree } from "./copies/remove.ts";
import { tearDown } from "./copies/setup.ts";
import { hasRecord, type RunFiles } from "./layout.ts";
import { recordRef } from "./publishing/published.ts";
import { readRecord } from "./record.ts";

/** Tears down and removes all of a run's work trees. The caller has seen to unsaved work. */
export async function removeCopies(run: Run): Promise<void> {
  for (const copy of copiesOf(run)) await tearDown(run, copy);
  removeTree(run.home);
}

function oldState(files: RunFiles): State | undefined {
  try {
    return hasRecord(files) ? readRecord(files.record).state : undefined;
  } catch (error) {
    // Starting over is the way out of a damaged record.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Ends and sets aside all that an earlier run of this name left, so that `started` can begin. Nothing is deleted but copies. */
export async function clearForFreshRun(
  workshop: Workshop,
  files: RunFiles,
  started: Started,
  remote: Remote | undefined,
): Promise<void> {
  const { git } = workshop.repo;
  const old = oldState(files);
  const run = openRun(workshop, files, old ?? initialState(started));
  const turns = path.dirname(files.turn(1));
  for (const turn of listFolder(turns)) await run.runner.stop(path.join(turns, turn));
  await endLeftoverCommands(run);
  await rescue(run, copyOf(run, WORK));

  const branch = await readBranch(git, started.branch);
  if (branch?.checkedOutIn && branch.commit !== started.head)
    throw new UserError(
      `${started.branch} is checked out in ${branch.checkedOutIn}, and gantry has a commit to add to it`,
      { fix: "switch to another branch there" },
    );
  const pushed = await remote?.fetch(`refs/heads/${started.branch}`);
  for (const commit of new Set([old?.head, branch?.commit, pushed])) {
    if (commit === undefined || (started.feature && (await isAncestor(git, commit, started.head)))) continue;
    run.observer.notice(files.name, `the old work is kept as ${await keep(git, files.name, "before-fresh", commit)}`);
  }
  // The new record goes on top of the published one, so that it needs no forced push.
  const published = await remote?.fetch(recordRef(files.name));
  if (published !== undefined) await git(["update-ref", recordRef(files.name), published]);

  await removeCopies(run);
  archiveRun(workshop.repo, files);
  if (branch && !branch.checkedOutIn) await git(["update-ref", "-d", `refs/heads/${started.branch}`, branch.commit]);
}
