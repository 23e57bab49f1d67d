// What is known of another clone's run, besides its record.
import { readJson, writeWhole } from "../system/files.ts";
import { sightingFile } from "./cached-pr-status.ts";
import type { RunFiles } from "./layout.ts";

export interface Elsewhere {
  /** The commit that its record was pushed in. */
  commit: string;
  isActive: boolean;
  isReady: boolean;
  merged?: boolean;
  closed?: boolean;
}

export const readElsewhere = (files: RunFiles): Elsewhere | undefined =>
  readJson(sightingFile(files)) as Elsewhere | undefined;

export const writeElsewhere = (files: RunFiles, known: Elsewhere): void =>
  writeWhole(sightingFile(files), JSON.stringify(known));
