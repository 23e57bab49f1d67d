import { posix } from "node:path";
import { catalogEntry } from "../../config/check-ids.ts";
import { Diff } from "../../git/diff.ts";
import { isAncestor } from "../../git/repo.ts";
import { pathKind } from "../../scope/rules.ts";
import { UserError } from "../../system/errors.ts";
import { surplus } from "../../system/surplus.ts";
import { oneLine } from "../../system/text.ts";
import { succeeded } from "../../workspace/commands.ts";
import { type Call, Trees, type Variant } from "../../workspace/trees.ts";
import type { Check, Judgement, Problem, Subject } from "../check.ts";
import { removedLines } from "../lines.ts";
import { refusalProblem, runOnce } from "../observe.ts";
import { placed } from "../report/report.ts";
import { headOf, testsAndSources } from "../variants.ts";
import { type Attempt, readAttempt } from "./attempt.ts";
import { type Baseline, baselineOf, brokenBase } from "./baseline.ts";
import { type Failure, inBoth, keyOf, lostTests, survey, type Survey } from "./failures.ts";
import { judgeMutants } from "./mutation.ts";
import { callOf, type Tool } from "./tool.ts";

// A configured command, as a check.

const MOST_PLACES = 50;

export function commandCheck(tool: Tool): Check {
  const { id, name, run: command } = tool;
  // A mutation tool fills the tree with altered copies, which the other commands would read.
  const mutates = id === "K10";
  return {
    ...{ id, name, command, title: catalogEntry(id)?.title ?? "Command" },
    ...{ stage: "check", profiles: "code", phase: mutates ? "last" : "commands" },
    async judge(subject, { trees, earlier }) {
      const call = await callOf(tool, subject);
      if ("skipped" in call) return call;
      if (!trees) return { lacks: { message: "This is no repository.", fix: "Run it in a checkout of your project." } };
      const head = await headFor(subject);
      if (!head)
        return {
          problems: [
            { message: "The checkout does not hold the PR's head.", fix: "Check out the PR before this step." },
          ],
        };
      const trial = { tool, call, subject, trees, head };
      if (!mutates) {
        const proofsPass = !earlier.some(({ proofs }) => proofs?.some(({ result }) => result === "failed"));
        const { diff, skippedChecks } = subject;
        return runOnce(trees, ["command", tool, call, head, diff?.base, proofsPass, skippedChecks], async () => {
          const seen = await trees.run(head, call, readAttempt);
          const { kind, why, tests, ms } = seen;
          return {
            ...(await judgeCommand(trial, seen, proofsPass)),
            seen: { kind, why, tests, ms },
            testNames: seen.reading?.list.map(({ name }) => name),
          };
        });
      }
      return trees.run(head, call, async (finished) =>
        succeeded(finished)
          ? judgeMutants(tool, subject, finished)
          : failure(trial, await readAttempt(finished), "code"),
      );
    },
  };
}

async function headFor({ diff, inCheckout }: Subject): Promise<Variant | undefined> {
  if (diff && !inCheckout) return headOf(diff);
  // For `pull_request_target`, Actions checks out the base, whose passing tests say nothing of the PR.
  if (diff && !(await isAncestor(diff.git, diff.head, "HEAD"))) return undefined;
  return { place: "checkout", label: "checkout", commit: "HEAD" };
}

interface CommandTrial {
  tool: Tool;
  call: Call;
  subject: Subject;
  trees: Trees;
  head: Variant;
}

function fixFor({ name }: Tool, { kind }: Attempt): string {
  if (kind === "timeout") return "Make it end by itself, or raise limits.stepTime or limits.idleTime.";
  if (kind === "missing-command") return `Install the project's tools first, or correct checks.${name}.`;
  return "Mend what it reports, and run it again.";
}

