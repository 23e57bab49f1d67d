import path from "node:path";
import { gantryFolder, type Repo } from "../../git/repo.ts";
import { openRun, openServices } from "../../run/context.ts";
import { hasRecord, runFiles } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { listFolder } from "../../system/files.ts";
import { holderOf } from "../../system/lock.ts";
import { removeTree } from "../../system/remove.ts";
import { copyOf, removeCopies, unsavedTree, WORK } from "../../workspace/copies/provide.ts";
import { deleteRefs, keptOf } from "../bundle.ts";
import { JOB_REFS } from "../jobs.ts";
import type { Machine } from "./job.ts";

export const keysIn = (repo: Repo): string[] => listFolder(gantryFolder(repo, "jobs"));

/** Removes all that this machine has of a run that has ended, unless a job is at work or left something unsaved. */
export async function tidy(machine: Machine, repo: Repo, key: string): Promise<void> {
  if (!keysIn(repo).includes(key)) return;
  const jobs = gantryFolder(repo, "jobs", key);
  if (listFolder(jobs).some((name) => holderOf(path.join(jobs, name, "lock")))) return;

  const files = runFiles(repo, key);
  if (hasRecord(files)) {
    const notice = (_: string, text: string): void => machine.log(`[${key}] ${text}`);
    const services = await openServices(machine, repo, { notice, event: () => undefined, activity: () => undefined });
    const run = openRun(services, files, readRecord(files.record).state);
    const turns = path.dirname(files.turn(1));
    for (const name of listFolder(turns)) await run.runner.stop(path.join(turns, name));
    const work = copyOf(run.workspace, WORK);
    if ((await unsavedTree(work)) === undefined) {
      await removeCopies(run.workspace);
      await deleteRefs(repo.git, keptOf(run.state.run));
    } else notice(key, `${work.folder} is kept, since it has changes that were never handed in`);
  }
  await deleteRefs(repo.git, `${JOB_REFS}/${key}/`);
  for (const folder of [files.folder, jobs]) removeTree(folder);
  await repo.git.attempt(["-c", "gc.auto=6700", "gc", "--auto", "--quiet"]);
}
