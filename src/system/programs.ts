// Short processes of gantry's own. A project's commands and agents are jobs of the runner, which outlive it.
import { execa } from "execa";
import type { Env } from "./env.ts";
import { oneLine } from "./text.ts";

interface Options {
  /** All of its variables. Default: gantry's own. */
  env?: Env;
  cwd?: string;
  /** In milliseconds. 0 is no limit. Default: a minute. */
  timeout?: number;
  signal?: AbortSignal;
}

export interface Ended {
  ok: boolean;
  /** Undefined if it did not start, or was killed. */
  code: number | undefined;
  isMissing: boolean;
  stdout: string;
  /** Its own, or else why it failed. */
  stderr: string;
}

/** Failing is an answer, so this never throws. */
export async function runProgram([program = "", ...args]: readonly string[], options: Options = {}): Promise<Ended> {
  const { env, cwd, timeout = 60_000, signal } = options;
  const result = await execa(program, args, {
    env,
    extendEnv: env === undefined,
    cwd,
    timeout,
    cancelSignal: signal,
    stdin: "ignore",
    reject: false,
    cleanup: false,
    stripFinalNewline: false,
    maxBuffer: 1024 ** 3,
  });
  return {
    ok: !result.failed,
    code: result.exitCode,
    isMissing: result.code === "ENOENT",
    stdout: result.stdout,
    stderr: result.stderr || (result.originalMessage ?? result.shortMessage ?? ""),
  };
}

/** `output` is one line: its result, or else its complaint. */
export async function tryProgram(argv: readonly string[], env: Env): Promise<{ ok: boolean; output: string }> {
  const { ok, stdout, stderr } = await runProgram(argv, { env });
  return { ok, output: oneLine(ok ? stdout || stderr : stderr, 300) };
}
