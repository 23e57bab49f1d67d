import type { NewFinding } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import type { Concern, Verdict } from "../engine/verdict.ts";
import type { Problem, Result } from "../judge/check.ts";
import { BROKEN_BASE } from "../judge/commands/base.ts";
import { RED_ON_BASE } from "../judge/commands/check.ts";
import { UNPROVEN } from "../judge/proofs/check.ts";
import { inWords, MOST_SHOWN, placed, refusalOf, type Report, resultOf } from "../judge/report/report.ts";
import { takesPerson } from "../judge/weakened/check.ts";
import { commandFor, type Remedy } from "../system/remedy.ts";
import { shellWord } from "../system/text.ts";
import type { Ending } from "./program.ts";

// The judge's report, in the terms of a run: the verdict for its record, and findings for its agents.

const isCommand = ({ name }: Result): boolean => name !== undefined;
const isOversize = ({ size, result }: Result): boolean => size !== undefined && result === "failed";
const takesPersonToMend = ({ problems }: Result): boolean => problems.some(({ area }) => area === "person");
const areaOf = ({ area }: Problem): NewFinding["area"] => (area === "tests" ? "tests" : "code");

function concernsOf(result: Result | undefined): Concern[] {
  const excuse = result?.result === "warned" ? `This check only warns: ${result.summary}.` : undefined;
  return [...(result?.problems ?? []), ...(result?.notices ?? [])].map((problem) => {
    const { kind = "", file: path = "", line, explained = excuse } = problem;
    return { kind, path, line, summary: placed(problem), explained };
  });
}

/** All of a verdict but its proofs. */
export function checksIn(report: Report): Pick<Verdict, "checks" | "rules" | "concerns" | "oversize"> {
  const rules = report.results.filter(
    (each) =>
      !isCommand(each) &&
      !["proof", "weakened", "exports"].includes(each.id) &&
      (each.id !== "strength" || each.result === "failed") &&
      !isOversize(each) &&
      each.result !== "skipped",
  );
  return {
    checks: report.results
      .filter(isCommand)
      .map(({ name = "", command = "", result, summary, problems, notices, undecided, ms, hasTests, failing }) => ({
        name,
        command,
        result,
        undecided,
        ms,
        hasTests,
        failing,
        why: summary || [...problems, ...notices][0]?.message,
      })),
    rules: rules.map(({ id, title, result, problems }) => ({ id, title, result, why: inWords(problems) || undefined })),
    concerns: concernsOf(resultOf(report, "weakened")),
    oversize: report.results.find(isOversize)?.size,
  };
}

/** A command gives one finding, however many places its output names. */
function commandFinding({ name = "", command = "", summary, problems }: Result): NewFinding[] {
  const last = problems.at(-1);
  if (!last) return [];
  const whole =
    last.detail === undefined
      ? {
          summary: `The check ${name} (${command}) fails: ${summary || last.message}`,
          detail: `${inWords(problems)}\n${last.fix ?? ""}`.trim(),
        }
      : { summary: last.message, detail: last.detail };
  const remedy: Remedy | undefined = last.kind === RED_ON_BASE ? { type: "skip-check", name } : undefined;
  return [{ severity: "blocking", area: areaOf(last), kind: last.defect, check: name, remedy, ...whole }];
}

function wording({ id, title }: Result, problem: Problem): Pick<NewFinding, "summary" | "detail" | "remedy"> {
  if (problem.kind === UNPROVEN) {
    const detail = `${problem.detail ?? ""}\nIf no test can fail without this change, say why under \`nothingToProve\`.`;
    return {
      summary: problem.message,
      detail,
      remedy: { type: "steer", role: "tester", hint: "there is nothing to prove, because <why>" },
    };
  }
  if (id === "proof") return { summary: problem.message, detail: problem.detail };
  if (id !== "weakened") return { summary: `${title}: ${problem.message}`, detail: problem.fix };
  return {
    summary: `This weakens the tests or checks. ${placed(problem)}`,
    remedy: { type: "allow-path", path: problem.file ?? "" },
    detail: takesPerson(problem)
      ? "Undo it. Only a person can allow this, with gantry allow-path."
      : "Undo it. If a criterion really calls for it, name the file and that criterion under `explanations`.",
  };
}

/** What agents can mend, with the proofs first. */
export function findingsIn({ results }: Report): NewFinding[] {
  const failed = results.filter((each) => each.result === "failed" && !isOversize(each) && !takesPersonToMend(each));
  const told = failed.flatMap(({ id, problems }) => (id === "proof" ? problems.map(({ test }) => test) : []));
  const isTold = ({ failing }: Result): boolean => failing?.every(({ name }) => told.includes(name)) === true;
  return failed
    .filter((each) => !isTold(each))
    .toSorted((one, other) => Number(other.id === "proof") - Number(one.id === "proof"))
    .flatMap((result) =>
      isCommand(result)
        ? commandFinding(result)
        : result.problems.slice(0, 5 * MOST_SHOWN).map((problem): NewFinding => {
            const { file, line } = problem;
            return {
              severity: "blocking",
              area: areaOf(problem),
              kind: problem.defect,
              file,
              line,
              ...wording(result, problem),
            };
          }),
    );
}

/** What only a person can mend. */
export function problemIn({ run }: Pick<State, "run">, results: readonly Result[]): Ending["problem"] {
  const refusal = refusalOf(results.filter(takesPersonToMend));
  const broken = results.find(
    ({ result, problems }) => result === "failed" && problems.some(({ kind }) => kind === BROKEN_BASE),
  );
  if (!refusal || !broken) return refusal;
  const skip: Remedy = { type: "skip-check", name: broken.name ?? "" };
  const resume: Remedy = { type: "resume" };
  const fix = `to go on without it: ${commandFor(shellWord(run), skip)}; or ${refusal.fix}, then: ${commandFor(shellWord(run), resume)}`;
  return { ...refusal, fix, remedies: [skip, ...(refusal.remedies ?? []), resume], cause: "base" };
}
