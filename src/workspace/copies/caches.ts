// Build tools that remember results. None may hand one tree's result to another.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import type { Copy } from "./copy.ts";

const cache = (copy: Copy, name: string): string => path.join(copy.meta, "caches", name);

function foldersAbove(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [] : [parent, ...foldersAbove(parent)];
}

/** Whether Cargo is told to use a target directory outside the copy. One inside stays, as scripts may name it. */
function sharesCargoTarget(copy: Copy, cwd: string, env: Env): boolean {
  const says = (folder: string, pattern: RegExp): boolean =>
    ["config.toml", "config"].some((name) => {
      const file = path.join(folder, name);
      return fs.existsSync(file) && pattern.test(fs.readFileSync(file, "utf8"));
    });
  const outside = [
    env.CARGO_HOME ?? path.join(env.HOME ?? "/", ".cargo"),
    ...foldersAbove(copy.folder).map((folder) => path.join(folder, ".cargo")),
  ];
  return (
    (env.CARGO_TARGET_DIR ?? env.CARGO_BUILD_TARGET_DIR) !== undefined ||
    outside.some((folder) => says(folder, /target-dir/)) ||
    [copy.folder, cwd].some((folder) => says(path.join(folder, ".cargo"), /target-dir\s*=\s*["'](\/|\.\.)/))
  );
}

/** Caches of the copy's own, beside it, so that they outlast a reset. No daemon, which would outlast the command. */
export function ownCaches(copy: Copy, cwd: string, env: Env): Record<string, string> {
  return {
    TURBO_CACHE_DIR: cache(copy, "turbo"),
    TURBO_DAEMON: "false",
    NX_CACHE_DIRECTORY: cache(copy, "nx"),
    NX_WORKSPACE_DATA_DIRECTORY: cache(copy, "nx-data"),
    NX_DAEMON: "false",
    // Cargo 1.91 and later keep all but the finished programs here.
    CARGO_BUILD_BUILD_DIR: path.join(cache(copy, "cargo"), "{workspace-path-hash}"),
    ...(sharesCargoTarget(copy, cwd, env) ? { CARGO_TARGET_DIR: path.join(cache(copy, "cargo"), "target") } : {}),
  };
}

/** What `go env -w` stored, which the variable would hide. */
function storedGoFlags({ HOME = "/", XDG_CONFIG_HOME }: Env): string | undefined {
  return [XDG_CONFIG_HOME ?? path.join(HOME, ".config"), path.join(HOME, "Library/Application Support")]
    .map((folder) => /^GOFLAGS=(.*)$/m.exec(readIfThere(path.join(folder, "go/env")) ?? "")?.[1])
    .find((flags) => flags !== undefined);
}

/** These tools replay a result when the inputs that they know of are the same, and they may not know them all. */
export function noReplays(env: Env): Record<string, string> {
  return {
    TURBO_FORCE: "true",
    NX_SKIP_NX_CACHE: "true",
    NX_SKIP_REMOTE_CACHE: "true",
    GOFLAGS: `${env.GOFLAGS ?? storedGoFlags(env) ?? ""} -count=1`.trim(),
  };
}

/**
 * Cargo rebuilds a file only if it is newer than the last build. Git gives each file that it writes the present
 * time, which is enough unless the file system counts in whole seconds, or in two.
 */
export async function outwaitLastBuild(copy: Copy): Promise<void> {
  const built = fs.statSync(cache(copy, "cargo"), { bigint: true, throwIfNoEntry: false });
  if (built && built.mtimeNs % 1_000_000_000n === 0n) await sleep(2000);
}
