import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { fields } from "../../git/git.ts";
import { allSettled, inBatches } from "../../system/batches.ts";
import { copyEntries } from "../../system/copy.ts";
import { UserError } from "../../system/errors.ts";
import { isRealFolder, isThere, readJson, resolved, writeWhole } from "../../system/files.ts";
import { runProgram } from "../../system/programs.ts";
import { removeLargeTree, removeTree } from "../../system/remove.ts";
import { asPattern } from "../../system/text.ts";
import type { Copy } from "./copy.ts";
import {
  type Area,
  areaOf,
  differing,
  inArea,
  type Inventory,
  inventoryOf,
  isLinkStamp,
  placeOf,
  rootOf,
} from "./inventory.ts";
import { isAmongDependencies } from "./made.ts";

// A layer is what one part of setup has made. It is stored once, and gives other copies files of their own.

/** A file that names one of these is rewritten for the copy that gets it. */
interface Origin {
  folder: string;
  meta: string;
  port?: number;
}

export interface Layer {
  id: string;
  origin: Origin;
  /** The topmost entries that it brings, and those that it takes away. */
  tops: string[];
  removed: string[];
  /** Its text files and links that name the origin. */
  naming: string[];
  /** It holds its origin in a way that cannot be rewritten, so it serves only there. */
  isFixed: boolean;
}

const originOf = ({ folder, meta, memo }: Copy): Origin => ({ folder, meta, port: memo.port });
const namesOf = ({ folder, meta }: Origin): string[] =>
  [folder, meta].flatMap((each) => [pathToFileURL(each).href, each]);

export const servesIn = ({ isFixed, origin }: Layer, copy: Copy): boolean =>
  !isFixed || (origin.folder === copy.folder && origin.port === copy.memo.port);

const storedAt = (store: string, entry = ""): string => path.join(store, "files", entry);

function atOrBelow(tops: readonly string[]): (entry: string) => boolean {
  const all = new Set(tops);
  const isAmong = (entry: string): boolean => entry !== "." && (all.has(entry) || isAmong(path.dirname(entry)));
  return isAmong;
}

async function copyAcross(entries: readonly string[], from: (area: Area) => string, to: typeof from): Promise<void> {
  const areas = [...new Set(entries.map(areaOf))];
  const copying = areas.map((area) =>
    copyEntries(from(area), entries.filter((entry) => areaOf(entry) === area).map(inArea), to(area)),
  );
  await allSettled(copying);
}

async function filesWith(store: string, tops: readonly string[], ...patterns: string[]): Promise<string[]> {
  const found: string[] = [];
  // grep would follow a link that it is given by name.
  const real = tops.filter((top) => !fs.lstatSync(storedAt(store, top)).isSymbolicLink());
  for (const batch of inBatches(real, 500)) {
    const argv = ["grep", "-rlF", "--null", "--devices=skip", ...patterns, "--", ...batch];
    const { code, stdout, stderr } = await runProgram(argv, { cwd: storedAt(store), timeout: 0 });
    if (code !== 0 && code !== 1) throw new UserError(`grep failed: ${stderr}`, { fix: "mend what it reports" });
    found.push(...fields(stdout));
  }
  return found;
}

interface Made {
  before: Inventory;
  after: Inventory;
  /** Package managers keep downloads outside the copy, and find them again from anywhere. Other tools may not. */
  isInstall: boolean;
}

/** Stores what has changed between two inventories of a copy. */
export async function saveLayer(copy: Copy, store: string, { before, after, isInstall }: Made): Promise<Layer> {
  // A folder that has become small is listed by its files, and is stored whole.
  const unlisted = differing(before, after).filter((entry) => !after.has(entry));
  const removed = unlisted.filter((entry) => !isThere(placeOf(copy, entry)));
  const tops = [...differing(after, before), ...unlisted.filter((entry) => !removed.includes(entry))];
  await copyAcross(
    tops,
    (area) => rootOf(copy, area),
    (area) => storedAt(store, area),
  );

  const origin = originOf(copy);
  const names = namesOf(origin);
  const links = [...after]
    .filter(([entry, stamp]) => isLinkStamp(stamp) && before.get(entry) !== stamp)
    .map(([entry]) => entry)
    .filter((entry) => names.some((name) => fs.readlinkSync(placeOf(copy, entry)).startsWith(name)));
  // Python only prints the path that a compiled module holds.
  const files = (await filesWith(store, tops, ...names.flatMap((name) => ["-e", name]))).filter(
    (entry) => !entry.endsWith(".pyc"),
  );
  const texts = files.filter((entry) => !fs.readFileSync(storedAt(store, entry)).includes(0));
  const isStuck = (entry: string): boolean => (areaOf(entry) === "tree" ? !texts.includes(entry) : !isInstall);
  const built = tops.filter((top) => areaOf(top) === "tree" && !isAmongDependencies(`${top}/.`));
  const hasPort = (await filesWith(store, built, "-I", "-w", "-e", String(origin.port))).length > 0;
  const isFixed = files.some(isStuck) || hasPort;
  return { id: randomUUID(), origin, tops, removed, naming: [...texts, ...links], isFixed };
}

