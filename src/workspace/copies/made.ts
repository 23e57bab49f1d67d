import fs from "node:fs";
import path from "node:path";
import { fields } from "../../git/git.ts";
import { readIfThere, resolved, writeWhole } from "../../system/files.ts";
import type { Copy } from "./copy.ts";

const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor|\.yarn|__pycache__|[^/]+\.egg-info)\/$/;
export const isDependencies = (entry: string): boolean => DEPENDENCIES.test(entry);
export const isAmongDependencies = (file: string): boolean =>
  file.split("/").some((name, index, all) => index < all.length - 1 && isDependencies(`${name}/`));

/** The folders of packages that setup made, less any that has come to lie behind a link. */
export const packageFolders = ({ folder, memo }: Copy): string[] =>
  memo.made
    .filter(isDependencies)
    .map((entry) => path.resolve(folder, entry))
    .filter((each) => resolved(each) === each);

const FEW_FILES = 100;

/** The files of a small folder; undefined for a large one. */
function filesIn(root: string, folder: string, budget = { left: FEW_FILES }): string[] | undefined {
  const files: string[] = [];
  for (const entry of fs.readdirSync(path.join(root, folder), { withFileTypes: true })) {
    const inner = `${folder}${entry.name}/`;
    const found = !entry.isDirectory()
      ? [folder + entry.name]
      : DEPENDENCIES.test(inner)
        ? [inner]
        : filesIn(root, inner, budget);
    if (!found || (budget.left -= 1) < 0) return undefined;
    files.push(...found);
  }
  return files.length > 0 ? files : [folder];
}

/** All that is untracked in a copy. A small folder is listed by its files, so that an agent can still add to it. */
export async function untrackedPaths(copy: Copy): Promise<string[]> {
  const entries = fields(await copy.git(["ls-files", "-z", "--others", "--directory"]));
  return entries.flatMap((entry) =>
    entry.endsWith("/") && !DEPENDENCIES.test(entry) ? (filesIn(copy.folder, entry) ?? [entry]) : [entry],
  );
}

const madeListOf = (copy: Copy): string => path.join(copy.meta, "made-files");

/** What git does not ignore in the folders that are remembered as a whole. */
async function inMadeFolders(copy: Copy): Promise<string[]> {
  const folders = copy.memo.made.filter((entry) => entry.endsWith("/")).map((folder) => `:(literal)${folder}`);
  if (folders.length === 0) return [];
  return fields(await copy.git(["ls-files", "-z", "--others", "--exclude-standard", "--", ...folders]));
}

/** Remembers all that is untracked now as made by setup. */
export async function rememberMade(copy: Copy): Promise<void> {
  copy.remember({ made: await untrackedPaths(copy) });
  writeWhole(madeListOf(copy), (await inMadeFolders(copy)).join("\0"));
}

/** Files that somebody has added to the folders that setup made. */
export async function addedToMade(copy: Copy): Promise<string[]> {
  const inventory = readIfThere(madeListOf(copy));
  if (inventory === undefined) return [];
  const made = new Set(inventory.split("\0"));
  return (await inMadeFolders(copy)).filter((file) => !made.has(file) && !file.endsWith("/"));
}
