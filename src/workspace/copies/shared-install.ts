import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import picomatch from "picomatch";
import { fields } from "../../git/git.ts";
import { SUBMODULE_MODE } from "../../git/trees.ts";
import { inBatches } from "../../system/batches.ts";
import { pickEnv } from "../../system/env.ts";
import { parseJson } from "../../system/fenced.ts";
import { isInside, listFolder, readIfThere, resolved, writeWhole } from "../../system/files.ts";
import { anywhere } from "../../system/globs.ts";
import { holdsLock, tryLock, unlock } from "../../system/lock.ts";
import { removeLargeTree, removeTree } from "../../system/remove.ts";
import { fromAll, TOOLCHAINS } from "../../toolchains/all.ts";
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
  const [, first = "", others] = /^([^&|;\n]*?)\s*(?:&&\s*([^]+))?$/.exec(setup) ?? [];
  const read = (name: string): string | undefined => {
    const file = path.join(copy.folder, name);
    return isInside(copy.folder, resolved(file)) ? readIfThere(file) : undefined;
  };
  const split = TOOLCHAINS.map((each) => each.splitInstall?.(first, read)).find(Boolean);
  if (split) {
    const rest = (): string | undefined =>
      [...split.scripts(), ...(others === undefined ? [] : [others])].join(" && ") || undefined;
    return { command: split.fetch, isInput: isInstallInput, parts: split.parts, rest, runsCode: false };
  }
  const startsSomething =
    (services ?? teardown) !== undefined || /(?<![&>])&(?![&>])|\$\{?(?:GANTRY_|PORT)/.test(setup);
  if (!inputs || startsSomething) return undefined;
  const matches = picomatch(inputs, { dot: true });
  const named = setup.split(/[\s;&|]+/).map((word) => path.normalize(word));
  return {
    command: setup,
    isInput: (file) => matches(file) || named.includes(file),
    rest: () => undefined,
    runsCode: true,
  };
}

async function keyOf(
  { repo, settings, env }: Workspace,
  { command, isInput, parts = {} }: SharedInstall,
  tree: string,
): Promise<string> {
  const rows = fields(await repo.git(["ls-tree", "-r", "-z", "--full-tree", tree]));
  const inputs = rows.filter((row) => {
    const file = row.slice(row.indexOf("\t") + 1);
    return row.startsWith(SUBMODULE_MODE) || (isInput(file) && !Object.hasOwn(parts, file));
  });
  const { worktree, sandbox } = settings.config;
  const variables = pickEnv(env, ["PATH", "NODE_ENV", "npm_config_*", "NPM_CONFIG_*", ...worktree.env]);
  // A stranger's code must not get the private packages of another install.
  const all = [command, inputs, parts, worktree, sandbox, variables, settings.withheld ?? false, os.arch()];
  return createHash("sha256").update(JSON.stringify(all)).digest("hex").slice(0, 32);
}

const run = promisify(execFile);

/** Where the file system can share blocks, this takes no space. */
async function copyTree(sources: readonly string[], folder: string): Promise<void> {
  fs.mkdirSync(folder, { recursive: true });
  const flags = os.platform() === "linux" ? ["-a", "--reflink=auto"] : ["-pR"];
  for (const batch of inBatches(sources, 500)) await run("cp", [...flags, "--", ...batch, folder]);
}

/** Files that name their copy, such as those of a Python environment, would lead every other copy there. */
const namesCopy = (copy: Copy, files: readonly string[]): Promise<boolean> =>
  run("grep", ["-rqF", "--", copy.folder, ...files], { cwd: copy.folder }).then(
    () => true,
    (error: unknown) => (error as { code?: number }).code !== 1,
  );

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
async function changedIn(folder: string, stamp: string): Promise<Set<string>> {
  const { stdout } = await run("find", [".", "-mindepth", "1", "-cnewer", stamp, "-print0"], {
    cwd: folder,
    maxBuffer: Infinity,
  });
  return new Set(fields(stdout).map((file) => file.split("/")[1] ?? ""));
}

async function restore(copy: Copy, store: string, stored: Stored): Promise<void> {
  const isSame = readStored(stampOf(copy))?.key === stored.key;
  for (const [index, file] of stored.paths.entries()) {
    const [source, target] = [path.join(store, "files", file), path.join(copy.folder, file)];
    const spare = path.join(spareOf(copy), String(index));
    if (resolved(path.dirname(target)) !== path.dirname(target)) continue;
    removeTree(target);
    const changed =
      isSame && fs.existsSync(spare) ? await changedIn(spare, stampOf(copy)).catch(() => undefined) : undefined;
    if (!changed) {
      await copyTree([source], path.dirname(target));
      continue;
    }
    fs.renameSync(spare, target);
    await Promise.all([...changed].map((name) => removeLargeTree(path.join(target, name))));
    const present = new Set(listFolder(target));
    await copyTree(
      listFolder(source).flatMap((name) => (present.has(name) ? [] : path.join(source, name))),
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

/** Gives the copy what `shared.command` makes for `tree`: from the store, or else by `install`. */
export async function installShared(
  workspace: Workspace,
  copy: Copy,
  shared: SharedInstall,
  { tree, mayStore, install }: { tree: string; mayStore: boolean; install: () => Promise<void> },
  signal: AbortSignal,
): Promise<void> {
  const folder = path.join(path.dirname(workspace.home), ".installs");
  const name = await keyOf(workspace, shared, tree);
  const [store, lock] = [path.join(folder, name), path.join(folder, `${name}.lock`)];
  while (holdsLock(lock) || !tryLock(lock)) await sleep(50, undefined, { signal });
  try {
    const list = path.join(store, "list.json");
    let stored = readStored(list);
    if (stored && Date.now() - fs.statSync(list).mtimeMs < MAX_AGE) await restore(copy, store, stored);
    else {
      fs.rmSync(stampOf(copy), { force: true });
      const before = await untrackedPaths(copy);
      await install();
      const made = (await untrackedPaths(copy)).filter((file) => !before.includes(file));
      const paths = [...made, ...(await modifiedFiles(copy))].map((file) => file.replace(/\/$/, ""));
      const isWhole = paths.every((file) => fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false }));
      const isPortable = async (): Promise<boolean> =>
        made.some(isDependencies) && !leftOutside(copy) && !(await namesCopy(copy, paths));
      if (!mayStore || !isWhole || (shared.runsCode && !(await isPortable()))) return;
      fs.rmSync(list, { force: true });
      await removeLargeTree(store);
      for (const file of paths)
        await copyTree([path.join(copy.folder, file)], path.dirname(path.join(store, "files", file)));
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
