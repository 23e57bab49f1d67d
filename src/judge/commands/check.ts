// A configured command, as a check.
import { posix } from "node:path";
import { catalogEntry } from "../../config/check-ids.ts";
import type { Diff } from "../../git/diff.ts";
import { isAncestor } from "../../git/repo.ts";
import { pathKind } from "../../scope/rules.ts";
import { UserError } from "../../system/errors.ts";
import type { Call, Trees, Variant } from "../../workspace/trees.ts";
import type { Check, Judgement, Problem, Subject } from "../check.ts";
import { compareRuns } from "../experiments/compare.ts";
import type { Failure, Observation } from "../experiments/observation.ts";
import { observe, refusalProblem, repeat } from "../experiments/observe.ts";
import { headOf, untouchedBase } from "../variants.ts";
import { brokenBase, hopelessIn } from "./base.ts";
import { type Excuse, excuse } from "./excuse.ts";
import { judgeMutants, reportPath } from "./mutation.ts";
import { type Baseline, describe, listed } from "./old-failures.ts";
import { callOf, titleOf, type Tool } from "./tool.ts";

const MOST_PLACES = 50;

interface CommandTrial {
  tool: Tool;
  call: Call;
  subject: Subject;
  trees: Trees;
  head: Variant;
  proofsPass: boolean;
}

export function commandCheck(tool: Tool): Check {
  const { id, name, run: command } = tool;
  // A mutation tool fills the tree with altered copies, which the other commands would read.
  const mutates = id === "K10";
  return {
    id,
    name,
    command,
    title: titleOf(tool),
    stage: "check",
    profiles: "code",
    phase: mutates ? "last" : "commands",
    async judge(subject, { trees, earlier }) {
      const call = await callOf(tool, subject);
      if ("skipped" in call) return call;
      if (!trees) return { lacks: { message: "This is no repository.", fix: "Run it in a checkout of your project." } };
      const head = await headFor(subject);
      if (!head) {
        const problem = {
          message: "The checkout does not hold the PR's head.",
          fix: "Check out the PR before this step.",
        };
        return { problems: [problem] };
      }
      const proofsPass = !earlier.some(({ proofs }) => proofs?.some(({ result }) => result === "failed"));
      const trial = { tool, call, subject, trees, head, proofsPass };
      const seen = await observe(trees, { variant: head, call, report: mutates ? reportPath(tool) : undefined });
      if (mutates) return seen.succeeded ? judgeMutants(tool, subject, seen.report) : failure(trial, seen);
      return {
        ...(await judgeCommand(trial, seen)),
        testNames: seen.list.map((test) => test.name),
        ms: seen.ms,
        hasTests: seen.tests !== undefined,
        foundNoTests: seen.kind === "no-tests",
      };
    },
  };
}

async function headFor({ diff, inCheckout, uncommitted }: Subject): Promise<Variant | undefined> {
  if (diff && !inCheckout) return headOf(diff);
  // For `pull_request_target`, Actions checks out the base, whose passing tests say nothing of the PR.
  if (diff && !uncommitted && !(await isAncestor(diff.git, diff.head, "HEAD"))) return undefined;
  return { place: "checkout", label: "checkout", commit: "HEAD" };
}

function fixFor({ name }: Tool, { kind, serverFailure }: Observation): string {
  if (serverFailure !== undefined) return "The server starts on the base. Make it work with this change too.";
  if (kind === "timeout") return "Make it end by itself, or raise limits.stepTime or limits.idleTime.";
  if (kind === "missing-command") return `Install the project's tools first, or correct checks.${name}.`;
  return "Mend what it reports, and run it again.";
}

/** While a proof fails, a type error in its test most likely means that the code is not there yet. */
function areaOf({ tool, subject, proofsPass }: CommandTrial, { tests, failures }: Observation): Problem["area"] {
  const entry = catalogEntry(tool.id);
  const isStatic = entry ? entry.isStatic : tests === undefined;
  const isInTest = ({ kind, file = "" }: Failure): boolean =>
    kind === "diagnostic" && pathKind(subject.paths)(file) === "test";
  return proofsPass && isStatic && failures.length > 0 && failures.every(isInTest) ? "tests" : "code";
}

export function failingIn(failures: readonly Failure[]): Judgement["failing"] {
  const tests = failures.filter(({ kind, name }) => kind === "test" && name !== "").slice(0, 20);
  return tests.length === 0 ? undefined : tests.map(({ name, title, file }) => ({ name, title, file }));
}

function failure(trial: CommandTrial, seen: Observation, kind?: string, defect?: Problem["defect"]): Judgement {
  const { tool, call } = trial;
  const fix = fixFor(tool, seen);
  const area = areaOf(trial, seen);
  const places = seen.failures.filter((each) => each.kind === "diagnostic").slice(0, MOST_PLACES);
  return {
    summary: seen.ending,
    failing: failingIn(seen.failures),
    problems: [
      ...places.map(({ file, line, message }) => ({ file, line, message, fix, area })),
      {
        message: `The check ${tool.name} (${call.line}) ${seen.ending}.`,
        fix,
        area,
        kind,
        defect,
        detail: seen.output,
      },
    ],
  };
}

/** A command that takes files gets those that the base has, under their old names. Undefined if it has none. */
async function callOnBase(call: Call, diff: Diff): Promise<Call | undefined> {
  if (!call.args) return call;
  const cwd = call.cwd ?? ".";
  const given = new Set(call.args.map((arg) => posix.join(cwd, arg)));
  const args = (await diff.files())
    .filter(({ path, before }) => before && given.has(path))
    .map(({ path, from = path }) => `./${posix.relative(cwd, from)}`);
  return args.length === 0 ? undefined : { ...call, args };
}

