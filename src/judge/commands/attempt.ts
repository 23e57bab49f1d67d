import type { CommandResult } from "../../engine/verdict.ts";
import { type Diagnostic, readDiagnostics } from "../../toolchains/results/diagnostics.ts";
import type { Reading } from "../../toolchains/results/read.ts";
import { succeeded } from "../../workspace/commands.ts";
import type { Finished } from "../../workspace/trees.ts";
import { observe } from "../observe.ts";

// One run of a configured command, and all that can be read from it.

export interface Attempt extends CommandResult {
  /** How it ended, in words. */
  ending: string;
  /** It exited with 0. A test runner's report may still say that it failed. */
  succeeded: boolean;
  failed: boolean;
  reading?: Reading;
  diagnostics: Diagnostic[];
}

export async function readAttempt(finished: Finished): Promise<Attempt> {
  const { result, reading } = await observe(finished);
  const exitedWell = succeeded(finished);
  const failed = !exitedWell || result.kind === "failed" || result.kind === "no-tests";
  return {
    ...result,
    ...{ reading, failed, succeeded: exitedWell },
    ending: exitedWell && failed ? `did not really pass: ${result.why}` : finished.ending,
    diagnostics: failed ? readDiagnostics(finished.log, finished.root, finished.cwd) : [],
  };
}
