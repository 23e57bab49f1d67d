import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode } from "./errors.ts";
import { listFolder, readIfThere } from "./files.ts";
import { isAlive, type ProcessRef, thisProcess } from "./processes.ts";

// A lock is a folder of numbered files, and the highest names the holder. It changes hands by creating the next
// number, which only one process can do. Nobody ever has to delete a dead holder's lock, which is the step at which
// two contenders could both win.

interface Holder extends ProcessRef {
  note: string;
}

const FREE = "free";
const generations = (folder: string): number[] => listFolder(folder).map(Number).filter(Number.isInteger);
const newest = (folder: string): number => Math.max(0, ...generations(folder));

function inspect(folder: string): { generation: number; holder: Holder | undefined } {
  for (;;) {
    const generation = newest(folder);
    const text = generation === 0 ? FREE : readIfThere(path.join(folder, String(generation)));
    if (text === undefined) continue;
    const [pid, stamp = "", note = ""] = text.split(" ");
    const holder = { pid: Number(pid), stamp, note };
    return { generation, holder: text !== FREE && isAlive(holder) ? holder : undefined };
  }
}

function advance(folder: string, from: number, text: string): boolean {
  const draft = path.join(folder, `draft-${thisProcess().pid}`);
  fs.mkdirSync(folder, { recursive: true });
  try {
    // A link appears with its content, and unlike a rename it fails if the name is taken.
    fs.rmSync(draft, { force: true });
    fs.writeFileSync(draft, text);
    fs.linkSync(draft, path.join(folder, String(from + 1)));
  } catch (error) {
    if (errorCode(error) === "EEXIST") return false;
    throw error;
  } finally {
    fs.rmSync(draft, { force: true });
  }
  // A slow contender can create a number that was used and cleared away long ago.
  const all = generations(folder);
  const top = Math.max(...all);
  for (const old of all) if (old < top) fs.rmSync(path.join(folder, String(old)), { force: true });
  return top === from + 1;
}

const describe = ({ pid, stamp }: ProcessRef, note = ""): string => `${pid} ${stamp} ${note}`;

/** The live process that holds the lock. */
export function holderOf(folder: string): Holder | undefined {
  return inspect(folder).holder;
}

export function holdsLock(folder: string): boolean {
  return holderOf(folder)?.pid === thisProcess().pid;
}

export function tryLock(folder: string, note?: string): boolean {
  const { generation, holder } = inspect(folder);
  return holder === undefined && advance(folder, generation, describe(thisProcess(), note));
}

/** Takes the lock once it is free, looking `every` so many milliseconds. */
export async function waitForLock(folder: string, every: number, signal?: AbortSignal): Promise<void> {
  while (!tryLock(folder)) await sleep(every, undefined, { signal });
}

/** Frees a lock that this process holds, or passes it to `heir` with no moment in between. */
export function unlock(folder: string, heir?: ProcessRef): void {
  const { generation, holder } = inspect(folder);
  if (holder?.pid !== thisProcess().pid) return;
  try {
    advance(folder, generation, heir ? describe(heir) : FREE);
  } catch (error) {
    // On a full disk, the lock falls free when this process ends.
    if (heir || errorCode(error) !== "ENOSPC") throw error;
  }
}
