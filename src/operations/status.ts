// How runs stand.
import { setTimeout as sleep } from "node:timers/promises";
import type { Recorded } from "../engine/events.ts";
import { openRepo, type Repo } from "../git/repo.ts";
import { reconnect } from "../run/away.ts";
import { isHosted } from "../run/cached-pr-status.ts";
import { pendingMessages } from "../run/inbox.ts";
import { findRun, type RunFiles, runFiles, runNames } from "../run/layout.ts";
import { type Observation, observe } from "../run/observe.ts";
import { readRecord } from "../run/record.ts";
import type { Status } from "../run/status.ts";
import { doubtOf } from "../steps/pr/text.ts";
import { asUserError, inFull } from "../system/errors.ts";
import { sizeOf } from "../system/files.ts";
import { holderOf } from "../system/lock.ts";
import type { Caller } from "./caller.ts";

/** A run whose record cannot be read. */
export interface Unreadable {
  run: string;
  status: "damaged";
  reason: string;
  next_step: string;
}

const AT_ONCE = 8;

export function selectRuns(repo: Repo, names: readonly string[]): RunFiles[] {
  return names.length > 0
    ? names.map((name) => findRun(repo, name))
    : runNames(repo).map((name) => runFiles(repo, name));
}

/** Of one run that has ended ready, its forge and its tracker are asked too. */
export async function observeNow(caller: Caller, repo: Repo, files: RunFiles): Promise<Observation> {
  const known = await observe(repo, caller.ports.tracker, files);
  const isOpen = known.state.stop?.status === "ready" && known.status.status !== "merged";
  if (!isOpen || files.isTeams || !isHosted(known.state)) return known;
  await (await import("./hosted.ts")).glance(caller, repo, files, known.state);
  return observe(repo, caller.ports.tracker, files);
}

/** In a list, one bad record must not hide the other runs. Asked for alone, it is an error. */
export async function statusesOf(
  caller: Caller,
  repo: Repo,
  runs: readonly RunFiles[],
  list: boolean,
): Promise<(Status | Unreadable)[]> {
  const statusOf = async (files: RunFiles): Promise<Status | Unreadable> => {
    try {
      return (await (list ? observe(repo, caller.ports.tracker, files) : observeNow(caller, repo, files))).status;
    } catch (error) {
      const known = asUserError(error);
      if (!list || !known) throw error;
      return { run: files.name, status: "damaged", reason: inFull(known), next_step: known.fix };
    }
  };
  const statuses = [];
  for (let start = 0; start < runs.length; start += AT_ONCE)
    statuses.push(...(await Promise.all(runs.slice(start, start + AT_ONCE).map(statusOf))));
  return statuses;
}

interface Waiting {
  /** The time at which to give up. */
  until?: number;
  signal?: AbortSignal;
  /** Gets each of the run's events once, from its first. */
  onEvent?: (run: string, event: Recorded) => void;
}

/** Until the supervisor has let go, so that nothing is still being written. A pause does not wait for its turn. */
export async function untilAtRest(files: RunFiles, { until = Infinity, signal, onEvent }: Waiting = {}): Promise<void> {
  let seen = 0;
  let told = 0;
  const tell = (event: Recorded): void => {
    if (event.seq > told) onEvent?.(files.name, event);
    told = Math.max(told, event.seq);
  };
  while (holderOf(files.owner) && Date.now() < until) {
    const size = sizeOf(files.record);
    if (size !== seen && pendingMessages(files).length === 0) {
      seen = size;
      const { state } = readRecord(files.record, tell);
      if (state.paused && !state.cancelled) return;
    }
    await sleep(100, undefined, { signal });
  }
}

/** The named runs, or all. With `until`, once each is at rest or that time has come. */
export async function statusOfRuns(
  caller: Caller,
  names: readonly string[],
  { team, ...waiting }: Waiting & { team?: boolean } = {},
): Promise<{ repo: Repo; runs: RunFiles[]; statuses: (Status | Unreadable)[] }> {
  const repo = await (team ? (await import("./team.ts")).openRuns(caller, { team }) : openRepo(caller.cwd, caller.env));
  const runs = selectRuns(repo, names);
  await reconnect(caller, repo, runs);
  if (waiting.until !== undefined) for (const files of runs) await untilAtRest(files, waiting);
  return { repo, runs, statuses: await statusesOf(caller, repo, runs, names.length !== 1) };
}

/** The text of a run's pull request. */
export async function prOf(caller: Caller, name: string): Promise<string> {
  const repo = await openRepo(caller.cwd, caller.env);
  const { state, status } = await observeNow(caller, repo, findRun(repo, name));
  const { prText } = await import("../steps/pr/text.ts");
  return prText(caller.assets, state, doubtOf(status)).trimEnd();
}
