import fs from "node:fs";
import path from "node:path";
import { listFolder } from "../../system/files.ts";
import type { Copy } from "./copy.ts";
import { untrackedPaths } from "./made.ts";

// All that setup has put in a copy and beside it, entry by entry.

/** The copy itself, what it has in place of the user's caches, and its build caches. */
export type Area = "tree" | "home" | "caches";

/** By an entry's area and path, such as `tree/node_modules/a`: a stamp that changes with the entry. Parents come first. */
export type Inventory = Map<string, string>;

export const areaOf = (entry: string): Area => entry.slice(0, entry.indexOf("/")) as Area;
export const inArea = (entry: string): string => entry.slice(entry.indexOf("/") + 1);

export function rootOf({ folder, meta, caches }: Copy, area: Area): string {
  return { tree: folder, home: path.join(meta, "home/files"), caches }[area];
}

export const placeOf = (copy: Copy, entry: string): string => path.join(rootOf(copy, areaOf(entry)), inArea(entry));

export const isLinkStamp = (stamp: string): boolean => stamp.startsWith("link");

/** No program can set a file's time of change back, and the inode gives away a folder that was moved into place. */
export function inventoryOf(copy: Copy, tops: readonly string[]): Inventory {
  const found: Inventory = new Map();
  const visit = (entry: string, place: string): void => {
    const stats = fs.lstatSync(place, { throwIfNoEntry: false });
    if (!stats) return;
    if (!stats.isDirectory()) {
      found.set(entry, `${stats.isSymbolicLink() ? "link" : "file"} ${stats.ino} ${stats.ctimeMs}`);
      return;
    }
    found.set(entry, `folder ${stats.ino} ${stats.mode}`);
    // A folder that a command has locked differs by its mode.
    if ((stats.mode & 0o500) === 0o500)
      for (const name of fs.readdirSync(place)) visit(`${entry}/${name}`, `${place}/${name}`);
  };
  for (const top of tops) visit(top, placeOf(copy, top));
  return found;
}

/** The topmost entries of these areas, less the tracked files. */
export async function topsOf(copy: Copy, areas: readonly Area[]): Promise<string[]> {
  const tops = areas.flatMap((area) =>
    area === "tree" ? [] : listFolder(rootOf(copy, area)).map((name) => `${area}/${name}`),
  );
  for (const each of areas.includes("tree") ? copy.withSubmodules : [])
    for (const file of await untrackedPaths(each))
      tops.push(path.join("tree", path.relative(copy.folder, each.folder), file.replace(/\/$/, "")));
  return tops;
}

/** The entries of `one` that `other` lacks or has in another state, less those that lie inside such an entry. */
export function differing(one: Inventory, other: Inventory): string[] {
  const found: string[] = [];
  for (const [entry, stamp] of one)
    if (other.get(entry) !== stamp && !entry.startsWith(`${found.at(-1) ?? ""}/`)) found.push(entry);
  return found;
}
