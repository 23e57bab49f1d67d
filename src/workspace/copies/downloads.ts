import fs from "node:fs";
import path from "node:path";
import { copyEntries } from "../../system/copy.ts";
import { linkTarget } from "../../system/files.ts";
import { anyPattern } from "../../toolchains/all.ts";
import type { Copy } from "./copy.ts";
import { areaOf, inArea, type Inventory, inventoryOf, isLinkStamp, placeOf, rootOf, topsOf } from "./inventory.ts";

// What an install has downloaded is as large as the packages, and only another install needs it. So it is stored apart.

const DOWNLOADS = anyPattern("downloads");
const folderOf = (store: string, entry = ""): string => path.join(store, "downloads", entry);

/** Moves them from the copy to the store, and returns their entries. */
export async function storeDownloads(copy: Copy, store: string, made: Inventory): Promise<string[]> {
  // Some package managers can be set to link to their cache.
  const leadsOut = ([entry, stamp]: [string, string]): boolean =>
    isLinkStamp(stamp) && areaOf(entry) === "tree" && isInDownloads(linkTarget(placeOf(copy, entry)));
  if ([...made].some(leadsOut)) return [];
  const moved: string[] = [];
  for (const entry of inventoryOf(copy, await topsOf(copy, ["home"])).keys()) {
    if (entry.startsWith(`${moved.at(-1) ?? ""}/`) || !DOWNLOADS.test(entry.replaceAll("%2F", "/"))) continue;
    fs.mkdirSync(path.dirname(folderOf(store, entry)), { recursive: true });
    fs.renameSync(placeOf(copy, entry), folderOf(store, entry));
    moved.push(entry);
  }
  return moved;
}

const isInDownloads = (file: string): boolean =>
  file !== path.dirname(file) && (DOWNLOADS.test(file) || isInDownloads(path.dirname(file)));

export function restoreDownloads(copy: Copy, store: string, entries: readonly string[]): Promise<void> {
  return copyEntries(folderOf(store, "home"), entries.map(inArea), rootOf(copy, "home"));
}
