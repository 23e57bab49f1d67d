// What `gantry prove` prints for a checkout.
import { strengthCounts } from "../../engine/strength.ts";
import type { Diff } from "../../git/diff.ts";
import type { Result, TestVerdict } from "../../judge/check.ts";
import { findingsOf, testToJson } from "../../judge/report/report.ts";
import { showFindings, showTests } from "../check/show.ts";
import type { Terminal } from "../terminal.ts";
import type { Tried } from "./judge.ts";

export interface Outcome extends Partial<Tried> {
  ok: boolean;
  results: Result[];
  /** Code has changed, and no test is proven. */
  isUnproven: boolean;
  /** In words. Undefined if there is no work. */
  judged?: string;
  diff?: Diff;
}

const HEADINGS: Record<string, string> = {
  weakened: "Weakened tests",
  K13: "Secrets",
  exports: "Exported names that are gone or changed",
  strength: "Changed lines that these tests do not notice",
};

export const headingOf = ({ id, problems }: Result): string | undefined =>
  id === "weakened" && problems.length === 0 ? "For a reviewer" : HEADINGS[id];

export const testsOf = ({ results }: Pick<Outcome, "results">): TestVerdict[] =>
  results.flatMap(({ tests }) => tests ?? []);

const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;

/** The closing lines: what it comes to, and then what was and was not looked at. */
export function conclusionOf(outcome: Outcome): [verdict: string, ...facts: string[]] {
  const { results, judged, isUnproven, isQuick, isEarlier } = outcome;
  if (judged === undefined) return ["There is nothing to prove: the checkout has no work that its base branch lacks."];
  const of = (id: string): Result | undefined => results.find((each) => each.id === id);
  const hasTests = testsOf(outcome).length > 0;
  const counts = sentence(of("proof")?.summary ?? "");
  const strength = of("strength");
  const facts = [
    hasTests && strength?.summary && (strength.strength ?? strength.result !== "skipped") && sentence(strength.summary),
    of("weakened")?.problems.length === 0 &&
      of("K13")?.problems.length === 0 &&
      "No test is weakened, and no secret is added.",
    of("weakened")?.summary && "The test setup has changed, and gantry check tries whether that hides a failure.",
    `The ${hasTests ? "other " : ""}tests were not run: gantry check runs them.`,
    hasTests && isQuick && "These ran with the packages that you have installed.",
    hasTests && isEarlier && "Nothing has changed since the last call, so this is its answer. --fresh runs them again.",
  ];
  return [
    isUnproven ? `Code has changed, and nothing is proven. ${counts}` : counts,
    ...facts.flatMap((each) => each || []),
  ];
}

/** Only what there is to say, so that each can be shown as soon as it is known. */
export function showResult(terminal: Terminal, result: Result): void {
  const { id, tests = [] } = result;
  const findings = findingsOf(result);
  if (tests.length > 0) terminal.out("");
  showTests(terminal, tests);
  // The tests of one command share its output.
  const isRepeat = ({ detail }: (typeof findings)[number], index: number): boolean =>
    findings.findIndex((each) => each.detail === detail) < index;
  const shown = findings.map((each, index) => (isRepeat(each, index) ? { ...each, detail: undefined } : each));
  if (shown.length === 0) return;
  const heading = headingOf(result);
  terminal.out("");
  if (heading !== undefined) terminal.out(["bold", heading]);
  showFindings(terminal, id === "strength" ? shown.map((each) => ({ ...each, level: "warning" })) : shown, "  ");
}

export function showEnd(terminal: Terminal, outcome: Outcome): void {
  const [verdict, ...facts] = conclusionOf(outcome);
  if (outcome.judged !== undefined) terminal.out("");
  const faults = outcome.results.flatMap(({ id, result }) =>
    result === "failed" && id !== "proof" ? (HEADINGS[id] ?? []) : [],
  );
  terminal.out([!outcome.ok ? "red" : outcome.isUnproven ? "yellow" : "green", verdict]);
  if (faults.length > 0) terminal.out(["red", `It fails for what is listed under: ${faults.join("; ")}.`]);
  for (const fact of facts) terminal.out(["dim", fact]);
}

/** Its fields are a promise to users. */
export function asJson(outcome: Outcome): object {
  const { ok, results, diff, judged = null, isUnproven, isQuick = false, isEarlier = false } = outcome;
  const strength = results.find((each) => each.strength)?.strength;
  const findings = results
    .filter(({ id }) => id !== "strength")
    .flatMap((each) =>
      findingsOf(each).map(({ level, message, file = null, line = null, fix = null, detail = null }) => ({
        check: each.id,
        level,
        message,
        file,
        line,
        fix,
        detail,
      })),
    );
  return {
    ok,
    base: diff?.base ?? null,
    head: diff?.head ?? null,
    judged,
    unproven: isUnproven,
    tests: testsOf(outcome).map(testToJson),
    findings,
    strength: strength ? strengthCounts(strength) : null,
    borrowed_packages: isQuick,
    reused: isEarlier,
  };
}
