import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { listFolder, readJson, writeWhole } from "../system/files.ts";
import { thisProcess } from "../system/processes.ts";
import { oneLine } from "../system/text.ts";
import { shortDuration } from "../system/time.ts";
import type { RunFiles } from "./layout.ts";

// Which commands a run is waiting for, so that other processes can show them.

export interface AtWork {
  command: string;
  since: string;
}

/** A command that takes longer than this is mentioned, for a log that has no live row. */
const LONG = 60_000;

export function showAtWork({ atWork }: RunFiles, command: string, notice: (text: string) => void): () => void {
  const file = path.join(atWork, `${thisProcess().pid}-${randomUUID()}`);
  const began = Date.now();
  writeWhole(
    file,
    JSON.stringify({ command: oneLine(command, 300), since: new Date().toISOString() } satisfies AtWork),
  );
  const timer = setInterval(
    () => notice(`still at work after ${shortDuration(Date.now() - began)}: ${oneLine(command, 200)}`),
    LONG,
  ).unref();
  return () => {
    clearInterval(timer);
    fs.rmSync(file, { force: true });
  };
}

/** Only this supervisor's count: one that was killed has left its files. */
export function commandsAtWork({ atWork }: RunFiles, supervisor: number | null): AtWork[] {
  const own =
    supervisor === null ? [] : listFolder(atWork).filter((name) => new RegExp(`^${supervisor}-[\\w-]+$`).test(name));
  return own
    .flatMap((name) => (readJson(path.join(atWork, name)) as AtWork | undefined) ?? [])
    .sort((one, other) => one.since.localeCompare(other.since));
}