function failure({ tool, call }: CommandTrial, attempt: Attempt, area: Problem["area"]): Judgement {
  const fix = fixFor(tool, attempt);
  const errors = attempt.diagnostics.filter(({ isWarning }) => !isWarning);
  const places = (errors.length > 0 ? errors : attempt.diagnostics).slice(0, MOST_PLACES);
  const message = `The check ${tool.name} (${call.line}) ${attempt.ending}.`;
  return {
    summary: attempt.ending,
    problems: [
      ...places.map(({ file, line, message: text }) => ({ file, line, message: text, fix, area })),
      { message, fix, area, detail: attempt.output },
    ],
  };
}

/** While a proof fails, a type error in its test most likely means that the code is not there yet. */
function areaOf(
  { tool, subject }: CommandTrial,
  { tests, diagnostics }: Attempt,
  proofsPass: boolean,
): Problem["area"] {
  const entry = catalogEntry(tool.id);
  const isStatic = entry ? entry.isStatic : tests === undefined;
  const kindOf = pathKind(subject.paths);
  const errors = diagnostics.filter(({ isWarning }) => !isWarning);
  return proofsPass && isStatic && errors.length > 0 && errors.every(({ file }) => kindOf(file) === "test")
    ? "tests"
    : "code";
}

/** The base's run of the same command. One that takes files gets those that the base has, under their old names. */
async function baselineFor({ trees, call }: CommandTrial, diff: Diff): Promise<Baseline | undefined> {
  if (!call.args) return baselineOf(trees, diff.base, call);
  const cwd = call.cwd ?? ".";
  const given = new Set(call.args.map((arg) => posix.join(cwd, arg)));
  const old = (await diff.files())
    .filter(({ path, before }) => before && given.has(path))
    .map(({ path, from = path }) => `./${posix.relative(cwd, from)}`);
  return old.length === 0 ? undefined : baselineOf(trees, diff.base, { ...call, args: old });
}

