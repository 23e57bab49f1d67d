import { oneLine, plural } from "../../system/text.ts";
import { anyPattern } from "../all.ts";
import { loadShell } from "../syntax/shell.ts";
import { runnersIn } from "./asking.ts";
import { attributeFailures } from "./attribute.ts";
import type { TestRun } from "./runner.ts";
import { scan, type Scan } from "./scan.ts";
import { type Counts, expectedOutcome, type Outcome, sum, type Tally, type TestResult } from "./tally.ts";

export interface Reading {
  kind: "passed" | "failed" | "load-error" | "skipped" | "no-tests" | "not-shown" | "missing-command";
  why: string;
  /** Absent where no test runner reported, so that only the exit code speaks. */
  tests?: Counts;
  /** The tests that were named, from a report or else from the log. */
  list: TestResult[];
  /** The files that could not be loaded. */
  unloaded: number;
  /** Those of them that the runner named. */
  unloadedFiles: { file: string; cause: string }[];
  /** It printed nothing of its own. */
  isSilent: boolean;
  /** The run failed, but the runner lists the expected test as passed: something else went wrong. */
  expectedPassed?: true;
}

type Verdict = [kind: Reading["kind"], why: string];

interface Facts extends Scan {
  run: TestRun;
  tallies: Tally[];
  /** Missing where no test runner reported. */
  totals: Counts | undefined;
  expected: Outcome | undefined;
}

