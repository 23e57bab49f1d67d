import fs from "node:fs";
import path from "node:path";
import { listFolder, readEnd, sizeOf, writeWhole } from "../system/files.ts";
import type { RunFiles } from "./layout.ts";

/** Of a longer log, only the end is kept. */
export const MAX_LOG = 16 * 1024 * 1024;

export function readLog(file: string): Buffer | undefined {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (stats.size <= MAX_LOG) return fs.readFileSync(file);
  const end = readEnd(file, MAX_LOG);
  return Buffer.from(`[the first ${stats.size - MAX_LOG} bytes are left out]\n${end.slice(end.indexOf("\n") + 1)}`);
}

/** For a run that has ended, whose logs no program reads again. */
export function trimLogs({ folder }: RunFiles): void {
  for (const turn of listFolder(path.join(folder, "turns"))) {
    for (const file of ["stdout", "stderr"].map((name) => path.join(folder, "turns", turn, name)))
      if (sizeOf(file) > MAX_LOG + 100) writeWhole(file, readLog(file) ?? "");
  }
}
