// The one rule for reuse: a setup, an install or a command's result stands for another only if their keys are equal.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { Config } from "../config/schema.ts";
import { sha256 } from "../system/digest.ts";
import { limitsOf } from "./commands.ts";
import { filesToCopy } from "./copies/copied.ts";
import { inheritedEnv, userPath } from "./copies/environment.ts";
import { isAmongDependencies } from "./copies/made.ts";
import type { Workspace } from "./workspace.ts";

const LARGEST_READ = 1024 * 1024;

export interface ReuseKey {
  /** The files that it can depend on. */
  tree: unknown;
  command: unknown;
  /** The content of what `worktree.copy` names. */
  copied: string;
  setup: Config["worktree"];
  variables: Record<string, string>;
  /** Installing or upgrading a program changes its folder on the PATH. */
  tools: string[];
  policy: unknown;
  limits: unknown;
}

const digestOf = (content: string | Buffer): string => sha256(content, 32);

async function copiedContent({ repo, settings }: Workspace): Promise<string> {
  const rows = (await filesToCopy(repo, settings.config)).map((file) => {
    const full = path.join(repo.root, file);
    const stats = fs.statSync(full, { throwIfNoEntry: false });
    const isRead = stats?.isFile() && stats.size <= LARGEST_READ && !isAmongDependencies(file);
    return [file, isRead ? digestOf(fs.readFileSync(full)) : [stats?.size, stats?.mtimeMs]];
  });
  return digestOf(JSON.stringify(rows));
}

async function readMachine(workspace: Workspace): Promise<Pick<ReuseKey, "copied" | "tools">> {
  // A folder on the PATH may be missing, or closed to this user.
  const stamped = async (folder: string): Promise<string> =>
    `${folder} ${(await fs.promises.stat(folder).catch(() => undefined))?.mtimeMs ?? ""}`;
  const tools = await Promise.all(userPath(workspace).map(stamped));
  return { copied: await copiedContent(workspace), tools: [os.arch(), ...tools] };
}

export async function reuseKey(workspace: Workspace, what: Pick<ReuseKey, "tree" | "command">): Promise<string> {
  const { config, allowedHosts, withheld } = workspace.settings;
  const key: ReuseKey = {
    ...what,
    ...(await (workspace.known.machine ??= readMachine(workspace))),
    setup: config.worktree,
    variables: inheritedEnv(workspace),
    policy: [config.sandbox, config.sandboxPaths, config.network, allowedHosts, withheld],
    limits: limitsOf(config),
  };
  return digestOf(JSON.stringify(key));
}
