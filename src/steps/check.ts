import { remoteOfConfig } from "../config/sections/runner.ts";
import type { NewFinding } from "../engine/events.ts";
import { stepsAfter } from "../engine/graph.ts";
import { hasHandoff, stepOf } from "../engine/pipeline.ts";
import { proofsToJudge } from "../engine/requests.ts";
import { lastReadByAll, SMALL_CORRECTION } from "../engine/rereading.ts";
import { maxRounds, standingTests, type State } from "../engine/state.ts";
import { isNoteFile } from "../engine/teaching.ts";
import type { ProofVerdict, Trial, Verdict } from "../engine/verdict.ts";
import { changedFiles } from "../git/changes.ts";
import type { Diff } from "../git/diff.ts";
import { changeSince } from "../git/merge.ts";
import { isAncestor } from "../git/repo.ts";
import type { Subject } from "../judge/check.ts";
import { hopelessChecks } from "../judge/commands/base.ts";
import { isInert } from "../judge/inert.ts";
import { judge } from "../judge/judge.ts";
import { runProbes } from "../judge/probes.ts";
import { provesChange, UNPROVEN } from "../judge/proofs/check.ts";
import { whyEarlierProofFails } from "../judge/proofs/prove.ts";
import { type Report, resultOf } from "../judge/report/report.ts";
import { isPlainLine, risksOf, toPointOut } from "../judge/risks.ts";
import { matchingSpecialists } from "../judge/rules/specialists.ts";
import { tryPatches } from "../judge/strength/patches.ts";
import { judgeSuspects } from "../judge/suspects.ts";
import type { Run } from "../run/context.ts";
import { allSettled } from "../system/batches.ts";
import { anyPattern } from "../toolchains/all.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { mayShareService } from "../workspace/sandbox/outside.ts";
import type { Trees } from "../workspace/trees.ts";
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

/** The tester hears this once for each command, since a build that the ticket is to mend stops a command in the same way. */
function unstarted(state: State, trial: Trial | undefined): NewFinding[] {
  // It is to save turns, so it never takes the last round.
  if (state.round + 1 >= maxRounds(state)) return [];
  const earlier = state.trial;
  return (trial?.proofs ?? [])
    .filter(({ command, isUnstarted }) => isUnstarted && !earlier?.proofs.some((each) => each.command === command))
    .map(({ ac, command, showing }) => ({
      severity: "blocking",
      area: "tests",
      summary: `The proof of ${ac} (${command ?? ""}) fails in the same way without your tests, so it does not get as far as them: ${showing.why}`,
      detail: `Correct the command. If only the change can make it get that far, give it again as it is.\n\n${showing.output ?? ""}`,
    }));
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
  const findings = [...findingsIn(report).filter(({ area }) => area === "tests"), ...unstarted(state, trial)];
  return { outcome: findings.length > 0 ? "useless" : "useful", findings, trial };
}

