// From a finished command to what it shows.
import fs from "node:fs";
import path from "node:path";
import pMap from "p-map";
import type { CommandResult } from "../../engine/verdict.ts";
import { readStart, sizeOf } from "../../system/files.ts";
import { decode, oneLine } from "../../system/text.ts";
import { anyPattern } from "../../toolchains/all.ts";
import { runnersIn } from "../../toolchains/results/asking.ts";
import { readDiagnostics } from "../../toolchains/results/diagnostics.ts";
import { failureExcerpt, passingExcerpt } from "../../toolchains/results/log-excerpt.ts";
import { mismatchIn } from "../../toolchains/results/mismatch.ts";
import { type Reading, readOutput } from "../../toolchains/results/read.ts";
import { linesOf } from "../../toolchains/results/scan.ts";
import type { TestResult } from "../../toolchains/results/tally.ts";
import { succeeded } from "../../workspace/commands.ts";
import type { Call, Finished, Variant } from "../../workspace/trees.ts";

/** One thing that is wrong, in a form that can be found again in another run. */
export interface Failure {
  /** `load`: a test file that cannot be loaded. `figure`: a number, such as coverage, that misses its limit. */
  kind: "test" | "load" | "diagnostic" | "figure";
  /** A test's id. Empty for the other kinds, and where the runner counts a test and does not name it. */
  name: string;
  title?: string;
  /** From the repository's root. */
  file?: string;
  line?: number;
  message: string;
}

export interface Observation extends CommandResult {
  /** How it ended, in words. */
  ending: string;
  /** It exited with 0. A test runner's report may still say that it failed. */
  succeeded: boolean;
  failed: boolean;
  /** The tests that the runner named. */
  list: TestResult[];
  failures: Failure[];
  /** Why it failed, if the machine is at fault and not the code: a service is down, or the sandbox refused something. */
  machineError?: string;
  serverFailure?: Finished["serverFailure"];
  /** It printed nothing of its own. */
  isSilent: boolean;
  lastLine: string;
  /** For each text that the experiment expected: what the run shows of it. */
  proofs: CommandResult[];
  /** On the untouched base: the files that it wrote and that git does not ignore. A folder's path ends in `/`. */
  wrote: string[];
  /** Those of the files that the experiment looked for which exist afterwards. */
  found: string[];
  /** What it printed, less what names its copy, if the experiment asked for that. */
  printed?: string;
  /** The report that the experiment asked for, if the command wrote it. */
  report?: { text: string; root: string } | "too large";
}

const MISSED_FIGURE = anyPattern("missedFigure");
const OF_THE_MACHINE =
  /\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN|NETUNREACH|HOSTUNREACH|ADDRINUSE|NOSPC|ROFS|ACCES|NOMEM)\b|[cC]onnection refused|Temporary failure in name resolution|Name or service not known|no such host|Could not resolve host|[nN]etwork is unreachable|[aA]ddress already in use|[nN]o space left on device|[rR]ead-only file system|Permission denied|Cannot connect to the Docker daemon/;
/** A test may be named after the error that it is about. */
const NAMES_A_TEST = /^\s*(?:[✓✔√▶]|ok |# Subtest|=== RUN|--- PASS|\(pass\))|\bPASSED\b| \.\.\. ok$/;
const MOST_PRINTED = 256 * 1024;
const LARGEST_REPORT = 256 * 1024 * 1024;

/** A path in a judge's copy means nothing to a reader of the PR, and would invite an agent to edit it there. */
const relativeTo = (root: string, text: string): string =>
  text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "");

const fileOf = ({ root, cwd }: Finished, name: string): string =>
  path.relative(root, path.resolve(cwd, name.replace("file://", "")));