function relocate(copy: Copy, store: string, { origin, naming }: Layer): void {
  if (origin.folder === copy.folder) return;
  const [old, own] = [origin, originOf(copy)].map(namesOf);
  const pattern = new RegExp((old ?? []).map(asPattern).join("|"), "g");
  const moved = (text: string): string => text.replace(pattern, (name) => own?.[old?.indexOf(name) ?? 0] ?? name);
  for (const entry of naming) {
    const source = storedAt(store, entry);
    const target = placeOf(copy, entry);
    const stats = fs.lstatSync(source);
    if (!isThere(target)) continue;
    fs.rmSync(target);
    if (stats.isSymbolicLink()) fs.symlinkSync(moved(fs.readlinkSync(source)), target);
    else {
      fs.writeFileSync(target, moved(fs.readFileSync(source, "utf8")), { mode: stats.mode });
      // Python would take its compiled module of a source with the same size and second.
      fs.utimesSync(target, stats.atime, stats.mtimeMs / 1000 + 2);
    }
  }
}

async function bring(copy: Copy, store: string, entries: readonly string[]): Promise<void> {
  for (const entry of entries) removeTree(placeOf(copy, entry));
  await copyAcross(
    entries,
    (area) => storedAt(store, area),
    (area) => rootOf(copy, area),
  );
}

/** A tracked file or link that stands where the layer's entries go would be lost, or written through. */
export function fitsIn({ tops, removed }: Layer, copy: Copy, tracked: readonly string[]): boolean {
  const own = [...tops, ...removed].filter((entry) => areaOf(entry) === "tree").map(inArea);
  const isTaken = atOrBelow(own);
  const isBehindLink = (file: string): boolean => {
    const parent = path.dirname(path.join(resolved(copy.folder), file));
    return resolved(parent) !== parent;
  };
  return !tracked.some(isTaken) && !own.some(isBehindLink);
}

export async function applyLayer(copy: Copy, store: string, layer: Layer): Promise<void> {
  for (const entry of layer.removed) removeTree(placeOf(copy, entry));
  await bring(copy, store, layer.tops);
  relocate(copy, store, layer);
}

/** Only what a layer has outside the copy, for an install that has to run all the same. */
export function seedFrom(copy: Copy, store: string, layer: Layer): Promise<void> {
  const outside = layer.tops.filter((top) => areaOf(top) === "home");
  return bring(copy, store, outside);
}

// Packages are many and seldom change, so a copy keeps them from one tree to the next, and only differences are mended.

interface Installed {
  id: string;
  tops: string[];
  inventory: [string, string][];
}

const spareOf = (copy: Copy, index?: number): string => path.join(copy.meta, "installed", String(index ?? ""));
const noteOf = (copy: Copy): string => path.join(copy.meta, "installed.json");
const readInstalled = (copy: Copy): Installed | undefined => readJson(noteOf(copy)) as Installed | undefined;

/** Notes that the copy now holds exactly this install. */
export async function noteInstall(copy: Copy, { id, tops }: Layer): Promise<void> {
  const installed: Installed = { id, tops, inventory: [...inventoryOf(copy, tops)] };
  writeWhole(noteOf(copy), JSON.stringify(installed));
  // A file system counts time in ticks, and a write within the last one would not be seen.
  await sleep(15);
}

/** Before the copy is emptied. */
export function setInstallAside(copy: Copy): void {
  removeTree(spareOf(copy));
  for (const [index, top] of (readInstalled(copy)?.tops ?? []).entries()) {
    const place = placeOf(copy, top);
    if (resolved(place) !== place || !isRealFolder(place)) continue;
    fs.mkdirSync(spareOf(copy), { recursive: true });
    fs.renameSync(place, spareOf(copy, index));
  }
}

export const dropSpare = (copy: Copy): Promise<void> => removeLargeTree(spareOf(copy));

export async function applyInstall(copy: Copy, store: string, layer: Layer): Promise<void> {
  const installed = readInstalled(copy);
  fs.rmSync(noteOf(copy), { force: true });
  if (installed?.id !== layer.id) await applyLayer(copy, store, layer);
  else {
    for (const [index, top] of layer.tops.entries()) {
      removeTree(placeOf(copy, top));
      if (!fs.existsSync(spareOf(copy, index))) continue;
      fs.mkdirSync(path.dirname(placeOf(copy, top)), { recursive: true });
      fs.renameSync(spareOf(copy, index), placeOf(copy, top));
    }
    const then = new Map(installed.inventory);
    const now = inventoryOf(copy, layer.tops);
    const spoilt = differing(then, now);
    for (const entry of differing(now, then)) removeTree(placeOf(copy, entry));
    await bring(copy, store, spoilt);
    relocate(copy, store, { ...layer, naming: layer.naming.filter(atOrBelow(spoilt)) });
  }
  await noteInstall(copy, layer);
}
