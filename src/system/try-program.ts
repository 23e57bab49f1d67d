import { execFile } from "node:child_process";
import type { Env } from "./env.ts";
import { oneLine } from "./text.ts";

const PATIENCE = 60_000;

/** Runs a short command, for which failing is an answer. `output` is one line: its result, or else its complaint. */
export function tryProgram(
  [program = "", ...args]: readonly string[],
  env: Env,
): Promise<{ ok: boolean; output: string }> {
  return new Promise((resolve) => {
    const options = { env, timeout: PATIENCE, killSignal: "SIGKILL" } as const;
    execFile(program, args, options, (error, stdout, stderr) => {
      resolve({ ok: !error, output: oneLine(error ? stderr || error.message : stdout || stderr, 300) });
    }).stdin?.end();
  });
}
