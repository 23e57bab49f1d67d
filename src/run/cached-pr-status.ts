// What the forge last said of a ready run, so that a list of runs needs no network.
import path from "node:path";
import { hasForge, type State } from "../engine/state.ts";
import { readJson, writeWhole } from "../system/files.ts";
import { milliseconds } from "../system/time.ts";
import type { RunFiles } from "./layout.ts";

export interface CachedPrStatus {
  merged?: boolean;
  closed?: boolean;
  /** Why it is no longer ready. */
  voided?: string;
  /** Going on with the run may mend that, with no decision by a person. */
  mendable?: boolean;
  /** The forge wants the base merged in. */
  behind?: boolean;
  baseMoved?: boolean;
}

export const sightingFile = ({ folder }: RunFiles): string => path.join(folder, "sighting.json");
const momentOf = ({ head, resumes, lastTurn, triedBase }: State): string =>
  [head, resumes, lastTurn, triedBase?.base].join(" ").trim();

export const isHosted = ({ config, ticket }: State): boolean => hasForge(config) || ticket.issue !== undefined;

export function cachePrStatus(files: RunFiles, state: State, sighting: CachedPrStatus): void {
  writeWhole(sightingFile(files), JSON.stringify({ [momentOf(state)]: sighting }));
}

export function cachedPrStatus(files: RunFiles, state: State): CachedPrStatus | undefined {
  return (readJson(sightingFile(files)) as Record<string, CachedPrStatus> | undefined)?.[momentOf(state)];
}

/** For how long a comment is waited for that would let this run go on. */
export function listeningTime(state: State): number {
  const { stop, config, ticket, pr } = state;
  const { listen, records } = config.forge;
  const hasThread = ticket.issue !== undefined || typeof pr?.number === "number";
  const waits = stop?.cause === "question" || (stop?.cause === "rounds" && records === "gdt");
  return hasThread && waits && !state.cancelled && listen !== "off" ? milliseconds(listen) : 0;
}
