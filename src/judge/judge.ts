import os from "node:os";
import { forEachSettled } from "../system/batches.ts";
import { inFull, UserError } from "../system/errors.ts";
import { matcher } from "../system/globs.ts";
import type { Trees } from "../workspace/trees.ts";
import {
  type Check,
  type Context,
  type Judgement,
  leniency,
  PHASES,
  type Problem,
  profilesOf,
  type Result,
  type Subject,
} from "./check.ts";
import type { Report } from "./report/report.ts";
import { chooseChecks } from "./select.ts";
import { isGantrys } from "./whose.ts";

// The one judge. A run's check, a feature's top, `gantry check`, `verify` and `prove` all get their verdict here.

export interface Selection {
  /** Ids or names of checks. Each is then judged whoever wrote the PR, and fails if it lacks an input. */
  only?: readonly string[];
  /** gantry chose `only`, and no user did. */
  isImplied?: boolean;
  /** Just the checks of this stage. */
  stage?: Check["stage"];
  /** Just those of the chosen checks that it accepts. */
  wants?: (check: Check) => boolean;
  /** This is a PR in CI, so a check that lacks a fact of it fails. */
  complete?: boolean;
  /** A check that cannot finish fails, so that the others still report. Otherwise its error is thrown. */
  keepGoing?: boolean;
  /** Gets each result as soon as it is known. */
  onResult?: (result: Result) => void;
}

export async function judge(subject: Subject, trees: Trees | undefined, selection: Selection): Promise<Report> {
  const checks = chooseChecks(subject, selection).filter((check) => selection.wants?.(check) ?? true);
  const results = new Map<Check, Result>();
  const judgePhase = async (phase: Check["phase"], concurrency: number): Promise<void> => {
    const context = { trees, earlier: [...results.values()] };
    const due = checks.filter((check) => check.phase === phase);
    const judged = async (check: Check): Promise<void> => {
      const result = await judgeOne(check, subject, selection, context);
      results.set(check, result);
      selection.onResult?.(trees?.workspace.secrets.maskProse(result) ?? result);
    };
    await forEachSettled(due, concurrency, judged);
  };

  const reading = judgePhase(undefined, Infinity);
  // Its error is thrown below, once no process is left running.
  reading.catch(() => undefined);
  // In copies, their pool decides how many commands run at once.
  const atOnce = subject.config.judge.oneAtATime ? 1 : Math.max(4, os.availableParallelism());
  for (const phase of PHASES) await judgePhase(phase, phase === "commands" ? atOnce : 1);
  await reading;

  const { diff, profile } = subject;
  const report = {
    base: diff?.base ?? null,
    head: diff?.head ?? null,
    profile: profile?.name ?? null,
    results: checks.flatMap((check) => results.get(check) ?? []),
  };
  return trees?.workspace.secrets.maskProse(report) ?? report;
}

function excuse({ id, stage }: Check, subject: Subject): string | undefined {
  if (id === "proof") return undefined;
  if (subject.pr.unfinished && stage === "deliver") return "the PR is a draft";
  const reasons = profilesOf(subject).map(({ waivers }) => waivers?.[id]);
  return reasons.length > 0 && reasons.every(Boolean) ? `it is waived: ${reasons[0] ?? ""}` : undefined;
}

async function ask(
  check: Check,
  subject: Subject,
  { only, isImplied, keepGoing }: Selection,
  context: Context,
): Promise<Judgement> {
  const { reads, strict } = check;
  if (strict && !only && subject.config.rules.adoption === "gantry" && !(await isGantrys(subject)))
    return { skipped: "rules.adoption holds only gantry's PRs to it" };
  const changed = reads && !only ? await subject.diff?.paths() : undefined;
  if (changed?.length && !changed.some(matcher(reads ?? [])))
    return { skipped: "the branch does not change what it reads" };
  try {
    const { nothingThere, ...judgement } = await check.judge(subject, context);
    if (nothingThere === undefined) return judgement;
    if (!only || isImplied) return { skipped: nothingThere };
    return {
      lacks: {
        message: `It has nothing to judge: ${nothingThere}.`,
        fix: `Leave ${check.id} out of --only, or add what it reads.`,
      },
    };
  } catch (error) {
    if (!(error instanceof UserError) || !keepGoing) throw error;
    return { problems: [{ message: inFull(error), fix: error.fix }] };
  }
}

export async function judgeOne(
  check: Check,
  subject: Subject,
  selection: Selection = {},
  context: Context = { earlier: [] },
): Promise<Result> {
  const { lacks, excused, skipped: nothingToJudge, ...answer } = await ask(check, subject, selection, context);
  const { id, title, name, command } = check;
  const isDue = selection.only !== undefined || (selection.complete === true && check.stage !== "start");
  const found = lacks && isDue ? [lacks] : (answer.problems ?? []);
  const problems = found.map((each): Problem => (check.takesPerson ? { ...each, area: "person" } : each));
  const skipped = lacks && !isDue ? `${lacks.message} ${lacks.fix ?? ""}` : nothingToJudge;
  const lenient = problems.length > 0 ? (excused ?? excuse(check, subject) ?? leniency(check, subject)) : undefined;
  const clean = skipped === undefined ? (answer.result ?? "passed") : "skipped";
  const result = problems.length === 0 ? clean : lenient === undefined ? "failed" : "warned";
  const summary = [skipped ?? answer.summary, lenient].filter(Boolean).join("; ");
  return { notices: [], ...answer, id, title, name, command, result, summary, problems };
}
