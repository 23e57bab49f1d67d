import { setTimeout as sleep } from "node:timers/promises";
import { openRepo, type Repo } from "../git/repo.ts";
import { reconnect } from "../run/away.ts";
import { pendingMessages } from "../run/inbox.ts";
import type { RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { sizeOf } from "../system/files.ts";
import { holderOf } from "../system/lock.ts";
import { exitCodeOf, report } from "./show-status.ts";
import { selectRuns, statusesOf } from "./status.ts";
import type { World } from "./world.ts";

/** Until the supervisor has let go, so that nothing is still being written. A pause does not wait for its turn. */
export async function untilAtRest(files: RunFiles): Promise<void> {
  let seen = 0;
  while (holderOf(files.owner)) {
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
  options: { json?: boolean; list: boolean },
): Promise<number> {
  const statuses = await statusesOf(world, repo, runs, options.list);
  report(world.terminal, statuses, options);
  return exitCodeOf(statuses.map(({ status }) => (status === "damaged" ? "failed" : status)));
}

export async function wait(world: World, names: string[], { json }: { json?: boolean }): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const runs = selectRuns(repo, names);
  await reconnect(world, repo, runs);
  for (const files of runs) await untilAtRest(files);
  return conclude(world, repo, runs, { json, list: names.length !== 1 });
}
