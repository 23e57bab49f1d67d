import { type ChildProcess, spawn } from "node:child_process";
import fs from "node:fs";
import { gantryFolder, type Repo } from "../git/repo.ts";
import type { Env } from "../system/env.ts";
import { unlock } from "../system/lock.ts";
import { findProcess } from "../system/processes.ts";
import type { RunFiles } from "./layout.ts";

export interface Launcher {
  self: readonly [string, ...string[]];
  env: Env;
}

/** Starts a gantry command that outlives this terminal. */
export function startDetached({ self, env }: Launcher, repo: Repo, words: readonly string[]): ChildProcess {
  const log = fs.openSync(gantryFolder(repo, "supervisor.log"), "a");
  const [program, ...args] = self;
  const child = spawn(program, [...args, ...words], { cwd: repo.root, env, detached: true, stdio: ["pipe", log, log] });
  fs.closeSync(log);
  child.on("error", () => undefined).unref();
  child.stdin?.on("error", () => undefined);
  return child;
}

/** Starts a supervisor, and passes it the runs that this process owns. */
export function handOver(launcher: Launcher, repo: Repo, runs: readonly RunFiles[]): void {
  const child = startDetached(launcher, repo, ["supervise", "--", ...runs.map(({ name }) => name)]);
  const heir = child.pid === undefined ? undefined : findProcess(child.pid);
  for (const files of runs) unlock(files.owner, heir);
  // The end of its input tells the supervisor that the locks are its own.
  child.stdin?.end();
  if (!heir) throw new Error("the supervisor could not be started");
}
