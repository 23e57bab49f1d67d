import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../system/env.ts";
import { listFolder } from "../../system/files.ts";
import { TOOLCHAINS } from "../../toolchains/all.ts";
import { Copy } from "./copy.ts";

// Build tools that remember results. None may hand one tree's result to another.

const joined = (parts: (Record<string, string> | undefined)[]): Record<string, string> =>
  Object.fromEntries(parts.flatMap((part) => Object.entries(part ?? {})));

/** Caches of the copy's own, beside it, so that they outlast a reset. No daemon, which would outlast the command. */
export function ownCaches(copy: Copy, cwd: string, env: Env): Record<string, string> {
  const place = { cache: (name: string) => path.join(copy.caches, name), root: copy.folder, cwd, env };
  return joined(TOOLCHAINS.map((each) => each.ownCaches?.(place)));
}

/** Some tools replay a result when the inputs that they know of are the same, and they may not know them all. */
export const noReplays = (env: Env): Record<string, string> => joined(TOOLCHAINS.map((each) => each.noReplays?.(env)));

/**
 * A tool such as Cargo rebuilds a file only if it is newer than the last build. Git gives each file that it writes the
 * present time, which is enough unless the file system counts in whole seconds, or in two.
 */
export async function outwaitLastBuild(copy: Copy): Promise<void> {
  const [cache] = listFolder(copy.caches);
  if (cache === undefined) return;
  if (fs.statSync(path.join(copy.caches, cache), { bigint: true }).mtimeNs % 1_000_000_000n === 0n) await sleep(2000);
}