/** Runs the head until each new failure has passed once, or has had its tries. Undefined if it cannot be compared. */
async function newFailures(
  trial: CommandTrial,
  diff: Diff,
  baseline: Baseline,
  first: Attempt,
  tries: number,
): Promise<(Survey & { inherited: Failure[]; wasFlaky: boolean }) | undefined> {
  const { trees, head, call, subject } = trial;
  const renamed = new Map((await diff.files()).map(({ path, from }) => [from, path]));
  const known = baseline.failures.map((each) => ({
    ...each,
    file: each.file && (renamed.get(each.file) ?? each.file),
  }));
  const edited = (await testsAndSources(diff, subject.paths)).tests.filter((test) => removedLines(test).length > 0);
  const wasEdited = (name = ""): boolean =>
    edited.some(
      ({ path, before }) =>
        name.includes(path) ||
        before?.includes(
          name
            .split(/ [>›] |::|#|\.(?=\w+$)/)
            .at(-1)
            ?.replace(/\[.*/, "") ?? "",
        ),
    );

  let [left, wasFlaky]: [Failure[] | undefined, boolean] = [undefined, false];
  for (let attempt = 1; ; attempt += 1) {
    const found = await trees.with(head, (tree) => survey(tree, call, attempt === 1 ? first : undefined));
    if (found.unclear) return undefined;
    const fresh = [...surplus(found.failures, known, keyOf), ...lostTests(baseline.ran, found.ran, wasEdited)];
    wasFlaky ||= left !== undefined;
    left = left ? inBoth(fresh, left) : fresh;
    const isKnownFlaky = surplus(left, baseline.flaky, keyOf).length === 0;
    if (left.length === 0 || attempt >= tries + Number(isKnownFlaky))
      return { ...found, failures: left, inherited: inBoth(found.failures, known), wasFlaky };
  }
}

const listed = (failures: readonly Failure[]): string =>
  [
    ...failures.slice(0, 5).map(({ file, line, text }) => placed({ file, line, message: oneLine(text, 120) })),
    ...(failures.length > 5 ? [`and ${failures.length - 5} more`] : []),
  ].join("; ");

async function comparedWith(
  trial: CommandTrial,
  diff: Diff,
  baseline: Baseline,
  first: Attempt,
  proofsPass: boolean,
): Promise<Judgement | undefined> {
  const found = await newFailures(trial, diff, baseline, first, proofsPass ? 2 : 1);
  if (!found) return undefined;
  const { failures, inherited, output } = found;
  if (failures.length === 0 && inherited.length === 0)
    return found.wasFlaky
      ? { result: "flaky", testCall: trial.call, summary: `${first.ending}, then passed` }
      : undefined;
  if (failures.length === 0) {
    const notices = inherited
      .slice(0, MOST_PLACES)
      .map(({ file, line, text }) => ({ file, line, message: text, explained: "It fails on the base too." }));
    return {
      result: "inherited",
      testCall: trial.call,
      summary: `fails as on the base: ${listed(inherited)}`,
      notices,
    };
  }
  const diagnostics = failures.flatMap(({ file, line, text }) =>
    file === undefined ? [] : [{ file, line, message: text, isWarning: false }],
  );
  const old = inherited.length > 0 ? `\nThese fail on the base too, so leave them: ${listed(inherited)}` : "";
  const printed = [...new Set(failures.map(({ stage }) => output[stage] ?? ""))].join("\n");
  const attempt = {
    ...first,
    diagnostics,
    ending: `has new failures: ${listed(failures)}`,
    output: `${printed}${old}`.trim(),
  };
  return failure(trial, attempt, diagnostics.length === failures.length ? areaOf(trial, attempt, proofsPass) : "code");
}

async function judgeCommand(trial: CommandTrial, first: Attempt, proofsPass: boolean): Promise<Judgement> {
  const { tool, call, subject, trees, head } = trial;
  const { diff, inCheckout, skippedChecks } = subject;
  const testCall = first.tests || !catalogEntry(tool.id)?.isStatic ? call : undefined;
  if (!first.failed) return { testCall, summary: first.tests ? first.why : "judged by its exit code" };
  if (skippedChecks?.includes(tool.name))
    return { skipped: `it ${first.ending}, and a person said to go on without it` };
  if (first.refused)
    return {
      summary: first.ending,
      problems: [refusalProblem(`the check ${tool.name} ${first.ending}`, first.refused)],
    };

  // In CI, a base that cannot be set up takes nothing from the head's own failure.
  const baseline =
    diff &&
    (await baselineFor(trial, diff).catch((error: unknown) => {
      if (inCheckout && error instanceof UserError) return undefined;
      throw error;
    }));
  // Some commands always print a report that contradicts their exit code, as the tests of a test runner do.
  const isUsual =
    first.succeeded &&
    baseline?.succeeded &&
    baseline.kind === first.kind &&
    baseline.tests?.failed === first.tests?.failed;
  if (isUsual && baseline.unclear)
    return { testCall, summary: "judged by its exit code, since its report is the same on the base" };
  const isComparable = baseline && !baseline.unclear && baseline.failures.length + baseline.flaky.length > 0;
  const compared = diff && isComparable ? await comparedWith(trial, diff, baseline, first, proofsPass) : undefined;
  if (compared) return compared;

  if (proofsPass && first.kind !== "timeout" && !(await trees.run(head, call, readAttempt)).failed)
    return { testCall, result: "flaky", summary: `${first.ending}, then passed` };
  // A project's first tests, or a package that the change adds, have nothing to run on the base.
  const isNew =
    baseline?.kind !== first.kind && (baseline?.kind === "no-tests" || baseline?.kind === "missing-command");
  if (baseline?.unclear && !baseline.succeeded && !first.succeeded && !isNew && !inCheckout && !call.args)
    return { summary: first.ending, problems: [brokenBase(tool, baseline, subject.pr.baseBranch)] };
  return failure(trial, first, areaOf(trial, first, proofsPass));
}
