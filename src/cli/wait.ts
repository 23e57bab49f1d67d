import type { Recorded } from "../engine/events.ts";
import type { Repo } from "../git/repo.ts";
import { statusesOf, statusOfRuns, type Unreadable } from "../operations/status.ts";
import type { RunFiles } from "../run/layout.ts";
import type { Status } from "../run/status.ts";
import { UserError } from "../system/errors.ts";
import { milliseconds } from "../system/time.ts";
import { Progress } from "./progress.ts";
import { exitCodeOf, report } from "./show-status.ts";
import { EXIT, type World } from "./world.ts";

/** Prints how the runs stand, and gives the exit code for that. */
export async function conclude(
  world: World,
  repo: Repo,
  runs: readonly RunFiles[],
  options: { json?: boolean; list: boolean },
): Promise<number> {
  const statuses = await statusesOf(world, repo, runs, options.list);
  report(world.terminal, statuses, options);
  return exitCodeFor(statuses);
}

const exitCodeFor = (statuses: readonly (Status | Unreadable)[]): number =>
  exitCodeOf(statuses.map(({ status }) => (status === "damaged" ? "failed" : status)));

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
  const began = Date.now();
  const progress = new Progress(world.terminal, false);
  const onEvent = (run: string, event: Recorded): void =>
    Date.parse(event.at) < began ? progress.recall(run, event) : progress.event({ run }, event);
  const { statuses } = await statusOfRuns(world, names, { until: deadline, onEvent: json ? undefined : onEvent });
  report(world.terminal, statuses, { json, list: names.length !== 1 });
  return Date.now() >= deadline && statuses.some(({ status }) => status === "running")
    ? EXIT.timedOut
    : exitCodeFor(statuses);
}
