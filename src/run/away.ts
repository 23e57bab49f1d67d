// While a worker supervises a run, the record here is a copy. A relay holds the run's lock, keeps the copy current and
// passes messages on, so that other commands work as they always do.
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gantryFolder, type Repo } from "../git/repo.ts";
import { listFolder, readJson, writeWhole } from "../system/files.ts";
import { holderOf, tryLock } from "../system/lock.ts";
import type { Launcher } from "./detach.ts";
import { runFiles, type RunFiles } from "./layout.ts";

export interface Away {
  /** The supervisor's job. */
  job: string;
  /** The fleet has it, so this machine is no longer needed. */
  isHandedOver?: boolean;
  isQueued?: boolean;
  /** When the copy was last known to be current. */
  heard?: string;
}

const fileOf = (repo: Repo, { name }: RunFiles): string => gantryFolder(repo, "away", name);

export const readAway = (repo: Repo, files: RunFiles): Away | undefined =>
  readJson(fileOf(repo, files)) as Away | undefined;

export function writeAway(repo: Repo, files: RunFiles, away: Away | undefined): void {
  if (away) writeWhole(fileOf(repo, files), JSON.stringify(away));
  else fs.rmSync(fileOf(repo, files), { force: true });
}

export const runsAway = (repo: Repo): RunFiles[] =>
  listFolder(gantryFolder(repo, "away")).map((name) => runFiles(repo, name));

/** How long a command waits for a first word before it shows what it has. */
const PATIENCE = 10_000;

/** Starts a relay for each of these runs that needs one, as after this machine was off, and lets it catch up. */
export async function reconnect(launcher: Launcher, repo: Repo, runs: readonly RunFiles[]): Promise<void> {
  const silent = runs.filter((files) => readAway(repo, files) && tryLock(files.owner));
  if (silent.length === 0) return;
  const since = new Date().toISOString();
  (await import("./detach.ts")).handOver(launcher, repo, silent);
  const isBehind = (files: RunFiles): boolean =>
    ((readAway(repo, files) ?? { heard: since }).heard ?? "") < since && holderOf(files.owner) !== undefined;
  for (let waited = 0; waited < PATIENCE && silent.some(isBehind); waited += 50) await sleep(50);
}
