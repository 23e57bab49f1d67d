import { setTimeout as sleep } from "node:timers/promises";
import { openRepo, type Repo } from "../git/repo.ts";
import { reconnect } from "../run/away.ts";
import { pendingMessages } from "../run/inbox.ts";
import type { RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { UserError } from "../system/errors.ts";
import { sizeOf } from "../system/files.ts";
import { holderOf } from "../system/lock.ts";
import { milliseconds } from "../system/time.ts";
import { exitCodeOf, report } from "./show-status.ts";
import { selectRuns, statusesOf } from "./status.ts";
import { EXIT, type World } from "./world.ts";

/** Until the supervisor has let go, so that nothing is still being written. A pause does not wait for its turn. */
export async function untilAtRest(files: RunFiles, deadline = Infinity): Promise<void> {
  let seen = 0;
  while (holderOf(files.owner) && Date.now() < deadline) {
    const size = sizeOf(files.record);
    if (size !== seen && pendingMessages(files).length === 0) {
      seen = size;
      const { state } = readRecord(files.record);
      if (state.paused && !state.cancelled) return;
    }
    await sleep(100);
  }
}

/** Prints how the runs stand, and gives the exit code for that. */
export async function conclude(
  world: World,
  repo: Repo,
  runs: readonly RunFiles[],
  options: { json?: boolean; list: boolean; isLate?: boolean },
): Promise<number> {
  const statuses = await statusesOf(world, repo, runs, options.list);
  report(world.terminal, statuses, options);
  if (options.isLate && statuses.some(({ status }) => status === "running")) return EXIT.timedOut;
  return exitCodeOf(statuses.map(({ status }) => (status === "damaged" ? "failed" : status)));
}

/** A bare number is seconds, as it is for gdt and timeout(1). */
function limitIn(timeout: string): number {
  if (/^\d+(?:\.\d+)?[smh]?$/.test(timeout)) return milliseconds(timeout.replace(/\d$/, "$&s"));
  throw new UserError(`--timeout cannot read "${timeout}"`, { fix: "give a time such as 90s, 15m or 2h" });
}

export async function wait(
  world: World,
  names: string[],
  { json, timeout }: { json?: boolean; timeout?: string },
): Promise<number> {
  const deadline = timeout === undefined ? Infinity : Date.now() + limitIn(timeout);
  const repo = await openRepo(world.cwd, world.env);
  const runs = selectRuns(repo, names);
  await reconnect(world, repo, runs);
  for (const files of runs) await untilAtRest(files, deadline);
  return conclude(world, repo, runs, { json, list: names.length !== 1, isLate: Date.now() >= deadline });
}