/** Several criteria may share a command. Each is told its own test's failure, or none if that cannot be told apart. */
function ownFailure({ list, why }: Reading, output: string, expect = ""): Pick<CommandResult, "why" | "failure"> {
  const failed = list.filter(({ outcome }) => outcome === "failed");
  const own =
    failed.find(({ title }) => title === expect) ?? failed.find(({ name }) => name.includes(expect)) ?? failed[0];
  const test = own && oneLine(own.name, 200);
  if (!own || own === failed[0])
    return { why, failure: { test, ...(failed.length > 1 ? own?.values : mismatchIn(output)) } };
  return { why: oneLine(own.failure || `${own.name} fails`, 200), failure: { test, ...own.values } };
}

/** `result` is the part that is recorded. There is no `reading` of a command that ran out of time. */
async function read(finished: Finished, expect?: string): Promise<{ result: CommandResult; reading?: Reading }> {
  const { end, ending, log, cwd, root, line: command, refused, serverFailure } = finished;
  const excerpt = (from: (log: string) => string): string => relativeTo(root, from(log));
  if (end.kind !== "exited" && end.kind !== "decided")
    return { result: { kind: "timeout", why: ending, refused, output: excerpt(failureExcerpt) } };

  // Like a missing program, it is no evidence of anything that the command tests.
  if (serverFailure !== undefined)
    return { result: { kind: "missing-command", why: oneLine(serverFailure, 300), output: excerpt(failureExcerpt) } };

  const code = end.kind === "exited" ? end.code : 1;
  const whole = await readOutput({ log, reports: await finished.reports(), code, expect, command, cwd });
  const list = whole.list.map((test) => ({
    ...test,
    name: relativeTo(root, test.name),
    title: relativeTo(root, test.title),
    file: test.file && fileOf(finished, test.file),
    failure: test.failure && relativeTo(root, test.failure),
  }));
  const reading = { ...whole, list, why: relativeTo(root, whole.why) };
  const { kind, tests, expectedPassed } = reading;
  const output = excerpt(kind === "passed" ? passingExcerpt : failureExcerpt);
  const { why, failure } = kind === "failed" ? ownFailure(reading, output, expect) : { why: reading.why };
  return {
    result: {
      kind,
      why: why + (end.kind === "decided" ? "; it then hung" : ""),
      tests,
      expectedPassed,
      ms: finished.ms,
      failure,
      output,
      refused: kind === "passed" ? undefined : refused,
    },
    reading,
  };
}

function signsIn({ log, root }: Finished): { figures: Failure[]; machineError?: string; lastLine: string } {
  const signs: ReturnType<typeof signsIn> = { figures: [], lastLine: "" };
  for (const whole of linesOf(log)) {
    const line = relativeTo(root, whole.slice(0, 1000)).trimEnd();
    if (line !== "") signs.lastLine = line.trim();
    if (MISSED_FIGURE.test(line) && signs.figures.length < 100)
      signs.figures.push({ kind: "figure", name: "", message: line.trim() });
    else if (OF_THE_MACHINE.test(line) && !NAMES_A_TEST.test(line)) signs.machineError ??= oneLine(line, 300);
  }
  return signs;
}

