import { catalogEntry } from "../../config/check-ids.ts";
import { isAncestor } from "../../git/repo.ts";
import { pathKind } from "../../scope/rules.ts";
import { succeeded } from "../../workspace/commands.ts";
import { type Call, Trees, type Variant } from "../../workspace/trees.ts";
import type { Check, Judgement, Problem, Subject } from "../check.ts";
import { headOf, untouchedBase } from "../variants.ts";
import { type Attempt, readAttempt } from "./attempt.ts";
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
      if (!mutates)
        return judgeCommand(trial, !earlier.some(({ proofs }) => proofs?.some(({ result }) => result === "failed")));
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

async function judgeCommand(trial: CommandTrial, proofsPass: boolean): Promise<Judgement> {
  const { tool, call, subject, trees, head } = trial;
  const first = await trees.run(head, call, readAttempt);
  const testCall = first.tests || !catalogEntry(tool.id)?.isStatic ? call : undefined;
  if (!first.failed) return { testCall, summary: first.tests ? first.why : "judged by its exit code" };
  if (proofsPass && first.kind !== "timeout" && !(await trees.run(head, call, readAttempt)).failed)
    return { testCall, result: "flaky", summary: `${first.ending}, then passed` };

  const onBase =
    subject.diff && !call.args && (first.succeeded || !subject.inCheckout)
      ? await trees.run(untouchedBase(subject.diff.base), call, readAttempt)
      : undefined;
  // Some commands always print a report that contradicts their exit code, as the tests of a test runner do.
  if (
    first.succeeded &&
    onBase?.succeeded &&
    onBase.kind === first.kind &&
    onBase.tests?.failed === first.tests?.failed
  )
    return { testCall, summary: "judged by its exit code, since its report is the same on the base" };
  const isNew = onBase?.kind !== first.kind && (onBase?.kind === "no-tests" || onBase?.kind === "missing-command");
  if (!first.succeeded && onBase && !onBase.succeeded && !isNew && !subject.inCheckout) {
    const message = `the check ${tool.name} also fails on the untouched base: it ${onBase.ending}`;
    const fix = `mend it on ${subject.pr.baseBranch ?? "the base"} (resume merges that in), or correct the check or worktree.setup and add --reload-config`;
    return { summary: first.ending, problems: [{ area: "person", message, fix, detail: onBase.output }] };
  }
  return failure(trial, first, areaOf(trial, first, proofsPass));
}
