import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import picomatch from "picomatch";
import { fields } from "../../git/git.ts";
import { SUBMODULE_MODE } from "../../git/trees.ts";
import { copyEntries } from "../../system/copy.ts";
import { parseJson } from "../../system/fenced.ts";
import { isInside, listFolder, readIfThere, resolved, writeWhole } from "../../system/files.ts";
import { anywhere, matcher } from "../../system/globs.ts";
import { holdsLock, tryLock, unlock } from "../../system/lock.ts";
import { runProgram } from "../../system/programs.ts";
import { removeLargeTree, removeTree } from "../../system/remove.ts";
import { fromAll, TOOLCHAINS } from "../../toolchains/all.ts";
import { leavesBackground, pathsIn, stepsOf } from "../../toolchains/syntax/shell.ts";
import { reuseKey } from "../reuse.ts";
import type { Workspace } from "../workspace.ts";
import { Copy } from "./copy.ts";
import { isDependencies, untrackedPaths } from "./made.ts";
import { modifiedFiles } from "./snapshot.ts";

// Packages are installed once for each set of inputs, and every copy gets files of its own from that.

/** Versions that no lock file pins move on. */
const MAX_AGE = 24 * 60 * 60_000;
const MOST_KEPT = 3;

export interface SharedInstall {
  /** What is run once. */
  command: string;
  isInput: (file: string) => boolean;
  /** By input: the part of it that counts, where that is not the whole. */
  parts?: Record<string, unknown>;
  /** What is then run in every copy. */
  rest: () => string | undefined;
  /** It runs the project's code, so only the base's result is trusted. */
  runsCode: boolean;
}

export const isInstallInput = anywhere([
  "/patches",
  ...fromAll(({ packageFiles, locks = [], installInputs = [] }) => [...packageFiles, ...locks, ...installInputs]),
]);