/** Runs the tests that once proved each criterion, where they have been rewritten since. */
async function rewrittenProofs(
  run: Judged,
  subject: Subject & { diff: Diff },
  trees: Trees,
): Promise<Verdict["rewritten"]> {
  const { ticket, provenBy } = run.state;
  const found: Verdict["rewritten"] = [];
  for (const { id: ac, text } of ticket.criteria) {
    const earlier = provenBy.get(text);
    const now = subject.proofs?.list.find((proof) => proof.ac === ac);
    // A request that a later one has replaced is shown as unproven, and no ticket holds its words.
    if (!earlier || (now?.since !== undefined && now.command === null)) continue;
    const why = await whyEarlierProofFails(subject, trees, earlier, now);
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

/** Whether the approvals from before a request still stand. Only a pipeline that sizes itself lets them. */
async function needsNoReading(
  { lastRead, pipeline }: State,
  subject: Subject & { diff: Diff },
  { specialists = [], concerns }: Verdict,
): Promise<boolean> {
  if (!lastRead || !pipeline.sentence || specialists.some(({ blocks }) => blocks)) return false;
  const diff = await changeSince(subject.diff, lastRead.head);
  const changed = await diff.paths();
  return !concerns.some(({ path }) => changed.includes(path)) && (await isPlainLine({ ...subject, diff }));
}

const MISSING_NAME = anyPattern("missingName", "missingModule");

/** A tester that has not seen the branch may have guessed a name that the ticket leaves open. It gets one look. */
function blindGuesses({ follows, judged }: State, proofs: readonly ProofVerdict[]): NewFinding[] {
  const isGuess = ({ result, head }: ProofVerdict): boolean =>
    result === "failed" && (head?.kind !== "failed" || MISSING_NAME.test(head.why));
  const guessed = follows && !judged ? proofs.filter(isGuess).map(({ ac }) => ac) : [];
  const summary = `The proofs of ${guessed.join(", ")} did not get as far as their assertions. You now have the branch. If it has other names or places than you expected, and the ticket leaves those open, use them. Change no expected result.`;
  return guessed.length > 0 ? [{ severity: "blocking", area: "tests", summary }] : [];
}

/** Below this, the checks are over before an agent has read its prompt. */
const WORTH_OVERLAPPING = 10_000;

/**
 * Whether the project's checks may run beside the validator's turn. They passed before this correction, which the
 * validator or a later step asked for, so they are unlikely to waste that turn.
 */
async function mayOverlap({ state, workspace }: Run, step: string): Promise<boolean> {
  const { pipeline, config, judged, accounts, approvals, objections } = state;
  const [next = ""] = stepsAfter(pipeline, step, (each) => each.kind !== "program");
  const isValidatorNext = accounts.has(next) && hasHandoff(stepOf(pipeline, next), "validation");
  const checks = judged?.checks ?? [];
  return (
    isValidatorNext &&
    !approvals.has(next) &&
    !objections.has(next) &&
    checks.every(({ result }) => result !== "failed") &&
    checks.reduce((sum, { ms = 0 }) => sum + ms, 0) >= WORTH_OVERLAPPING &&
    !config.judge.oneAtATime &&
    !remoteOfConfig(config) &&
    (await chooseSandbox(workspace, config)) !== undefined &&
    !(await mayShareService(workspace))
  );
}

async function reportFor(
  run: Run,
  step: string,
  subject: Subject & { diff: Diff },
  trees: Trees,
): Promise<{ report: Report; isPartial?: true }> {
  const { judged, head, follows } = run.state;
  // Somebody else's branch gets no correction, so its owner should hear of everything at once.
  if (judged && judged.head !== head && !follows) {
    // A change over the size limit fails too, and goes on with a person's yes.
    const sendsBack = (report: Report): boolean => findingsIn(report).length > 0;
    const { report, hasFailed } = await judgeSuspects(subject, trees, judged, sendsBack);
    if (hasFailed || (await mayOverlap(run, step))) return { report, isPartial: true };
  }
  return { report: await judge(subject, trees, { stage: "check" }) };
}

async function checkAll(run: Run, step: string, trees: Trees): Promise<Ending> {
  const { state } = run;
  const { base, head, ticket } = state;
  if (state.conflict) return objection(state, step, "failed", conflictFindings(run, state.conflict));

  const list = proofsToJudge(state);
  const proofs = { list, optional: state.nothingToProve !== null, added: standingTests(state) };
  const subject = { ...subjectOf(run), proofs };
  const { report, isPartial } = await reportFor(run, step, subject, trees);
  const judged = resultOf(report, "proof")?.proofs ?? [];
  const files = await subject.diff.files();
  const notes = files.map(({ path }) => path).filter(isNoteFile);
  const specialists = await matchingSpecialists(subject);
  const isUnproven = state.pipeline.requireProven && subject.proofs.optional && !judged.some(provesChange);
  const inert = await isInert(subject.diff, subject.paths);
  const faults = resultOf(report, "strength");
  const verdict: Verdict = {
    unproven: !isUnproven ? undefined : inert ? "inert" : "code",
    isInert: inert || undefined,
    isPartial,
    correction: await correctionIn(run, subject.diff),
    head,
    base,
    ...checksIn(report),
    proofs: ticket.criteria.map(
      ({ id }) => judged.find(({ ac }) => ac === id) ?? { ac: id, command: null, result: "failed" },
    ),
    added: resultOf(report, "proof")?.added,
    strength: faults?.strength,
    noFaults: faults?.result === "skipped" && !faults.strength ? faults.summary : undefined,
    exports: resultOf(report, "exports")?.notices.map(({ file = "", message }) => ({ file, message })),
    resolutions: await resolutionsIn(subject.diff),
    ...(await toPointOut(subject)),
    notes: notes.length > 0 ? await (await import("./turn/notes.ts")).notesLeft(run, notes) : undefined,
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
  findings.push(...blindGuesses(state, judged));
  if (findings.length === 0 && files.length === 0)
    findings.push({ severity: "blocking", area: "code", summary: "The branch changes nothing." });
  if (findings.length > 0) return { ...objection(state, step, "failed", findings), verdict };
  const probed = state.probes.length > 0 ? await runProbes(trees, subject.diff, state.probes) : undefined;
  if (isPartial) return { outcome: "passed", verdict, probed };

  const unmended = state.follows ? await unmendedOn(run, state.follows.commit, verdict, trees) : [];
  if (unmended.length > 0)
    return { outcome: "blocked", verdict: { ...verdict, unmended }, problem: unmendedProblem(state, unmended) };

  const passing = state.wrongPatches.filter(({ result }) => result === "passes");
  const patches = await tryPatches(subject, trees, [...verdict.proofs, ...(verdict.added ?? [])], passing);
  return {
    outcome: "passed",
    probed,
    verdict: {
      ...verdict,
      patches,
      risks: await risksOf(subject, verdict.strength),
      rewritten: await rewrittenProofs(run, subject, trees),
      needsNoReading: (await needsNoReading(state, subject, verdict)) || undefined,
    },
  };
}

export const tryProofs = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  judging(run, step, signal, (trees) => tryAll(run, trees));

export const check = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  judging(run, step, signal, (trees) => checkAll(run, step, trees));
