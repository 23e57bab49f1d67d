import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, UserError } from "../../system/errors.ts";
import { parseJson } from "../../system/fenced.ts";
import { ageOf, listFolder, readIfThere, writeWhole } from "../../system/files.ts";
import { holdsLock, tryLock, unlock } from "../../system/lock.ts";
import { removeLargeTree } from "../../system/remove.ts";
import type { Workspace } from "../workspace.ts";

// Where layers are kept. What the base has made serves every run. What a branch's code has made stays with its own run.

/** Versions that no lock file pins move on. */
const MAX_AGE = 24 * 60 * 60_000;
const MOST_KEPT = 3;
export const SHELVES = [".installs", ".setups"] as const;

export const shelfOf = ({ home }: Workspace, kind: (typeof SHELVES)[number], isShared: boolean): string =>
  path.join(isShared ? path.dirname(home) : home, kind);

const listOf = (store: string): string => path.join(store, "layer.json");
const lockOf = (store: string): string => `${store}.lock`;
const ageOfStore = (store: string): number => ageOf(listOf(store));

/** The newest first. */
export function storesOn(shelf: string): string[] {
  const stores = listFolder(shelf).flatMap((name) => (/^[\da-f]+$/.test(name) ? path.join(shelf, name) : []));
  return stores.sort((one, other) => ageOfStore(one) - ageOfStore(other));
}

const tryStore = (store: string): boolean => !holdsLock(lockOf(store)) && tryLock(lockOf(store));

type Work<Stored, T> = (stored: Stored | undefined) => Promise<T>;

async function holding<Stored, T>(store: string, work: Work<Stored, T>): Promise<T> {
  try {
    const text = ageOfStore(store) < MAX_AGE ? readIfThere(listOf(store)) : undefined;
    return await work(parseJson(text ?? "") as Stored | undefined);
  } finally {
    unlock(lockOf(store));
  }
}

/** Does `work` while nobody else reads or writes the store. */
export async function withStore<Stored, T>(store: string, signal: AbortSignal, work: Work<Stored, T>): Promise<T> {
  while (!tryStore(store)) await sleep(50, undefined, { signal });
  return holding(store, work);
}

/** The same, unless that would mean waiting. */
export async function ifFree<Stored, T>(store: string, work: Work<Stored, T>): Promise<T | undefined> {
  return tryStore(store) ? holding(store, work) : undefined;
}

async function empty(store: string): Promise<void> {
  fs.rmSync(listOf(store), { force: true });
  await removeLargeTree(store);
}

const drop = (store: string): Promise<void> => ifFree(store, () => empty(store));

/** Call it within `withStore`. A layer that cannot be stored, as for an unreadable file, only costs the next copy time. */
export async function refill<Stored>(store: string, save: () => Promise<Stored>): Promise<Stored | undefined> {
  await empty(store);
  try {
    const stored = await save();
    writeWhole(listOf(store), JSON.stringify(stored));
    for (const [place, other] of storesOn(path.dirname(store)).entries())
      if (place >= MOST_KEPT || ageOfStore(other) > MAX_AGE) await drop(other);
    return stored;
  } catch (error) {
    if (!(error instanceof UserError) && errorCode(error) === undefined) throw error;
    await empty(store);
    return undefined;
  }
}

/** Removes every layer under `home` that no copy is being made from. */
export async function dropLayers(home: string): Promise<void> {
  for (const store of SHELVES.flatMap((kind) => storesOn(path.join(home, kind)))) await drop(store);
}
