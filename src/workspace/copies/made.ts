import fs from "node:fs";
import path from "node:path";
import { fields } from "../../git/git.ts";
import type { Copy } from "./copy.ts";

const DEPENDENCIES = /(^|\/)(node_modules|\.?venv|vendor|\.yarn|__pycache__|[^/]+\.egg-info)\/$/;
export const isDependencies = (entry: string): boolean => DEPENDENCIES.test(entry);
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
  return files;
}

/** All that is untracked in a copy. A small folder is listed by its files, so that an agent can still add to it. */
export async function untrackedPaths(copy: Copy): Promise<string[]> {
  const entries = fields(await copy.git(["ls-files", "-z", "--others", "--directory"]));
  return entries.flatMap((entry) =>
    entry.endsWith("/") && !DEPENDENCIES.test(entry) ? (filesIn(copy.folder, entry) ?? [entry]) : [entry],
  );
}
