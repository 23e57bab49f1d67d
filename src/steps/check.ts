// The two programs that judge: `try-proofs` before the developer's turn, and `check` after it.
import { isRed } from "../checks/proof.ts";
import type { NewFinding } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import type { ProofVerdict, Showing, Verdict } from "../engine/verdict.ts";
import type { Run } from "../run/context.ts";
import { conflictFindings } from "./deliver.ts";
import { ruleOnHead, subjectOf } from "./judge/catalog.ts";
import { Change } from "./judge/change.ts";
import { runChecks } from "./judge/checks.ts";
import { hintsOf, weakeningsOf } from "./judge/concerns.ts";
import { hiddenFailures } from "./judge/hidden.ts";
import { inJudgingTurn, Judge } from "./judge/judge.ts";
import { proveAll, tryOnBase } from "./judge/proofs.ts";
import { objection, type Ending } from "./program.ts";

interface Tried {
  ac: string;
  command: string | null;
  base?: Showing;
  note?: string;
}

function nothingProven(proofs: readonly Tried[]): NewFinding {
  const line = ({ ac, command, base, note }: Tried): string => {
    if (command === null || !base) return `${ac}: no command`;
    const seen = base.expectedPassed
      ? "its test passes"
      : base.kind === "passed"
        ? "it passes"
        : `${base.kind}: ${base.why}`;
    return `${ac}: ${command}\n  Without the change, ${seen}.${note === undefined ? "" : ` It counts as holds: ${note}.`}`;
  };
  return {
    severity: "blocking",
    area: "tests",
    summary:
      "The proofs prove nothing: at least one test must run, and fail without the change because the behaviour is missing.",
    detail: proofs.map(line).join("\n"),
  };
}

/** The same proofs were red on an older base, so there is nothing left for an agent to do. */
function baseHasTheFix(state: State): Ending["problem"] {
  if (state.redBase === null || state.redBase === state.base) return undefined;
  return {
    reason: `the base branch ${state.baseBranch} has gained the fix: the proofs that failed on it before now pass without this change`,
    fix: `if the ticket is done, end the run with gantry cancel ${state.run}; otherwise edit the ticket to say what is left`,
  };
}

async function tryAll(run: Run, step: string, signal: AbortSignal): Promise<Ending> {
  const { state } = run;
  // Half of a merge is no tree to judge. The check after the developer's turn does it.
  if (state.conflict) return { outcome: "useful" };
  const change = await Change.between(run, state.base, state.head);
  const trial = await tryOnBase(new Judge(run, step, signal), await change.baseSide(), state.proofs, state.trial);
  const findings = (await weakeningsOf(state, change)).findings.filter(({ area }) => area === "tests");

  if (state.pipeline.requireProven && !trial.proofs.some(({ showing }) => isRed(showing))) {
    const problem = baseHasTheFix(state);
    if (problem) return { outcome: "blocked", problem, trial };
    findings.push(
      nothingProven(
        state.proofs.map((proof) => ({ ...proof, base: trial.proofs.find(({ ac }) => ac === proof.ac)?.showing })),
      ),
    );
  }
  return { outcome: findings.length > 0 ? "useless" : "useful", findings, trial };
}

function failedProof({ ac, command, head, base, flaky }: ProofVerdict): NewFinding {
  if (!command || !head) return { severity: "blocking", area: "tests", summary: `${ac} has no proof.` };
  // A test that is skipped or not found on both sides is so whatever the code does.
  const neverRuns = head.kind === base?.kind && (head.kind === "skipped" || head.kind === "no-tests");
  return {
    severity: "blocking",
    area: flaky || neverRuns ? "tests" : "code",
    summary: `The proof of ${ac} ${flaky ? "is flaky; it passed once and failed once" : "fails"} (${command}): ${head.why}`,
    detail: head.output,
  };
}

