import type { NewFinding } from "../engine/events.ts";
import { lastReadByAll, SMALL_CORRECTION } from "../engine/rereading.ts";
import { standingTests, type State } from "../engine/state.ts";
import type { Verdict } from "../engine/verdict.ts";
import { changedFiles } from "../git/changes.ts";
import { Diff } from "../git/diff.ts";
import { isAncestor } from "../git/repo.ts";
import type { Subject } from "../judge/check.ts";
import { hopelessChecks } from "../judge/commands/base.ts";
import { isInert } from "../judge/inert.ts";
import { judge } from "../judge/judge.ts";
import { UNPROVEN } from "../judge/proofs/check.ts";
import { whyEarlierProofFails } from "../judge/proofs/prove.ts";
import { type Report, resultOf } from "../judge/report/report.ts";
import { risksOf } from "../judge/risks.ts";
import { matchingSpecialists } from "../judge/rules/specialists.ts";
import { tryPatches } from "../judge/strength/patches.ts";
import type { Run } from "../run/context.ts";
import { allSettled } from "../system/batches.ts";
import { Trees } from "../workspace/trees.ts";
import { conflictFindings } from "./deliver.ts";
import { type Ending, objection } from "./program.ts";
import { resolutionsIn } from "./resolutions.ts";
import { judging, subjectOf } from "./subject.ts";
import { checksIn, findingsIn, problemIn } from "./verdict.ts";
import { unmendedOn, unmendedProblem } from "./verified-branch.ts";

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
  const proofs = {
    list: state.proofs,
    only: "base" as const,
    optional: state.nothingToProve !== null,
  };
  const subject = { ...subjectOf(run), proofs };
  const judged = judge(subject, trees, { only: ["proof", "weakened"] });
  const broken = state.hasCode ? Promise.resolve([]) : hopelessChecks(subject, trees);
  await allSettled([judged, broken]);
  const report = await judged;
  const trial = resultOf(report, "proof")?.trial;
  const problem = baseHasTheFix(state, report) ?? problemIn(state, await broken);
  if (problem) return { outcome: "blocked", problem, trial };
  const findings = findingsIn(report).filter(({ area }) => area === "tests");
  return { outcome: findings.length > 0 ? "useless" : "useful", findings, trial };
}

/** Runs the tests that once proved each criterion, where they have been rewritten since. */
async function rewrittenProofs(
  run: Judged,
  subject: Subject & { diff: Diff },
  trees: Trees,
): Promise<Verdict["rewritten"]> {
  const { ticket, provenBy, proofs } = run.state;
  const found: Verdict["rewritten"] = [];
  for (const { id: ac, text } of ticket.criteria) {
    const earlier = provenBy.get(text);
    if (!earlier) continue;
    const why = await whyEarlierProofFails(
      subject,
      trees,
      earlier,
      proofs.find((proof) => proof.ac === ac),
    );
    if (why !== undefined) found.push({ ac, provenAt: earlier.head, why });
  }
  return found;
}

async function correctionIn({ state, repo }: Judged, diff: Diff): Promise<Verdict["correction"]> {
  const since = lastReadByAll(state);
  if (since === undefined || !(await isAncestor(repo.git, since, diff.head))) return undefined;
  // What a merge of the base has brought is nobody's correction.
  const own = new Set(await diff.paths());
  const isMerged = !(await isAncestor(repo.git, diff.base, since));
  const files = (await changedFiles(repo.git, since, diff.head)).filter(({ path }) => !isMerged || own.has(path));
  return { since, isSmall: files.reduce((sum, { lines }) => sum + (lines ?? 1), 0) <= SMALL_CORRECTION };
}

async function checkAll(run: Run, step: string, trees: Trees): Promise<Ending> {
  const { state } = run;
  const { base, head, ticket } = state;
  if (state.conflict) return objection(state, step, "failed", conflictFindings(run, state.conflict.paths));

  const list = state.proofs.filter(({ ac }) => ticket.criteria.some(({ id }) => id === ac));
  const proofs = { list, optional: state.nothingToProve !== null, added: standingTests(state) };
  const subject = { ...subjectOf(run), proofs };
  const report = await judge(subject, trees, { stage: "check" });
  const judged = resultOf(report, "proof")?.proofs ?? [];
  const files = await subject.diff.files();
  const specialists = await matchingSpecialists(subject);
  const isUnproven =
    state.pipeline.requireProven && subject.proofs.optional && !judged.some(({ result }) => result === "proven");
  const inert = await isInert(subject.diff, subject.paths);
  const verdict: Verdict = {
    unproven: !isUnproven ? undefined : inert ? "inert" : "code",
    isInert: inert || undefined,
    correction: await correctionIn(run, subject.diff),
    head,
    base,
    ...checksIn(report),
    proofs: ticket.criteria.map(
      ({ id }) => judged.find(({ ac }) => ac === id) ?? { ac: id, command: null, result: "failed" },
    ),
    added: resultOf(report, "proof")?.added,
    strength: resultOf(report, "strength")?.strength,
    resolutions: await resolutionsIn(subject.diff),
    changedLines: files.reduce((sum, { lines }) => sum + (lines ?? 0), 0),
    specialists: specialists.length > 0 ? specialists : undefined,
  };
  const problem = problemIn(state, report.results) ?? baseHasTheFix(state, report);
  if (problem) return { outcome: "blocked", verdict, problem };

  const unproved = ticket.criteria.filter(({ id }) => !list.some(({ ac }) => ac === id));
  const findings: NewFinding[] = [
    ...unproved.map(({ id }): NewFinding => ({ severity: "blocking", area: "tests", summary: `${id} has no proof.` })),
    ...findingsIn(report),
  ];
  if (findings.length === 0 && files.length === 0)
    findings.push({ severity: "blocking", area: "code", summary: "The branch changes nothing." });
  if (findings.length > 0) return { ...objection(state, step, "failed", findings), verdict };
  const unmended = state.follows ? await unmendedOn(run, state.follows.commit, verdict, trees) : [];
  if (unmended.length > 0)
    return { outcome: "blocked", verdict: { ...verdict, unmended }, problem: unmendedProblem(state, unmended) };

  const passing = state.wrongPatches.filter(({ result }) => result === "passes");
  const patches = await tryPatches(subject, trees, [...verdict.proofs, ...(verdict.added ?? [])], passing);
  return {
    outcome: "passed",
    verdict: {
      ...verdict,
      patches,
      risks: await risksOf(subject, verdict.strength),
      rewritten: await rewrittenProofs(run, subject, trees),
    },
  };
}

export const tryProofs = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  judging(run, step, signal, (trees) => tryAll(run, trees));

export const check = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  judging(run, step, signal, (trees) => checkAll(run, step, trees));
