import type { CommandResult } from "../../engine/verdict.ts";
import { oneLine } from "../../system/text.ts";
import { anyPattern } from "../../toolchains/all.ts";
import { type Diagnostic, readDiagnostics } from "../../toolchains/results/diagnostics.ts";
import type { Reading } from "../../toolchains/results/read.ts";
import { linesOf } from "../../toolchains/results/scan.ts";
import { succeeded } from "../../workspace/commands.ts";
import type { Finished } from "../../workspace/trees.ts";
import { observe, relativeTo } from "../observe.ts";

// One run of a configured command, and all that can be read from it.

const OTHER_FAILURE = anyPattern("otherFailure");
const TRUNCATED = anyPattern("truncated");
const OF_THE_MACHINE =
  /\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH|ADDRINUSE|NOSPC|ROFS|ACCES|NOMEM)\b|[cC]onnection refused|Temporary failure in name resolution|Name or service not known|no such host|Could not resolve host|[nN]etwork is unreachable|[aA]ddress already in use|[nN]o space left on device|[rR]ead-only file system|Permission denied|Cannot connect to the Docker daemon/;
/** A test may be named after the error that it is about. */
const NAMES_A_TEST = /^\s*(?:[✓✔√▶]|ok |# Subtest|=== RUN|--- PASS|\(pass\))|\bPASSED\b| \.\.\. ok$/;

export interface Attempt extends CommandResult {
  /** How it ended, in words. */
  ending: string;
  /** It exited with 0. A test runner's report may still say that it failed. */
  succeeded: boolean;
  failed: boolean;
  reading?: Reading;
  diagnostics: Diagnostic[];
  /** Failures that name no test and no line, such as too little coverage. */
  others: string[];
  /** The line by which a tool says that it has not reported everything. */
  truncated?: string;
  /** The line that blames the machine and not the code, such as a service that is down. */
  machineError?: string;
}

function signsIn({ log, root }: Finished): Pick<Attempt, "others" | "truncated" | "machineError"> {
  const signs: ReturnType<typeof signsIn> = { others: [] };
  for (const whole of linesOf(log)) {
    const line = relativeTo(root, whole.slice(0, 1000)).trimEnd();
    if (OTHER_FAILURE.test(line) && signs.others.length < 100) signs.others.push(line.trim());
    else if (TRUNCATED.test(line)) signs.truncated ??= line;
    else if (OF_THE_MACHINE.test(line) && !NAMES_A_TEST.test(line)) signs.machineError ??= oneLine(line, 300);
  }
  return signs;
}

/** `inFull`: also read one that passes, since it was told to go on past failures. */
export async function readAttempt(finished: Finished, inFull = false): Promise<Attempt> {
  const { result, reading } = await observe(finished);
  const { log, root, cwd } = finished;
  const exitedWell = succeeded(finished);
  const failed = !exitedWell || result.kind === "failed" || result.kind === "no-tests";
  const list = reading?.list.map(({ name, outcome }) => ({ name: relativeTo(root, name), outcome })) ?? [];
  return {
    ...result,
    ...{ reading: reading && { ...reading, list }, failed, succeeded: exitedWell },
    ending: exitedWell && failed ? `did not really pass: ${result.why}` : finished.ending,
    ...(failed || inFull
      ? { diagnostics: readDiagnostics(log, root, cwd), ...signsIn(finished) }
      : { diagnostics: [], others: [] }),
  };
}