async function againstBase(trial: CommandTrial, first: Observation): Promise<Excuse | undefined> {
  const { subject, trees, head, call, proofsPass } = trial;
  const { diff } = subject;
  const baseCall = diff && (await callOnBase(call, diff));
  if (!baseCall) return undefined;
  const comparison = { subject: { ...subject, diff }, trees, head, call, baseCall, tries: proofsPass ? 2 : 1 };
  // In CI, a base that cannot be set up takes nothing from the head's own failure.
  return excuse(comparison, first).catch((error: unknown) => {
    if (subject.inCheckout && error instanceof UserError && !trees.signal.aborted) return undefined;
    throw error;
  });
}

function inherited({ old, undecided }: Extract<Excuse, { kind: "excused" }>): Judgement {
  const explained = "It fails on the base too.";
  return {
    result: "inherited",
    undecided,
    summary: `fails as on the base: ${listed(old)}`,
    notices: old.slice(0, MOST_PLACES).map((each) => {
      const { kind, file, line, message } = each;
      return kind === "diagnostic" ? { file, line, message, explained } : { message: describe(each), explained };
    }),
  };
}

/** The check simply has to pass. An agent is asked only if there is something that it can act on. */
function notCompared(
  trial: CommandTrial,
  first: Observation,
  why: string,
  { first: onBase, isBroken }: Baseline,
): Judgement {
  const { tool, subject, call } = trial;
  if (!onBase.failed) return failure(trial, first);
  // Some commands always print a report that contradicts their exit code, as the tests of a test runner do.
  const { altered, added } = compareRuns(onBase, first);
  if (
    first.succeeded &&
    onBase.succeeded &&
    first.kind === onBase.kind &&
    altered.length + added.length === 0 &&
    !isBroken
  )
    return { testCall: call, summary: "judged by its exit code, since its report is the same on the base" };

  const isStillBroken = isBroken && compareRuns(onBase, first).same.length * 2 > onBase.failures.length;
  const hasNothingToActOn =
    isStillBroken ||
    (first.isSilent && !first.succeeded) ||
    hopelessIn(first) !== undefined ||
    (first.kind === "timeout" && onBase.kind === "timeout");
  if (hasNothingToActOn && !subject.inCheckout)
    return { summary: first.ending, problems: [brokenBase(tool, onBase, why, subject.pr.baseBranch)] };
  const ending = `${first.ending}. It fails on the base too, but has to pass, since ${why.replace(/\.$/, "")}`;
  return failure(trial, { ...first, ending }, RED_ON_BASE);
}

/** What these new failures mean, if they are tests. The comparison has already run the command on the base. */
async function defectOf(
  { subject, trees, call }: CommandTrial,
  failures: readonly Failure[],
): Promise<Problem["defect"]> {
  const { diff, inCheckout } = subject;
  const tests = failures.filter(({ kind, name }) => kind === "test" && name !== "");
  if (!diff || inCheckout || call.args || tests.length === 0) return undefined;
  const { list, failed } = await observe(trees, { variant: untouchedBase(diff.base), call });
  const passes = ({ name }: Failure): boolean => list.some((test) => test.name === name && test.outcome === "passed");
  if (list.length > 0) return tests.some(passes) ? "regression" : "unmet";
  // A stored result names no test.
  const changed = await diff.paths();
  return !failed && tests.some(({ file }) => file !== undefined && !changed.includes(file)) ? "regression" : undefined;
}

/** The kind of a failure that the base has too, and that could not be excused. */
export const RED_ON_BASE = "red-on-base";

async function judgeCommand(trial: CommandTrial, first: Observation): Promise<Judgement> {
  const { tool, call, subject, trees, head, proofsPass } = trial;
  const testCall = first.tests || !catalogEntry(tool.id)?.isStatic ? call : undefined;
  if (!first.failed) return { testCall, summary: first.tests ? first.why : "judged by its exit code" };
  if (subject.skippedChecks?.includes(tool.name))
    return { skipped: `it ${first.ending}, and a person said to go on without it` };
  if (first.refused)
    return {
      summary: first.ending,
      problems: [refusalProblem(`the check ${tool.name} ${first.ending}`, first.refused)],
    };

  const flaky: Judgement = { testCall, result: "flaky", summary: `${first.ending}, then passed` };
  const verdict = await againstBase(trial, first);
  switch (verdict?.kind) {
    case undefined: {
      // With no copy to confirm it, a second run in a checkout shows nothing.
      const tries = proofsPass && head.place !== "checkout" ? 2 : 1;
      return (await repeat(trees, { variant: head, call }, tries)).last.failed ? failure(trial, first) : flaky;
    }
    case "excused":
      return verdict.old.length === 0 ? flaky : { testCall, ...inherited(verdict) };
    case "incomparable":
      return notCompared(trial, first, verdict.why, verdict.baseline);
    case "new": {
      const { failures, old, seen } = verdict;
      const defect = await defectOf(trial, failures);
      if (!verdict.isBaseRed) return failure(trial, seen, undefined, defect);
      const note = old.length > 0 ? `\nThese fail on the base too, so leave them: ${listed(old)}` : "";
      return failure(
        trial,
        {
          ...seen,
          failures,
          ending: `has new failures: ${listed(failures)}`,
          output: `${seen.output ?? ""}${note}`.trim(),
        },
        undefined,
        defect,
      );
    }
  }
}
