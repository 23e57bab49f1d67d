import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gantryFolder, type Repo } from "../../git/repo.ts";
import type { Attendance, Ending, Progress } from "../../ports/remote-runner.ts";
import { startDetached } from "../../run/detach.ts";
import { readEnd, readIfThere, writeWhole } from "../../system/files.ts";
import { holderOf, tryLock, unlock } from "../../system/lock.ts";
import { findProcess } from "../../system/processes.ts";
import { jobFiles, type JobFiles, type Machine, type Terms } from "./job.ts";

const STARTS = 3;
const TICK = 50;
const TOUCH_EVERY = 500;

/** False if it has a process already. */
function start(machine: Machine, repo: Repo, id: string, files: JobFiles, terms: Terms): boolean {
  if (!tryLock(files.lock)) return false;
  let heir;
  try {
    fs.rmSync(files.ending, { force: true });
    writeWhole(files.terms, JSON.stringify(terms));
    const child = startDetached(machine, repo, ["job", "perform", id]);
    heir = child.pid === undefined ? undefined : findProcess(child.pid);
    unlock(files.lock, heir);
    // The end of its input tells it that the lock is its own.
    child.stdin?.end();
  } finally {
    if (!heir) unlock(files.lock);
  }
  return true;
}

/**
 * Waits for a job on this machine. It runs in a process of its own, which outlives whoever attends it. Starting it
 * again is safe: it then adopts its agent, or only hands in its result.
 */
export async function attendJob(
  machine: Machine,
  repo: Repo,
  id: string,
  terms: Terms,
  { signal, progress }: Attendance,
): Promise<Ending> {
  const files = jobFiles(repo, id);
  let starts = Number(start(machine, repo, id, files, terms));
  let said = "";
  let touched = 0;
  for (;;) {
    // In this order: a process that is seen dead has had its chance to say how it ended.
    const isAlive = holderOf(files.lock) !== undefined;
    const ending = isAlive ? undefined : readIfThere(files.ending);
    if (ending !== undefined) return JSON.parse(ending) as Ending;
    if (!isAlive && starts >= STARTS) {
      const why = readEnd(gantryFolder(repo, "supervisor.log"), 1000).trim() || undefined;
      return { problem: { what: "the job's process keeps dying", why, fix: "see whether it runs out of memory" } };
    }
    if (!isAlive) starts += Number(start(machine, repo, id, files, terms));

    const saying = readIfThere(files.progress) ?? "";
    if (saying !== said && saying !== "") progress(JSON.parse((said = saying)) as Progress);
    if (Date.now() - touched > TOUCH_EVERY) fs.writeFileSync(files.attended, String((touched = Date.now())));
    await sleep(TICK, undefined, { signal });
  }
}
