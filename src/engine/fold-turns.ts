import { agentsAt } from "./agents.ts";
import { worksAlone } from "./alone.ts";
import { askFor } from "./consent.ts";
import type { Event, TurnReport, TurnResult, TurnStarted, Usage, Written } from "./events.ts";
import { forgetRejections, noteObjections, raise, respond, reviewAgain, withdrawFindings } from "./findings.ts";
import { hasHandoff, isReview, isTesters, movesOn, seatOf, stepOf, writesCode } from "./pipeline.ts";
import { withProbes } from "./probes.ts";
import { criterionOf, isRequest, withProofs } from "./requests.ts";
import { takeProbed } from "./side-effects.ts";
import { asHeard, specialistAt } from "./specialists.ts";
import type { Seat, State } from "./state.ts";
import { currentVisit, voidWork } from "./transitions.ts";
import { OUT_OF_SCOPE } from "./validate.ts";

const FINISHED: readonly TurnResult["kind"][] = ["answered", "asked", "rejected"];

export function endTurn(
  state: State,
  { turn: number, result, usage, sandboxed }: Extract<Event, { type: "turn-ended" }>,
): void {
  const visit = currentVisit(state);
  const seat = visit.seats.find((each) => each.running?.turn === number);
  const turn = seat?.running;
  if (!seat || !turn) throw new Error(`turn ${number} is not running`);
  seat.running = null;
  state.synced = false;
  seat.held = null;
  if (!turn.takes) charge(state, result, usage);
  // A turn that broke off has no price with any agent.
  if (!turn.takes && usage?.usd === undefined && FINISHED.includes(result.kind)) state.unpricedRole = turn.role;
  if (result.kind !== "unusable" && result.kind !== "lost" && !turn.takes) state.sandboxed.add(sandboxed ?? false);
  if ("written" in result && result.written) takeCommit(state, turn, result.written);
  for (const each of result.leftOut ?? []) state.leftOut.set(each.path, each);
  if (fallBack(state, seat, turn, result)) return;
  seat.waits = result.kind === "rate-limited" ? seat.waits + 1 : 0;

  switch (result.kind) {
    case "answered": {
      const account = asHeard(stepOf(state.pipeline, turn.step), turn.focus, result.account);
      seat.outcome = account.outcome;
      takeAccount(state, turn, account);
      // The validator's tests have joined the branch, so the check goes again. Its own approval stands.
      // So it does if the project's checks ran beside this turn, and their results are not yet in the verdict.
      const isUnchecked = account.tests?.length || state.verdict?.isPartial;
      if (isUnchecked && account.outcome === "approved") state.interruptions.add("verdict");
      // Held work is taken with no agent, so what a person has since told its author needs a turn of its own.
      if (turn.takes && state.directives.some(({ role, isHeard }) => role === turn.role && !isHeard))
        state.interruptions.add("turn-allowed");
      if (worksAlone(state, turn.step) && movesOn(stepOf(state.pipeline, turn.step), account.outcome))
        if (state.proofs.every(({ command }) => command === null)) state.interruptions.add("no-proof");
      if (!result.proposal) return;
      raise(state, [result.proposal], turn.role, null);
      if (movesOn(stepOf(state.pipeline, turn.step), account.outcome)) state.interruptions.add("proposal");
      return;
    }
    case "asked":
      seat.question = { id: `Q${state.questions.length + 1}`, role: turn.role, question: result.question };
      seat.setback = null;
      state.questions.push(seat.question);
      return;
    case "blocked":
      seat.stop = { status: "blocked", cause: "agent", reason: `the ${turn.role} cannot go on: ${result.reason}` };
      if (result.fix !== undefined) Object.assign(seat.stop, { fix: result.fix, remedies: result.remedies });
      seat.setback = null;
      return;
    case "unusable":
      seat.stop = {
        status: "blocked",
        cause: "problem",
        reason: result.reason,
        fix: result.fix,
        remedies: result.remedies,
      };
      return;
    case "rejected":
      if (result.held) {
        seat.held = { kept: result.kept, account: result.held, paths: result.protectedPaths };
        seat.stop = askFor(state, "protected");
        return;
      }
      noteObjections(state, turn.step, [result.finding]);
      visit.outcome = OUT_OF_SCOPE;
      visit.rejected = { paths: result.paths, protectedPaths: result.protectedPaths };
      raise(state, [result.finding], "gantry", null);
      return;
    case "crashed":
      seat.crashes += 1;
      seat.setback = { reason: result.reason, kept: result.kept };
      return;
    case "rate-limited":
    case "lost":
      if (result.kind === "rate-limited") seat.waitUntil = result.until;
      else if (result.loginRenewed) seat.renewals += 1;
      if (result.kept !== undefined) seat.setback = { reason: "it was interrupted", kept: result.kept };
      return;
  }
}

function charge({ cost }: State, { kind }: TurnResult, usage: Usage = {}): void {
  const isTurn = kind !== "rate-limited" && kind !== "unusable";
  cost.turns += Number(isTurn);
  cost.unpriced += Number(isTurn && usage.usd === undefined);
  if (usage.usd !== undefined) cost.usd = Math.round(((cost.usd ?? 0) + usage.usd) * 1e6) / 1e6;
  cost.inputTokens += usage.inputTokens ?? 0;
  cost.outputTokens += usage.outputTokens ?? 0;
  cost.premiumRequests += usage.premiumRequests ?? 0;
}