function failedTests(list: readonly TestResult[], counted = 0): Failure[] {
  const failed = list.filter(({ outcome }) => outcome === "failed");
  // A group fails with any test in it.
  const groups = new Set(
    failed.flatMap(({ name }) => [...name.matchAll(/ [>›] |\//g)].map(({ index }) => name.slice(0, index))),
  );
  const named = failed
    .filter(({ name }) => !groups.has(name))
    .map(({ name, title, file, line, failure = "", values }): Failure => {
      const message = values ? `${failure}; expected ${values.expected}, got ${values.got}` : failure;
      return { kind: "test", name, title, file, line, message };
    });
  const unnamed: Failure = { kind: "test", name: "", message: "a test that the runner does not name" };
  return [...named, ...Array.from({ length: Math.min(1000, Math.max(0, counted - failed.length)) }, () => unnamed)];
}

function failuresIn(finished: Finished, reading: Reading): Failure[] {
  const { log, root, cwd, line } = finished;
  const tests = failedTests(reading.list, reading.tests?.failed);
  const files = new Map(
    reading.unloadedFiles.map(({ file, cause }) => [fileOf(finished, file), relativeTo(root, cause)]),
  );
  const unloaded = [...files].map(([file, message]): Failure => ({ kind: "load", name: "", file, message }));
  // A linter says "could not compile" too.
  const isOfTests = tests.length + unloaded.length > 0 || runnersIn(line).length > 0;
  if (reading.unloaded > reading.unloadedFiles.length && isOfTests)
    unloaded.push({ kind: "load", name: "", message: reading.why });
  // Beside a failing test, the places that the log names are those of its stack trace.
  if (tests.length + unloaded.length > 0) return [...tests, ...unloaded];

  const all = readDiagnostics(log, root, cwd);
  const errors = all.filter(({ isWarning }) => !isWarning);
  return (errors.length > 0 ? errors : all).map((each) => ({
    kind: "diagnostic",
    name: "",
    file: each.file,
    line: each.line,
    message: each.message,
  }));
}

function reportOf({ root, wrote }: Finished, name: string): Observation["report"] {
  const file = path.resolve(root, name);
  if (!wrote(file)) return undefined;
  return sizeOf(file) > LARGEST_REPORT ? "too large" : { text: decode(fs.readFileSync(file)), root };
}

function printedBy({ log, root, scratch, port }: Finished): string {
  const text = relativeTo(root, readStart(log, MOST_PRINTED)).replaceAll(root, ".").replaceAll(scratch, "$TMPDIR");
  return port === undefined ? text : text.replace(new RegExp(`(?<=:|port )${port}\\b`, "gi"), "$$PORT");
}

export async function observationOf(finished: Finished, experiment: Experiment): Promise<Observation> {
  const { root } = finished;
  const { variant, expected = [], looksFor = [], report } = experiment;
  const { result, reading } = await read(finished);
  const exitedWell = succeeded(finished);
  const failed = !exitedWell || result.kind === "failed" || result.kind === "no-tests";
  const { figures = [], machineError, lastLine = "" } = failed ? signsIn(finished) : {};
  const failures = failed && reading ? failuresIn(finished, reading) : [];
  const forProof = async (expect?: string): Promise<CommandResult> => ({
    ...(expect === undefined ? result : (await read(finished, expect)).result),
    evidence: finished.evidence(),
  });
  const isThere = (file: string): boolean =>
    fs.lstatSync(path.join(root, file), { throwIfNoEntry: false })?.isDirectory() === false;
  return {
    ...result,
    ending: exitedWell && failed ? `did not really pass: ${result.why}` : finished.ending,
    serverFailure: finished.serverFailure,
    succeeded: exitedWell,
    failed,
    list: reading?.list ?? [],
    // A table of coverage names files and lines too.
    failures: [...failures.filter(({ kind }) => kind !== "diagnostic" || figures.length === 0), ...figures],
    machineError: result.refused?.reason ?? (machineError && `the machine is at fault: ${machineError}`),
    isSilent: reading?.isSilent ?? false,
    lastLine,
    proofs: await pMap(expected, forProof, { concurrency: 1 }),
    wrote: isUntouchedBase(variant) ? await finished.changes() : [],
    found: looksFor.filter(isThere),
    printed: experiment.keepsOutput && printedBy(finished),
    report: report === undefined ? undefined : reportOf(finished, report),
  };
}

export const isUntouchedBase = ({ place, tree, likeCheckout }: Variant): boolean =>
  place === "base" && tree === undefined && likeCheckout === undefined;

export interface Experiment {
  variant: Variant;
  call: Call;
  /** For a proof: what each of the criteria that name this command expects in its output. */
  expected?: readonly (string | undefined)[];
  /** Files, from the repository's root, that setup or the command may write. */
  looksFor?: readonly string[];
  keepsOutput?: true;
  /** One whose text is wanted. */
  report?: string;
  /** Tells a repeat that is meant from one that is not. Default: 1. */
  attempt?: number;
}
