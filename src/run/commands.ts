import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Job, JobEnd, Watch } from "../ports/runner.ts";
import type { Sandbox } from "../ports/sandbox.ts";
import { UserError } from "../system/errors.ts";
import { isInside, listFolder, readStart } from "../system/files.ts";
import { oneLine } from "../system/text.ts";
import { milliseconds } from "../system/time.ts";
import type { Run } from "./context.ts";
import { Copy } from "./copies/copy.ts";
import { chooseSandbox } from "./sandbox/choose.ts";
import { confine } from "./sandbox/confine.ts";

export interface Command extends Pick<Job, "cwd" | "env" | "input" | "leavesServices"> {
  line: string;
  /** Reach the command as "$@", so that no shell reads them. */
  args?: string[];
  /** Default: a new folder, which is removed afterwards. */
  folder?: string;
  /** Setup and teardown need the user's logins and services. Any other command in a copy runs in the sandbox. */
  trusted?: boolean;
}

export interface Ran {
  end: JobEnd;
  /** The file with its output. It exists until `read` returns. */
  log: string;
}

export function limitsOf({ state }: Run): Pick<Watch, "timeLimit" | "idleLimit"> {
  return {
    timeLimit: milliseconds(state.config.limits.stepTime),
    idleLimit: milliseconds(state.config.limits.idleTime),
  };
}

export const succeeded = ({ end }: Ran): boolean => end.kind === "exited" && end.code === 0;

export function describeEnd({ state }: Run, end: JobEnd): string {
  switch (end.kind) {
    case "exited":
      return `exited with ${end.code}`;
    case "timeout":
      return `timed out after ${state.config.limits.stepTime} (limits.stepTime)`;
    case "idle":
      return `timed out after ${state.config.limits.idleTime} of silence (limits.idleTime)`;
    case "answered":
    case "lost":
      return "was killed";
  }
}

async function inSandbox(run: Run, sandbox: Sandbox, job: Job): Promise<Job> {
  const [name = ""] = path.relative(run.home, job.cwd).split(path.sep);
  return { ...job, ...(await confine(run, sandbox, new Copy(run.repo, path.join(run.home, name)), job)) };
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

/** Runs one of the project's shell commands within the run's time limits. An abort ends it. */
export async function runCommand<T>(
  run: Run,
  { line, args = [], folder: given, trusted, ...rest }: Command,
  signal: AbortSignal,
  read: (ran: Ran) => T | Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const folder = given ?? path.join(run.files.commands, randomUUID());
  try {
    const job = { ...rest, folder, argv: ["/bin/sh", "-c", line, "sh", ...args], oneLog: true };
    const sandbox = trusted || !isInside(run.home, job.cwd) ? undefined : await chooseSandbox(run, run.state.config);
    run.runner.start(sandbox ? await inSandbox(run, sandbox, job) : job);
    const end = await run.runner.follow(folder, { ...limitsOf(run), signal });
    const ran = { end, log: path.join(folder, "stdout") };
    if (sandbox) checkStarted(sandbox, ran);
    return await read(ran);
  } catch (error) {
    await run.runner.stop(folder);
    throw error;
  } finally {
    if (given === undefined) fs.rmSync(folder, { recursive: true, force: true });
    else run.secrets.maskLogs(folder);
  }
}

/** Unlike a turn, a command is cheap to repeat, so what an earlier supervisor left running is ended. */
export async function endLeftoverCommands({ runner, files }: Pick<Run, "runner" | "files">): Promise<void> {
  for (const name of listFolder(files.commands)) {
    await runner.stop(path.join(files.commands, name));
    fs.rmSync(path.join(files.commands, name), { recursive: true, force: true });
  }
}
