// `worktree.servers`: each job of a copy gets servers of its own, whose files are a part of that copy.
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Config } from "../../config/schema.ts";
import { gantryFolder } from "../../git/repo.ts";
import type { Job, JobEnd } from "../../ports/runner.ts";
import type { Sandbox } from "../../ports/sandbox.ts";
import { UserError } from "../../system/errors.ts";
import { readEnd, readIfThere, writeWhole } from "../../system/files.ts";
import { unlock, waitForLock } from "../../system/lock.ts";
import { printable } from "../../system/text.ts";
import { chosenHosts } from "../network/allowed.ts";
import type { Workspace } from "../workspace.ts";
import { SERVER_EXIT, type ServersPlan } from "./plan.ts";

export const hasOwnLoopback = ({ network }: Config, sandbox: Sandbox | undefined): boolean =>
  sandbox?.hasNamespaces === true && network !== "open";

export function withServers(workspace: Workspace, sandbox: Sandbox | undefined, job: Job, areRequired: boolean): Job {
  const { config } = workspace.settings;
  const plan: ServersPlan = {
    servers: Object.entries(config.worktree.servers ?? {}).map(([name, server]) => ({ name, ...server })),
    areRequired,
    mayMeetOthers:
      !hasOwnLoopback(config, sandbox) || chosenHosts(workspace).length > 0 || config.worktree.services !== undefined,
  };
  const { node, folder } = workspace.ports.programs;
  return { ...job, argv: [node, path.join(folder, "with-servers.js"), JSON.stringify(plan), ...job.argv] };
}

/**
 * On a shared loopback all copies want the same ports, so `start` waits until no other job of the repository has them.
 * The job is on file, since a turn may outlive the process that started it.
 */
export async function whenPortsAreFree<T>(
  { repo, runner }: Workspace,
  folder: string,
  signal: AbortSignal,
  start: () => Promise<T>,
): Promise<T> {
  const lock = gantryFolder(repo, "servers", "lock");
  const user = gantryFolder(repo, "servers", "job");
  await waitForLock(lock, 50, signal);
  try {
    const last = readIfThere(user);
    while (last !== undefined && runner.isRunning(last)) await sleep(50, undefined, { signal });
    writeWhole(user, folder);
    return await start();
  } finally {
    unlock(lock);
  }
}

/** What went wrong with a command's servers, if anything. Throws if somebody else's is in the place of one. */
export function serverFailureIn(end: JobEnd, log: string): string | undefined {
  const code = end.kind === "exited" ? end.code : undefined;
  if (code !== SERVER_EXIT.failed && code !== SERVER_EXIT.taken) return undefined;
  const output = printable(readEnd(log, 4000));
  const report = output.slice(Math.max(0, output.lastIndexOf("\nworktree.servers."))).trim();
  if (code === SERVER_EXIT.failed) return report;
  throw new UserError("another server is in the place of one of this copy's", {
    why: report,
    fix: "stop that server, or give the copy's another port. Its `ready` must fail until it has started",
  });
}
