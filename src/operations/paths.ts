import fs from "node:fs";
import path from "node:path";
import { UserError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";

/** A path, glob or `file#key` as the user typed it, from the repository's root. gantry's own hints are from there too. */
export function repoPath(root: string, cwd: string, given: string): string {
  const exists = (folder: string): boolean => fs.existsSync(path.resolve(folder, given.replace(/#.*/, "")));
  const fromHere = /^\.\.?\//.test(given);
  const full = path.resolve(fromHere || (exists(cwd) && !exists(root)) ? cwd : root, given);
  if (full === root || !isInside(root, full)) {
    throw new UserError(`${given} is not a path inside the repository`, {
      fix: "name a file, such as .github/workflows/ci.yml or package.json#scripts",
    });
  }
  const isFolder = given.endsWith("/") || fs.statSync(full, { throwIfNoEntry: false })?.isDirectory();
  return path.relative(root, full) + (isFolder ? "/**" : "");
}
