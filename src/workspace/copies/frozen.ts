// What setup made in a judge copy is frozen, and put back before each command. Git does the same for tracked files.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fields } from "../../git/git.ts";
import { inBatches } from "../../system/batches.ts";
import { copyEntries } from "../../system/copy.ts";
import { isThere, readJson, resolved, writeWhole } from "../../system/files.ts";
import { runProgram } from "../../system/programs.ts";
import { removeLargeTree, removeTree } from "../../system/remove.ts";
import { Copy } from "./copy.ts";

interface Frozen {
  /** The files and folders that were made, from the copy's root. */
  roots: string[];
}

const homeOf = (copy: Copy, ...parts: string[]): string => path.join(copy.meta, "frozen", ...parts);
const stampOf = (copy: Copy): string => homeOf(copy, "stamp.json");

/** All that is at or below `roots` and passes `tests`. No program can set a file's time of change back. */
async function find(copy: Copy, roots: readonly string[], ...tests: string[]): Promise<string[] | undefined> {
  const found: string[][] = [];
  for (const batch of inBatches(roots, 500)) {
    const argv = ["find", ...batch.map((root) => `./${root}`), ...tests, "-print0"];
    const { ok, stdout } = await runProgram(argv, { cwd: copy.folder, timeout: 0 });
    if (!ok) return undefined;
    found.push(fields(stdout).map((file) => file.slice(2)));
  }
  return found.flat();
}

/** A file system counts time in ticks, and a write within the stamp's own would not be seen. */
async function stamp(copy: Copy, frozen: Frozen): Promise<void> {
  writeWhole(stampOf(copy), JSON.stringify(frozen));
  const probe = homeOf(copy, "probe");
  do {
    await sleep(2);
    writeWhole(probe, "");
  } while (fs.statSync(probe).mtimeMs <= fs.statSync(stampOf(copy)).mtimeMs);
}

export const forgetFrozen = (copy: Copy): Promise<void> => removeLargeTree(homeOf(copy));

/** Every entry is listed, but only those that `isKept` accepts are copied. */
export async function freeze(copy: Copy, made: readonly string[], isKept: (entry: string) => boolean): Promise<void> {
  const present = made.filter((entry) => isThere(path.join(copy.folder, entry)));
  const roots = present.map((entry) => entry.replace(/\/$/, ""));
  if (roots.length === 0) return;
  const entries = await find(copy, roots);
  writeWhole(homeOf(copy, "entries"), (entries ?? []).join("\0"));
  const kept = roots.filter((_, index) => isKept(present[index] ?? ""));
  await copyEntries(copy.folder, kept, homeOf(copy, "files"));
  await stamp(copy, { roots });
}

/** Undoes what commands have done to the frozen files. False if that takes a new setup. */
export async function thaw(copy: Copy): Promise<boolean> {
  const frozen = readJson(stampOf(copy)) as Frozen | undefined;
  if (!frozen) return copy.memo.made.length === 0;
  const inCopy = (entry: string): string => path.join(copy.folder, entry);
  const isBehindLink = (root: string): boolean => resolved(path.dirname(inCopy(root))) !== path.dirname(inCopy(root));
  if (frozen.roots.some(isBehindLink)) return false;
  const present = frozen.roots.filter((root) => isThere(inCopy(root)));
  const changed = await find(copy, present, "-cnewer", stampOf(copy));
  if (!changed) return false;
  if (changed.length === 0 && present.length === frozen.roots.length) return true;

  const entries = new Set(fields(fs.readFileSync(homeOf(copy, "entries"), "utf8")));
  const folders = new Set(changed.filter((entry) => entries.has(entry) && fs.lstatSync(inCopy(entry)).isDirectory()));
  const added = changed.filter((entry) => !entries.has(entry) && entries.has(path.dirname(entry)));
  const gone = [...entries].filter((entry) => folders.has(path.dirname(entry)) && !isThere(inCopy(entry)));
  const hasOtherMode = (folder: string): boolean =>
    isThere(homeOf(copy, "files", folder)) &&
    fs.lstatSync(homeOf(copy, "files", folder)).mode !== fs.lstatSync(inCopy(folder)).mode;
  const spoilt = new Set([
    ...frozen.roots.filter((root) => !present.includes(root)),
    ...changed.filter((entry) => entries.has(entry) && (!folders.has(entry) || hasOtherMode(entry))),
    ...gone,
  ]);
  if (![...spoilt].every((entry) => isThere(homeOf(copy, "files", entry)))) return false;
  for (const entry of [...added, ...spoilt]) removeTree(inCopy(entry));
  await copyEntries(homeOf(copy, "files"), [...spoilt], copy.folder);
  await stamp(copy, frozen);
  return true;
}
