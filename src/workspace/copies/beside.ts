import fs from "node:fs";
import path from "node:path";
import { fields } from "../../git/git.ts";
import { SUBMODULE_MODE } from "../../git/trees.ts";
import { isRealFolder, resolved } from "../../system/files.ts";
import type { Copy } from "./copy.ts";
import { isDependencies } from "./made.ts";
import { isPlaceholder } from "./placeholders.ts";

/** A file in a copy that its snapshot leaves out. */
export interface Beside {
  path: string;
  why: "ignored" | "written" | "placeholder" | "scope";
  stats: fs.Stats;
}

/** Git looks into no submodule, and one that .gitmodules does not list has no copy of its own to ask. */
async function inUnlistedSubmodules(copy: Copy): Promise<string[]> {
  const listed = new Set(copy.memo.submodules?.map((each) => each.path));
  const filesIn = (file: string): string[] => {
    const full = path.join(copy.folder, file);
    if (!isRealFolder(full)) return [file];
    return fs.readdirSync(full).flatMap((name) => (name === ".git" ? [] : filesIn(`${file}/${name}`)));
  };
  return fields(await copy.git(["ls-files", "-z", "--stage"]))
    .filter((row) => row.startsWith(SUBMODULE_MODE))
    .map((row) => row.slice(row.indexOf("\t") + 1))
    .filter(
      (folder) =>
        !listed.has(folder) && resolved(path.join(copy.folder, folder)) === path.join(resolved(copy.folder), folder),
    )
    .flatMap(filesIn);
}

/** Those that were written after `since`, less the packages that setup installed. Call it after `takeSnapshot`. */
export async function filesBeside(copy: Copy, since: number): Promise<Beside[]> {
  const packages = copy.memo.made.filter(isDependencies).map((folder) => `:(exclude,literal)${folder}`);
  const list = async (...flags: string[]): Promise<string[]> =>
    fields(await copy.git(["ls-files", "-z", "--others", ...flags, "--", ...packages]));
  const [untracked, stray] = await Promise.all([list(), inUnlistedSubmodules(copy)]);
  const written = [...untracked, ...stray].flatMap((file) => {
    const stats = fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false });
    // A file that was moved or unpacked has an old time of its last write.
    return stats && !stats.isDirectory() && stats.ctimeMs > since ? [{ path: file, stats }] : [];
  });
  const unignored = new Set(written.length === 0 ? [] : await list("--exclude-standard"));
  const reasonFor = (file: string): Beside["why"] => {
    if (stray.includes(file)) return "scope";
    if (!unignored.has(file)) return "ignored";
    return isPlaceholder(copy.folder, file) ? "placeholder" : "written";
  };
  return written.map((file) => ({ ...file, why: reasonFor(file.path) }));
}
