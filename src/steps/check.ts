import type { NewFinding } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import type { Verdict } from "../engine/verdict.ts";
import { Diff } from "../git/diff.ts";
import { judge } from "../judge/judge.ts";
import { UNPROVEN } from "../judge/proofs/check.ts";
import { runProofs } from "../judge/proofs/prove.ts";
import { type Report, resultOf } from "../judge/report/report.ts";
import { matchingSpecialists } from "../judge/rules/specialists.ts";
import { headOf, withEarlierTests } from "../judge/variants.ts";
import type { Run } from "../run/context.ts";
import { Trees } from "../workspace/trees.ts";
import { conflictFindings } from "./deliver.ts";
import { type Ending, objection } from "./program.ts";
import { judging, rulesOf, subjectOf } from "./subject.ts";
import { checksIn, findingsIn, problemIn } from "./verdict.ts";

// The two programs that judge: `try-proofs` before the developer's turn, and `check` after it.

type Judged = Pick<Run, "state" | "repo">;

/** The same proofs were red on an older base, so there is nothing left for an agent to do. */
function baseHasTheFix(state: State, report: Report): Ending["problem"] {
  const isUnproven = resultOf(report, "proof")?.problems.some(({ kind }) => kind === UNPROVEN);
  if (!isUnproven || state.redBase === null || state.redBase === state.base) return undefined;
  return {
    reason: `the base branch ${state.baseBranch} has gained the fix: the proofs that failed on it before now pass without this change`,
    fix: `if the ticket is done, end the run with gantry cancel ${state.run}; otherwise edit the ticket to say what is left`,
  };
}

async function tryAll(run: Judged, trees: Trees): Promise<Ending> {
  const { state } = run;
  // Half of a merge is no tree to judge. The check after the developer's turn does it.
  if (state.conflict) return { outcome: "useful" };
  const proofs = { list: state.proofs, trial: state.trial, only: "base" as const };
  const report = await judge({ ...subjectOf(run), proofs }, trees, { only: ["proof", "weakened"] });
  const trial = resultOf(report, "proof")?.trial;
  const problem = baseHasTheFix(state, report);
  if (problem) return { outcome: "blocked", problem, trial };
  const findings = findingsIn(report).filter(({ area }) => area === "tests");
  return { outcome: findings.length > 0 ? "useless" : "useful", findings, trial };
}

/** Runs the tests that once proved each criterion, where they have been rewritten since. */
async function rewrittenProofs(run: Judged, diff: Diff, trees: Trees): Promise<Verdict["rewritten"]> {
  const { ticket, provenBy, proofs } = run.state;
  const found: Verdict["rewritten"] = [];
  for (const { id: ac, text } of ticket.criteria) {
    const earlier = provenBy.get(text);
    if (!earlier) continue;
    const variant = await withEarlierTests(diff, new Diff(run.repo, earlier.base, earlier.head), rulesOf(run));
    const now = proofs.find((proof) => proof.ac === ac);
    if (!variant && now?.command === earlier.command && now.expect === earlier.expect) continue;
    const result = (await runProofs(trees, variant ?? headOf(diff), [{ ac, ...earlier }])).get(ac);
    if (result && result.kind !== "passed" && !result.expectedPassed)
      found.push({ ac, provenAt: earlier.head, why: result.why });
  }
  return found;
}

async function checkAll(run: Run, step: string, trees: Trees): Promise<Ending> {
  const { state } = run;
  const { base, head, ticket } = state;
  if (state.conflict) return objection(state, step, "failed", conflictFindings(run, state.conflict.paths));

  const list = state.proofs.filter(({ ac }) => ticket.criteria.some(({ id }) => id === ac));
  const subject = { ...subjectOf(run), proofs: { list, trial: state.trial } };
  const report = await judge(subject, trees, { stage: "check" });
  const judged = resultOf(report, "proof")?.proofs ?? [];
  const [files, specialists] = [await subject.diff.files(), await matchingSpecialists(subject)];
  const verdict: Verdict = {
    ...{ head, base, ...checksIn(report) },
    proofs: ticket.criteria.map(
      ({ id }) => judged.find(({ ac }) => ac === id) ?? { ac: id, command: null, result: "failed" },
    ),
    changedLines: files.reduce((sum, { lines }) => sum + (lines ?? 0), 0),
    specialists: specialists.length > 0 ? specialists : undefined,
  };
  const problem = problemIn(report) ?? baseHasTheFix(state, report);
  if (problem) return { outcome: "blocked", verdict, problem };

  const unproved = ticket.criteria.filter(({ id }) => !list.some(({ ac }) => ac === id));
  const findings: NewFinding[] = [
    ...unproved.map(({ id }): NewFinding => ({ severity: "blocking", area: "tests", summary: `${id} has no proof.` })),
    ...findingsIn(report),
  ];
  if (findings.length === 0 && files.length === 0)
    findings.push({ severity: "blocking", area: "code", summary: "The branch changes nothing." });
  return findings.length === 0
    ? { outcome: "passed", verdict: { ...verdict, rewritten: await rewrittenProofs(run, subject.diff, trees) } }
    : { ...objection(state, step, "failed", findings), verdict };
}

export const tryProofs = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  judging(run, step, signal, (trees) => tryAll(run, trees));

export const check = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  judging(run, step, signal, (trees) => checkAll(run, step, trees));
