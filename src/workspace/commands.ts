import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { type Config, hasServers } from "../config/schema.ts";
import type { CommandResult } from "../engine/verdict.ts";
import type { Job, JobEnd, Watch } from "../ports/runner.ts";
import type { Sandbox } from "../ports/sandbox.ts";
import { UserError } from "../system/errors.ts";
import { isInside, listFolder, readEnd, readStart } from "../system/files.ts";
import { oneLine } from "../system/text.ts";
import { milliseconds } from "../system/time.ts";
import { chooseSandbox } from "./sandbox/choose.ts";
import { confine, release } from "./sandbox/confine.ts";
import type { Policy } from "./sandbox/policy.ts";
import { noteRefusals, refusalBehind } from "./sandbox/refusal.ts";
import { withNothingGiven, withNothingOpened } from "./sandbox/seal.ts";
import { hasOwnLoopback, serverFailureIn, whenPortsAreFree, withServers } from "./servers/beside.ts";
import type { Workspace } from "./workspace.ts";

/** For the user's own commands, which need their logins and services. */
export const UNCONFINED = null;

const MOST_OUTPUT = 256 * 1024;

export interface Command extends Pick<Job, "cwd" | "env" | "input" | "leavesServices"> {
  line: string;
  policy: Policy | typeof UNCONFINED;
  /** Reach the command as "$@", so that no shell reads them. */
  args?: string[];
  /** Default: a new folder, which is removed afterwards. */
  folder?: string;
  /** In milliseconds, where that is less than `limits.stepTime`. */
  timeLimit?: number;
  /** Whether its output so far is all that is needed, so that it may be ended when it falls silent. */
  isDecided?: (log: string) => Promise<boolean>;
  /** What people are told of it. Default: its line. */
  shown?: string;
}

export interface Ran {
  end: JobEnd;
  /** How it ended, in words, such as "exited with 1". */
  ending: string;
  /** What the sandbox refused it, and how a person can allow that. */
  refused?: CommandResult["refused"];
  /** Which of `worktree.servers` died or never answered, with the end of its log. */
  serverFailure?: string;
  /** The file with its output. It exists until `read` returns. */
  log: string;
}

export function limitsOf({ limits }: Config): Pick<Watch, "timeLimit" | "idleLimit"> {
  return { timeLimit: milliseconds(limits.stepTime), idleLimit: milliseconds(limits.idleTime) };
}

export const succeeded = ({ end }: Pick<Ran, "end">): boolean => end.kind === "exited" && end.code === 0;

export function describeEnd({ limits }: Config, end: JobEnd): string {
  switch (end.kind) {
    case "exited":
      return `exited with ${end.code}`;
    case "timeout":
      return `timed out after ${limits.stepTime} (limits.stepTime)`;
    case "idle":
      return `timed out after ${limits.idleTime} of silence (limits.idleTime)`;
    case "flood":
      return `was ended after ${MOST_OUTPUT} MB of output`;
    case "decided":
      return "failed, and then hung";
    case "answered":
    case "lost":
      return "was killed";
  }
}

interface Started {
  /** The one that confines it, if any. */
  sandbox?: Sandbox;
  /** Ends what this process serves to it. */
  close?: () => void;
}

/** Starts every process of a workspace, a turn or a command. */
export async function startJob(
  given: Workspace,
  job: Job,
  policy: Command["policy"],
  signal: AbortSignal,
): Promise<Started> {
  const sandbox = policy ? await chooseSandbox(given, given.settings.config) : undefined;
  const workspace = policy?.sealed && sandbox ? withNothingOpened(given) : given;
  const { config } = workspace.settings;
  if (!policy?.servers || !hasServers(config)) return startConfined(workspace, job, policy, sandbox);
  const beside = withServers(workspace, sandbox, job, policy.servers === "required");
  const start = (): Promise<Started> => startConfined(workspace, beside, policy, sandbox);
  return hasOwnLoopback(config, sandbox) ? start() : whenPortsAreFree(workspace, job.folder, signal, start);
}

async function startConfined(
  workspace: Workspace,
  job: Job,
  policy: Command["policy"],
  sandbox: Sandbox | undefined,
): Promise<Started> {
  const confined: Awaited<ReturnType<typeof confine>> =
    policy && sandbox
      ? await confine(workspace, sandbox, policy, job)
      : { job: policy?.sealed ? withNothingGiven(workspace, policy.copy, job) : job };
  const close = confined.proxy && (await (await import("./network/proxy.ts")).serveProxy(confined.proxy));
  try {
    workspace.runner.start(confined.job);
  } catch (error) {
    close?.();
    throw error;
  }
  return { sandbox, close };
}

/** A command that never started has not failed: on the base, that would pass for evidence. */
function checkStarted(sandbox: Sandbox, ran: Ran): void {
  const output = succeeded(ran) ? "" : readStart(ran.log, 600);
  if (!output.startsWith(sandbox.complaint)) return;
  throw new UserError(`${sandbox.name} could not start a command`, {
    why: oneLine(output),
    fix: "if it names a path under sandboxPaths, correct that; gantry doctor tries the sandbox",
  });
}

export const newJobFolder = ({ commands }: Workspace): string => path.join(commands, randomUUID());

/** Runs one of the project's shell commands within the time limits. An abort ends it. */
export async function runCommand<T>(
  workspace: Workspace,
  { line, args = [], folder: given, policy, timeLimit = Infinity, shown = line, isDecided, ...rest }: Command,
  signal: AbortSignal,
  read: (ran: Ran) => T | Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const folder = given ?? newJobFolder(workspace);
  const done = workspace.working?.(shown);
  let started: Started = {};
  try {
    const job = { ...rest, folder, argv: ["/bin/sh", "-c", line, "sh", ...args], oneLog: true, endsWithParent: true };
    const { config } = workspace.settings;
    started = await startJob(workspace, job, policy, signal);
    const limits = limitsOf(config);
    const log = path.join(folder, "stdout");
    const end = await workspace.runner.follow(folder, {
      ...limits,
      timeLimit: Math.min(limits.timeLimit, timeLimit),
      signal,
      isDecided: isDecided && (() => isDecided(log)),
    });
    const ran: Ran = { end, ending: describeEnd(config, end), log };
    if (started.sandbox) checkStarted(started.sandbox, ran);
    if (policy?.servers && hasServers(config)) ran.serverFailure = serverFailureIn(end, log);
    // No setting opens anything to a sealed command, so there is no advice to give.
    if (started.sandbox && !policy?.sealed) {
      noteRefusals(workspace, folder);
      if (!succeeded(ran)) ran.refused = refusalBehind(workspace, folder, readEnd(ran.log, MOST_OUTPUT), true);
    }
    return await read(ran);
  } catch (error) {
    await workspace.runner.stop(folder);
    throw error;
  } finally {
    done?.();
    started.close?.();
    release(folder);
    if (given === undefined) fs.rmSync(folder, { recursive: true, force: true });
    else if (!isInside(workspace.commands, folder)) workspace.secrets.maskLogs(folder);
  }
}

/** Unlike a turn, a command is cheap to repeat, so what an earlier supervisor left running is ended. */
export async function endLeftoverCommands({ runner, commands }: Workspace): Promise<void> {
  for (const name of listFolder(commands)) {
    await runner.stop(path.join(commands, name));
    release(path.join(commands, name));
    fs.rmSync(path.join(commands, name), { recursive: true, force: true });
  }
}