const MISSING_MODULE = anyPattern("missingModule");
/** A command that sends the runner's report elsewhere, or asks for something other than a run. */
const HIDES_REPORT = /\|(?!\|)(?<!\|\|)|>(?!&)|\$\(| --(?:reporters?|json|help|version|list\w*|co|collect-only)\b| -R /;

const size = (counts: Counts | undefined): number => (counts ? counts.passed + counts.failed : 0);
const firstOf = (...texts: (string | undefined)[]): string | undefined => texts.find(Boolean);

/** What one run of a proof command shows. */
export async function readOutput(given: TestRun): Promise<Reading> {
  // The log is read line by line, so text of several lines is looked for by its longest.
  const lines = (given.expect ?? "").split("\n").map((line) => line.trim());
  const run = { ...given, expect: firstOf(...lines.sort((a, b) => b.length - a.length)) };
  await loadShell();
  const scanned = await scan(run);
  const { runners, reports } = scanned;
  const tallies = reports.totals ? [...runners, reports] : runners;
  // A report repeats what the log has counted, and knows less: to it, an unexpected pass is a pass.
  const logged = runners.flatMap(({ totals }) => totals ?? []);
  const totals = logged.length > 0 ? sum(logged) : reports.totals;
  const facts: Facts = { ...scanned, run, tallies, totals, expected: expectedOutcome(tallies) };

  const [kind, why] = notStarted(facts) ?? broken(facts) ?? notRun(facts) ?? shown(facts);
  const list =
    reports.totals && size(reports.totals) >= size(totals) ? reports.tests : runners.flatMap(({ tests }) => tests);
  attributeFailures(list, runners, run);
  return {
    kind,
    why: oneLine(why, 200),
    list,
    unloaded: Math.max(
      reports.unloaded,
      runners.reduce((count, each) => count + each.unloaded, 0),
    ),
    unloadedFiles: runners.flatMap(({ unloadedFiles, loadError }) =>
      unloadedFiles.map(({ file, at }) => ({
        file,
        cause: loadError.all.find((each) => each.at >= at)?.excerpt.text ?? "",
      })),
    ),
    isSilent: scanned.plain.others === 0 && !scanned.plain.shown,
    ...(totals && tallies.every(({ countsTests }) => countsTests) && { tests: totals }),
    ...(kind !== "passed" && facts.expected === "passed" && (totals?.passed ?? 0) > 0 && { expectedPassed: true }),
  };
}

function notStarted({ run, plain, totals }: Facts): Verdict | undefined {
  const ranTests = totals !== undefined && totals.passed + totals.failed > 0;
  if (run.code === 126 || run.code === 127) {
    return ["missing-command", firstOf(plain.missing, plain.last) ?? `exit code ${run.code}`];
  }
  // A pipe hides the exit code of a missing program. A proof may also be about that very message.
  if (plain.missing && !ranTests && (run.code !== 0 || !plain.shown)) return ["missing-command", plain.missing];
  return undefined;
}

function broken({ run, plain, tallies, totals, expected }: Facts): Verdict | undefined {
  const unloaded = tallies.filter(({ cannotLoad }) => cannotLoad);
  const failing = tallies.filter((tally) => (tally.totals?.failed ?? 0) > 0);
  // An ordinary command may be expected to print a compiler's error.
  const aboutThatError = run.code === 0 && totals === undefined && plain.shown;
  if (unloaded.length > 0 && expected !== "failed" && !aboutThatError) {
    const why = firstOf(...unloaded.map(({ loadError }) => loadError.text), plain.loadError.text, plain.exception.text);
    return ["load-error", why ?? "the test file could not be loaded"];
  }
  if (failing.length > 0) {
    const why = firstOf(...failing.map(({ failure }) => failure.text), plain.exception.text) ?? "a test failed";
    // An import inside a test is as weak a witness as one at the top of its file.
    if (MISSING_MODULE.test(why) && !/assert/i.test(why)) return ["load-error", why];
    return ["failed", run.code === 0 ? `exit code 0, but a test failed: ${why}` : why];
  }
  if (run.code === 0) return undefined;

  if ((totals?.passed ?? 0) === 0) {
    // Some runners go on to say that they found no test.
    if (plain.loadError.text && !totals?.skipped) return ["load-error", plain.loadError.text];
    const nothing = firstOf(...tallies.map(({ foundNothing }) => foundNothing));
    if (nothing ?? plain.last.startsWith("Could not find '")) return ["no-tests", nothing ?? plain.last];
    if (totals && totals.skipped > 0) return ["skipped", `${plural(totals.skipped, "test")} skipped, and none ran`];
    if (totals) return ["no-tests", "no test ran"];
    const diedAtOnce = tallies.length === 0 && runnersIn(plain.commands).length > 0;
    if (diedAtOnce && plain.exception.text) return ["load-error", plain.exception.text];
  }
  return ["failed", firstOf(plain.exception.text) ?? `exit code ${run.code}${plain.last && `: ${plain.last}`}`];
}

/** The command ended well, and yet the tests did not run. */
function notRun(facts: Facts): Verdict | undefined {
  const { run, plain, tallies, totals, expected } = facts;
  const nothing = firstOf(...tallies.map(({ foundNothing }) => foundNothing));
  if (expected === "skipped") return ["skipped", `"${run.expect ?? ""}" is skipped or marked as to do`];
  if (expected === "filtered") return ["no-tests", `the filter leaves out "${run.expect ?? ""}"`];
  if (totals === undefined && nothing) return ["no-tests", nothing];
  if (cutShort(facts)) return ["no-tests", "the test runner stopped before it reported a result"];
  if (totals === undefined) return undefined;

  const silentFile = firstOf(...tallies.map((tally) => tally.silentFile));
  const scripts = tallies.flatMap((tally) => tally.scripts);
  const silent = silentFile && `${silentFile} reported no test: the filter matches none, or it exited early`;
  if (totals.passed > 0) {
    const explained = expected === "passed" || /--test-(?:name-pattern|skip-pattern|only)/.test(plain.commands);
    return silent && !explained ? ["no-tests", silent] : undefined;
  }
  const filtered = tallies.reduce((count, tally) => count + tally.filtered, 0);
  // jest and vitest count what their filter leaves out as skipped.
  if (totals.skipped > 0 && / (?:-t|--testNamePattern)[ =]/.test(plain.commands)) {
    return ["no-tests", "the filter matches no test, or only skipped ones"];
  }
  if (totals.skipped > filtered) return ["skipped", `${plural(totals.skipped, "test")} skipped, and none ran`];
  if (!silent && filtered === 0 && scripts.some((name) => name.includes(run.expect ?? ""))) {
    return ["passed", `${plural(scripts.length, "script")} ran to the end`];
  }
  if (plain.shown && !silent?.includes(run.expect ?? "") && filtered === 0) {
    return ["not-shown", `"${run.expect ?? ""}" was printed, but no test ran`];
  }
  return ["no-tests", firstOf(silent, nothing) ?? "no test ran"];
}

/** Whether a runner began and never came to its totals, as happens when the code under test exits with 0. */
function cutShort({ plain, runners, totals }: Facts): boolean {
  if (HIDES_REPORT.test(plain.commands)) return false;
  if (runners.some(({ unfinished }) => unfinished > 0)) return true;
  if (totals !== undefined) return false;
  return runnersIn(plain.commands).some(({ isCutShort }) => isCutShort?.({ last: plain.last, lines: plain.others }));
}

function shown({ run: { expect }, plain, tallies, totals, expected }: Facts): Verdict {
  const counted = totals && tallies.every(({ countsTests }) => countsTests);
  const passed: Verdict = ["passed", counted ? `${plural(totals.passed, "test")} passed` : "exit code 0"];
  if (expect === undefined || expected === "passed") return passed;
  if (plain.markedSkipped) return ["skipped", `"${expect}" is skipped or marked as to do`];
  if (plain.shown) return passed;
  const nameless = totals !== undefined && tallies.every(({ tests }) => tests.length === 0);
  return [
    "not-shown",
    `"${expect}" is not in the output${nameless ? ", which names no test: make the runner verbose" : ""}`,
  ];
}
