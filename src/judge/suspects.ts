import { posix } from "node:path";
import type { CheckVerdict } from "../engine/verdict.ts";
import type { Diff } from "../git/diff.ts";
import { compare, filesHolding } from "../git/trees.ts";
import { pathKind } from "../scope/rules.ts";
import { languageOf } from "../toolchains/all.ts";
import type { Call, Trees } from "../workspace/trees.ts";
import { leniency, type Problem, type Result, type Subject } from "./check.ts";
import { failingIn } from "./commands/check.ts";
import { callsForFiles, filesOfTests, LONG_SUITE } from "./commands/some-tests.ts";
import { titleOf, toolsFor } from "./commands/tool.ts";
import { steadyFailures } from "./experiments/compare.ts";
import type { Failure, Observation } from "./experiments/observation.ts";
import { observe, repeat } from "./experiments/observe.ts";
import { judge } from "./judge.ts";
import type { Report } from "./report/report.ts";
import { headOf, untouchedBase } from "./variants.ts";

// After a correction, what is likeliest to fail goes first. That may send the work back, and never makes it ready.

/** What earlier heads of the same branch have shown. */
export interface History {
  /** The head that was last judged. */
  head: string;
  /** The newest result of each configured command. */
  checks: readonly CheckVerdict[];
}

/** Of the test files that name a changed file. */
const MOST_RELATED = 4;

async function relatedTests({ diff, paths }: Subject & { diff: Diff }, since: string): Promise<string[]> {
  const own = await diff.paths();
  const changed = (await compare(diff.git, since, diff.head))
    .map(({ path }) => path)
    .filter((path) => own.includes(path));
  const kindOf = pathKind(paths);
  const names = changed.filter((path) => kindOf(path) === "code").map((path) => posix.parse(path).name);
  const naming = names.length === 0 ? [] : await filesHolding(diff.git, diff.head, names);
  const tests = naming.filter((path) => kindOf(path) === "test" && languageOf(path)?.tests.isCollected(path));
  const isNamesake = (path: string): boolean => names.some((name) => posix.basename(path).includes(name));
  return tests.toSorted((one, other) => Number(isNamesake(other)) - Number(isNamesake(one))).slice(0, MOST_RELATED);
}

/** A test counts only if it passes on the base under the same command, so one that cannot run alone sends nothing back. */
async function failingFile(diff: Diff, trees: Trees, call: Call): Promise<Observation | undefined> {
  const { first, last } = await repeat(trees, { variant: headOf(diff), call }, 2, ({ failed }) => !failed);
  const failures = steadyFailures(first, last).filter(({ kind, name }) => kind === "test" && name !== "");
  if (failures.length === 0 || first.machineError !== undefined) return undefined;

  const { list } = await observe(trees, { variant: untouchedBase(diff.base), call });
  const isNew = ({ name }: Failure): boolean => list.some((test) => test.name === name && test.outcome === "passed");
  return failures.some(isNew) ? first : undefined;
}

async function failingTests(
  subject: Subject & { diff: Diff },
  trees: Trees,
  history: History,
): Promise<Result | undefined> {
  const { diff } = subject;
  const suites = toolsFor(subject).filter(
    (tool) => !leniency(tool, subject) && !subject.skippedChecks?.includes(tool.name),
  );
  const long = history.checks.filter(({ ms = 0, hasTests }) => hasTests && ms >= LONG_SUITE);
  const check = long.find(({ failing }) => failing) ?? long[0];
  const tool = suites.find(({ name }) => name === check?.name);
  // gantry could not tell which of several checks holds a file, and one that only warns must send nothing back.
  if (!check || !tool || suites.length < toolsFor(subject).length) return undefined;
  const failing = (check.failing ?? []).map((test): Failure => ({ ...test, kind: "test", message: "" }));
  const files = new Set([
    ...((await filesOfTests(diff, failing)) ?? []),
    ...(await relatedTests(subject, history.head)),
  ]);

  for (const call of await callsForFiles(subject, diff, [...files])) {
    const seen = call && (await failingFile(diff, trees, call));
    if (!seen) continue;
    const { id, name } = tool;
    const problem: Problem = {
      defect: "regression",
      message: `The check ${name} has a test that fails (${call.line}): ${seen.why}`,
      detail: seen.output,
    };
    const facts = { ms: check.ms, hasTests: true, failing: failingIn(seen.failures) };
    const own = { id, name, title: titleOf(tool), command: call.line, summary: seen.why };
    return { ...own, ...facts, result: "failed", problems: [problem], notices: [] };
  }
  return undefined;
}

/**
 * The rules and the proofs, then the tests that failed or that the correction can reach, then the checks that failed. It
 * stops at the first of these that fails. The judging that follows repeats no experiment that passed here.
 */
export async function judgeSuspects(
  subject: Subject & { diff: Diff },
  trees: Trees,
  history: History,
  hasFailed: (report: Report) => boolean,
): Promise<{ report: Report; hasFailed: boolean }> {
  const judged = (names: readonly string[]): Promise<Report> =>
    judge(subject, trees, {
      stage: "check",
      wants: ({ phase, name = "" }) => phase === undefined || phase === "proofs" || names.includes(name),
    });
  const report = await judged([]);
  if (hasFailed(report)) return { report, hasFailed: true };
  const failure = await failingTests(subject, trees, history);
  if (failure) {
    const results = [...report.results, trees.workspace.secrets.maskProse(failure)];
    return { report: { ...report, results }, hasFailed: true };
  }
  const failed = history.checks.flatMap(({ name, result }) => (result === "failed" ? name : []));
  const further = failed.length === 0 ? report : await judged(failed);
  return { report: further, hasFailed: hasFailed(further) };
}