/** Runs the tests that once proved each criterion, where they have been rewritten since. */
async function rewrittenProofs(judge: Judge, change: Change): Promise<Verdict["rewritten"]> {
  const { ticket, provenBy, proofs } = judge.run.state;
  const found: Verdict["rewritten"] = [];
  for (const { id: ac, text } of ticket.criteria) {
    const earlier = provenBy.get(text);
    if (!earlier) continue;
    const side = await change.withTestsOf(await Change.between(judge.run, earlier.base, earlier.head));
    const now = proofs.find((proof) => proof.ac === ac);
    if (!side && now?.command === earlier.command && now.expect === earlier.expect) continue;
    const shown = (await judge.show(side ?? change.headSide, [{ ac, ...earlier }])).get(ac);
    if (shown && shown.kind !== "passed" && !shown.expectedPassed)
      found.push({ ac, provenAt: earlier.head, why: shown.why });
  }
  return found;
}

async function checkAll(run: Run, step: string, signal: AbortSignal): Promise<Ending> {
  const { state } = run;
  const { base, head } = state;
  if (state.conflict) return objection(state, step, "failed", conflictFindings(run, state.conflict.paths));

  const judge = new Judge(run, step, signal);
  const subject = subjectOf(run);
  const change = await Change.between(run, base, head);
  // The built-in checks only read git, so they work while the proofs' processes do.
  const ruled = ruleOnHead(subject);
  ruled.catch(() => undefined);
  const judged = await proveAll(judge, change, state.proofs, state.trial);
  const proofs = state.ticket.criteria.map(
    ({ id }): ProofVerdict => judged.find(({ ac }) => ac === id) ?? { ac: id, command: null, result: "failed" },
  );
  const failed = proofs.filter(({ result }) => result === "failed");
  const checks = await runChecks(judge, change, subject, failed.length === 0);
  const hidden = await hiddenFailures(
    judge,
    change,
    checks.flatMap(({ passedTests }) => passedTests ?? []),
  );
  const { concerns: weakenings, findings: weakened } = await weakeningsOf(state, change, hidden);
  const concerns = [...weakenings, ...(await hintsOf(change, proofs, weakenings))];
  const ruling = await ruled;
  const changedLines = ((await subject.branch?.files()) ?? []).reduce((sum, { lines }) => sum + (lines ?? 0), 0);
  const verdict = {
    head,
    base,
    proofs,
    checks: checks.map((each) => each.verdict),
    concerns,
    changedLines,
    ...ruling.verdict,
  };
  if (ruling.problem) return { outcome: "blocked", verdict, problem: ruling.problem };

  const broken = checks.filter(({ brokenOnBase }) => brokenOnBase !== undefined);
  if (broken.length > 0) {
    const reasons = broken.map(
      (each) => `the check ${each.verdict.name} also fails on the untouched base: it ${each.brokenOnBase ?? ""}`,
    );
    const fix = `mend it on ${state.baseBranch} (resume merges that in), or correct the check or worktree.setup and add --reload-config`;
    return { outcome: "blocked", verdict, problem: { reason: reasons.join("\n"), fix } };
  }

  const findings = [
    ...failed.map(failedProof),
    ...checks.flatMap(({ finding }) => finding ?? []),
    ...weakened,
    ...ruling.findings,
  ];
  if (state.pipeline.requireProven && failed.length === 0 && !proofs.some(({ result }) => result === "proven")) {
    const problem = baseHasTheFix(state);
    if (problem) return { outcome: "blocked", verdict, problem };
    findings.push(nothingProven(proofs));
  }
  if (findings.length === 0 && change.paths.length === 0) {
    findings.push({ severity: "blocking", area: "code", summary: "The branch changes nothing." });
  }
  return findings.length === 0
    ? { outcome: "passed", verdict: { ...verdict, rewritten: await rewrittenProofs(judge, change) } }
    : { ...objection(state, step, "failed", findings), verdict };
}

export const tryProofs = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  inJudgingTurn(run, signal, () => tryAll(run, step, signal));

export const check = (run: Run, step: string, signal: AbortSignal): Promise<Ending> =>
  inJudgingTurn(run, signal, () => checkAll(run, step, signal));