/** The part of `worktree.setup` that can be shared: a package manager's fetch, or the whole if it has `inputs`. */
export function sharedInstallOf({ settings }: Workspace, copy: Copy): SharedInstall | undefined {
  const { setup = "", inputs, services, teardown } = settings.config.worktree;
  const [head, ...tail] = stepsOf(setup);
  const isChain = head?.isSimple && tail.every(({ isConditional }) => isConditional) && !leavesBackground(setup);
  const first = isChain ? head.text : "";
  const read = (name: string): string | undefined => {
    const file = path.join(copy.folder, name);
    return isInside(copy.folder, resolved(file)) ? readIfThere(file) : undefined;
  };
  const split = TOOLCHAINS.map((each) => each.splitInstall?.(first, read)).find(Boolean);
  if (split) {
    const rest = (): string | undefined =>
      [...split.scripts(), ...tail.map(({ text }) => text)].join(" && ") || undefined;
    return { command: split.fetch, isInput: isInstallInput, parts: split.parts, rest, runsCode: false };
  }
  const startsSomething =
    (services ?? teardown) !== undefined || leavesBackground(setup) || /\$\{?(?:GANTRY_|PORT)/.test(setup);
  if (!inputs || startsSomething) return undefined;
  const matches = picomatch(inputs, { dot: true });
  const named = pathsIn(setup);
  return {
    command: setup,
    isInput: (file) => matches(file) || named.includes(file),
    rest: () => undefined,
    runsCode: true,
  };
}

const pathOf = (row: string): string => row.slice(row.indexOf("\t") + 1);

/** `rows` are those of `git ls-tree`. */
function keyOf(workspace: Workspace, { command, isInput, parts = {} }: SharedInstall, rows: string[]): Promise<string> {
  const inputs = rows.filter(
    (row) => row.startsWith(SUBMODULE_MODE) || (isInput(pathOf(row)) && !Object.hasOwn(parts, pathOf(row))),
  );
  return reuseKey(workspace, { tree: [inputs, parts], command });
}

/** Files that name their copy, such as those of a Python environment, would lead every other copy there. */
const namesCopy = async (copy: Copy, files: readonly string[]): Promise<boolean> =>
  (await runProgram(["grep", "-rqF", "--", copy.folder, ...files], { cwd: copy.folder, timeout: 0 })).code !== 1;

/** Whether setup has put anything but npm's downloads where only this copy sees it, such as a browser. */
const leftOutside = (copy: Copy): boolean =>
  listFolder(path.join(copy.meta, "home")).some((kind) =>
    listFolder(path.join(copy.meta, "home", kind)).some(
      (place) => !place.includes("npm") && listFolder(path.join(copy.meta, "home", kind, place)).length > 0,
    ),
  );

interface Stored {
  key: string;
  /** From the copy's root. */
  paths: string[];
}

const spareOf = (copy: Copy): string => path.join(copy.meta, "installed");
const stampOf = (copy: Copy): string => path.join(copy.meta, "installed.json");
const readStored = (file: string): Stored | undefined => parseJson(readIfThere(file) ?? "") as Stored | undefined;

/** Moves the copy's packages out of the way of a reset, so that those which are untouched need not be copied again. */
export function setInstallAside(copy: Copy): void {
  removeTree(spareOf(copy));
  for (const [index, file] of (readStored(stampOf(copy))?.paths ?? []).entries()) {
    const folder = path.join(copy.folder, file);
    if (resolved(folder) !== folder || !fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    fs.mkdirSync(spareOf(copy), { recursive: true });
    fs.renameSync(folder, path.join(spareOf(copy), String(index)));
  }
}

/** The entries of `folder` in which anything has changed since `stamp` was written. No program can set that time back. */
async function changedIn(folder: string, stamp: string): Promise<Set<string> | undefined> {
  const argv = ["find", ".", "-mindepth", "1", "-cnewer", stamp, "-print0"];
  const { ok, stdout } = await runProgram(argv, { cwd: folder, timeout: 0 });
  return ok ? new Set(fields(stdout).map((file) => file.split("/")[1] ?? "")) : undefined;
}

async function restore(copy: Copy, store: string, stored: Stored): Promise<void> {
  const isSame = readStored(stampOf(copy))?.key === stored.key;
  for (const [index, file] of stored.paths.entries()) {
    const source = path.join(store, "files", file);
    const target = path.join(copy.folder, file);
    const spare = path.join(spareOf(copy), String(index));
    if (resolved(path.dirname(target)) !== path.dirname(target)) continue;
    removeTree(target);
    const changed = isSame && fs.existsSync(spare) ? await changedIn(spare, stampOf(copy)) : undefined;
    if (!changed) {
      await copyEntries(path.join(store, "files"), [file], copy.folder);
      continue;
    }
    fs.renameSync(spare, target);
    await Promise.all([...changed].map((name) => removeLargeTree(path.join(target, name))));
    const present = new Set(listFolder(target));
    await copyEntries(
      source,
      listFolder(source).filter((name) => !present.has(name)),
      target,
    );
  }
}

async function prune(folder: string): Promise<void> {
  const ageOf = (name: string): number =>
    Date.now() - (fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const installs = listFolder(folder).filter((name) => /^[\da-f]+$/.test(name));
  for (const [place, name] of installs.sort((one, other) => ageOf(one) - ageOf(other)).entries())
    if (place >= MOST_KEPT || ageOf(name) > MAX_AGE) await dropInstall(folder, name);
}

async function dropInstall(folder: string, name: string): Promise<void> {
  const lock = path.join(folder, `${name}.lock`);
  if (holdsLock(lock) || !tryLock(lock)) return;
  fs.rmSync(path.join(folder, name, "list.json"), { force: true });
  await removeLargeTree(path.join(folder, name));
  unlock(lock);
}

/** Removes every install that no copy is being made from. */
export async function dropInstalls(home: string): Promise<void> {
  const folder = path.join(home, ".installs");
  for (const name of listFolder(folder)) if (/^[\da-f]+$/.test(name)) await dropInstall(folder, name);
}

/** npm makes a workspace's `bin` files executable, and does so again in the part of setup that every copy runs. */
async function rewritesTracked(copy: Copy, { runsCode }: SharedInstall): Promise<boolean> {
  if (runsCode) return (await modifiedFiles(copy)).length > 0;
  return (await copy.git(["-c", "core.fileMode=false", "ls-files", "--modified"])) !== "";
}

/** Gives the copy what `shared.command` makes for `tree`: from the store, or else by `install`. */
export async function installShared(
  workspace: Workspace,
  copy: Copy,
  shared: SharedInstall,
  { tree, mayStore, install }: { tree: string; mayStore: boolean; install: () => Promise<void> },
  signal: AbortSignal,
): Promise<void> {
  const folder = path.join(path.dirname(workspace.home), ".installs");
  const rows = fields(await workspace.repo.git(["ls-tree", "-r", "-z", "--full-tree", tree]));
  const name = await keyOf(workspace, shared, rows);
  const store = path.join(folder, name);
  const lock = path.join(folder, `${name}.lock`);
  while (holdsLock(lock) || !tryLock(lock)) await sleep(50, undefined, { signal });
  try {
    const list = path.join(store, "list.json");
    let stored = readStored(list);
    const isUsable =
      stored && Date.now() - fs.statSync(list).mtimeMs < MAX_AGE && !rows.map(pathOf).some(matcher(stored.paths));
    if (stored && isUsable) await restore(copy, store, stored);
    else {
      fs.rmSync(stampOf(copy), { force: true });
      const before = await untrackedPaths(copy);
      await install();
      const made = (await untrackedPaths(copy)).filter((file) => !before.includes(file));
      const paths = made.map((file) => file.replace(/\/$/, ""));
      // A tracked file is each tree's own. Where the install rewrites one, every copy has to run it.
      if (await rewritesTracked(copy, shared)) return;
      const isWhole = paths.every((file) => fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false }));
      const isPortable = async (): Promise<boolean> =>
        made.some(isDependencies) && !leftOutside(copy) && !(await namesCopy(copy, paths));
      if (!mayStore || !isWhole || (shared.runsCode && !(await isPortable()))) return;
      fs.rmSync(list, { force: true });
      await removeLargeTree(store);
      await copyEntries(copy.folder, paths, path.join(store, "files"));
      stored = { key: randomUUID(), paths };
      writeWhole(list, JSON.stringify(stored));
      await prune(folder);
    }
    writeWhole(stampOf(copy), JSON.stringify(stored));
    // A file system counts time in ticks, and a write within the stamp's own would not be seen.
    await sleep(15);
  } finally {
    unlock(lock);
    await removeLargeTree(spareOf(copy));
  }
}
