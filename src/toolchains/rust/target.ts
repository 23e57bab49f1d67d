import fs from "node:fs";
import path from "node:path";
import type { Env } from "../../system/env.ts";

function foldersAbove(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [] : [parent, ...foldersAbove(parent)];
}

/** Whether Cargo is told to use a target directory outside the copy. One inside stays, as scripts may name it. */
export function sharesTarget(root: string, cwd: string, env: Env): boolean {
  const says = (folder: string, pattern: RegExp): boolean =>
    ["config.toml", "config"].some((name) => {
      const file = path.join(folder, name);
      return fs.existsSync(file) && pattern.test(fs.readFileSync(file, "utf8"));
    });
  const outside = [
    env.CARGO_HOME ?? path.join(env.HOME ?? "/", ".cargo"),
    ...foldersAbove(root).map((folder) => path.join(folder, ".cargo")),
  ];
  return (
    (env.CARGO_TARGET_DIR ?? env.CARGO_BUILD_TARGET_DIR) !== undefined ||
    outside.some((folder) => says(folder, /target-dir/)) ||
    [root, cwd].some((folder) => says(path.join(folder, ".cargo"), /target-dir\s*=\s*["'](\/|\.\.)/))
  );
}