function takeCommit(
  state: State,
  turn: TurnStarted,
  { commit, conflicts, imported = [], restored = [] }: Written,
): void {
  const { verdict, probed } = state;
  voidWork(state);
  // The validator only adds tests, so what was shown of the code stays true. That verdict names its head, and readies no other.
  if (isReview(stepOf(state.pipeline, turn.step)))
    Object.assign(state, { verdict: verdict && { ...verdict, checks: [], risks: undefined }, probed });
  currentVisit(state).startsOver = false;
  state.head = commit;
  state.imported.push(...imported);
  for (const path of restored) state.leftOut.delete(path);
  if (!isReview(stepOf(state.pipeline, turn.step))) state.lastWriter = turn.step;
  state.hasCode ||= writesCode(stepOf(state.pipeline, turn.step));
  state.conflict = state.conflict && conflicts ? { ...state.conflict, paths: conflicts } : null;
}

function takeAccount(state: State, turn: TurnStarted, account: TurnReport): void {
  const step = stepOf(state.pipeline, turn.step);
  const seat = seatOf(turn.step, turn.focus);
  const passes = movesOn(step, account.outcome);

  const covered = (turn.covers ?? []).map((focus) => ({
    seat: seatOf(turn.step, focus),
    isSpecialist: specialistAt(step, focus),
  }));
  const reviewers = [seat, ...covered.filter(({ isSpecialist }) => !isSpecialist).map((each) => each.seat)];

  if (isReview(step)) for (const each of reviewers) reviewAgain(state, each, passes);
  else if (passes) respond(state, turn.findings, account.responses ?? []);
  else forgetRejections(state);
  raise(state, account.findings ?? [], turn.role, isReview(step) ? seat : null);

  const proofs = account.proofs ? withProofs(state, account.proofs) : state.proofs;
  if (JSON.stringify(proofs) !== JSON.stringify(state.proofs)) {
    voidWork(state);
    state.proofs = proofs;
    state.redBase = null;
  }
  if (account.proofs?.some(({ ac }) => !isRequest(criterionOf(state, ac))))
    state.nothingToProve = account.nothingToProve || null;
  if (isTesters(step)) state.isRevising = false;
  if (isReview(step)) state.lastRead = null;
  state.lastObjections.delete(turn.step);
  if (account.criteria && turn.focus !== null && state.parent?.siblings?.[turn.focus])
    state.siblingCriteria.proposed[turn.focus] = account.criteria;
  else if (account.criteria) state.proposed = account.criteria;
  if (passes) state.approvals.set(seat, account.outcome);
  // What the one reviewer holds against the work is its own to judge again.
  for (const each of covered) {
    state.approvals.set(each.seat, "approved");
    state.coveredBy.set(each.seat, seat);
  }
  state.coveredBy.delete(seat);
  if (isReview(step) && !passes) state.objections.set(seat, account.outcome);
  else state.objections.delete(seat);
  if (hasHandoff(step, "review") && !state.verdict?.correction?.isSmall)
    for (const each of reviewers) state.readWhole.set(each, turn.head);

  if (writesCode(step) && passes) {
    // A finding may have been about these words alone.
    if ((account.description ?? state.description) !== state.description) state.objections.clear();
    state.title = account.title ?? state.title;
    state.description = account.description ?? state.description ?? account.summary;
    for (const { heading, text } of account.sections ?? []) state.sections.set(heading.toLowerCase(), text);
  }
  // After `test-wrong`, the code may turn out right with no further turn of its author's.
  if (writesCode(step) && !passes) {
    state.title ??= account.title ?? null;
    state.description ??= account.description ?? null;
  }
  noteTests(state, account);
  state.probes = withProbes(state.probes, account.probes ?? []);
  if (account.probed) takeProbed(state, account.probed, passes);
  state.accounts.set(seat, account);
  for (const text of account.assumptions ?? []) state.assumptions.add(text);
  for (const text of account.deviations ?? []) state.deviations.add(text);
  for (const explanation of account.explanations ?? []) {
    state.explanations.set(explanation.file, explanation);
    state.reasons.set(`${turn.role} ${explanation.ac} ${explanation.file}`, { ...explanation, role: turn.role });
  }
}

/** Takes from a turn's account what it says of the tests. */
function noteTests(state: State, { tests = [], reworks = [], wrongPatches = [] }: TurnReport): void {
  state.addedTests = [
    ...state.addedTests.map((test) => ({
      ...test,
      reworked: reworks.find(({ file }) => test.files.includes(file)) ?? test.reworked,
    })),
    ...tests,
  ];
  if (reworks.length > 0)
    withdrawFindings(
      state,
      reworks.map(({ file }) => file),
    );
  state.wrongPatches = [...state.wrongPatches, ...wrongPatches];
}

/**
 * Passes the seat to the role's next agent when this one is rate-limited, unusable or out of attempts.
 * When none is left and one was only rate-limited, the seat waits for it. False if the result stands as it is.
 */
function fallBack(state: State, seat: Seat, { role, step, focus }: TurnStarted, result: TurnResult): boolean {
  const count = agentsAt(state, role, step, focus).length;
  const crashedOut = result.kind === "crashed" && seat.crashes >= state.config.limits.crashes;
  if (count === 1 || !(crashedOut || result.kind === "rate-limited" || result.kind === "unusable")) return false;

  if (result.kind === "rate-limited") seat.limitedUntil = Math.min(seat.limitedUntil ?? Infinity, result.until);
  if (seat.fallbacks + 1 < count) seat.fallbacks += 1;
  else if (seat.limitedUntil === null) return false;
  else Object.assign(seat, { waitUntil: seat.limitedUntil, waits: seat.waits + 1, fallbacks: 0, limitedUntil: null });
  seat.crashes = 0;
  seat.setback = result.kept === undefined ? null : { reason: "another agent could not finish it", kept: result.kept };
  return true;
}
