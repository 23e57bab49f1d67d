import fs from "node:fs";
import path from "node:path";
import { fields } from "../../git/git.ts";
import type { Copy } from "./copy.ts";
import { isDependencies } from "./made.ts";
import { isPlaceholder } from "./placeholders.ts";

/** A file in a copy that its snapshot leaves out. */
export interface Beside {
  path: string;
  why: "ignored" | "written" | "placeholder";
  stats: fs.Stats;
}

/** Those that were written after `since`, less the packages that setup installed. Call it after `takeSnapshot`. */
export async function filesBeside(copy: Copy, since: number): Promise<Beside[]> {
  const packages = copy.memo.made.filter(isDependencies).map((folder) => `:(exclude,literal)${folder}`);
  const list = async (...flags: string[]): Promise<string[]> =>
    fields(await copy.git(["ls-files", "-z", "--others", ...flags, "--", ...packages]));
  const written = (await list()).flatMap((file) => {
    const stats = fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false });
    // A file that was moved or unpacked has an old time of its last write.
    return stats && !stats.isDirectory() && stats.ctimeMs > since ? [{ path: file, stats }] : [];
  });
  const unignored = new Set(written.length === 0 ? [] : await list("--exclude-standard"));
  return written.map((file) => ({
    ...file,
    why: !unignored.has(file.path) ? "ignored" : isPlaceholder(copy.folder, file.path) ? "placeholder" : "written",
  }));
}
