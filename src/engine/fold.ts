import { criteriaAmendments } from "./amendments.ts";
import { rememberProven } from "./consent.ts";
import type { Entered, Event, Merged, ProgramEnded, Started } from "./events.ts";
import { applyToFeature } from "./feature/fold.ts";
import { noteObjections, raise, reviewAgain, sendsBack } from "./findings.ts";
import { applyMessage, askTicketQuestions, decisionIn } from "./fold-messages.ts";
import { endTurn } from "./fold-turns.ts";
import { APPROVAL_CAUSES } from "./messages.ts";
import { movesOn, onwardOutcome, seatOf, stepOf, writesCode } from "./pipeline.ts";
import { isRequest } from "./requests.ts";
import { seatsFor } from "./rereading.ts";
import { takeProbed } from "./side-effects.ts";
import { initialState, type Seat, type State } from "./state.ts";
import type { Ticket } from "./ticket.ts";
import { adoptCriteria, currentVisit, forgetFailures, seatAt, voidWork } from "./transitions.ts";

function begun(event: Started): State {
  const state = initialState(event);
  askTicketQuestions(state);
  return state;
}

/** The state that a record stands for. It changes none of the events, and decides nothing. */
export function fold(events: Iterable<Event>): State {
  let state: State | undefined;
  for (const event of events) {
    if (state) apply(state, event);
    else if (event.type === "started") state = begun(event);
    else break;
  }
  if (!state) throw new Error("a record begins with the event `started`");
  return state;
}

/** One step of `fold`. It updates `state` in place: a copy for each event would make long records quadratic. */
export function apply(state: State, event: Event): void {
  applyToRun(state, event);
  if (state.feature) applyToFeature(state, state.feature, event);
}

function applyToRun(state: State, event: Event): void {
  switch (event.type) {
    case "started":
      throw new Error("a run starts only once");
    case "entered":
      enter(state, event);
      return;
    case "skipped": {
      const step = stepOf(state.pipeline, event.step);
      currentVisit(state).outcome = onwardOutcome(step) ?? "";
      state.skipped.set(event.step, event.because);
      if (step.kind === "gate") adoptCriteria(state);
      return;
    }
    case "turn-started":
      seatAt(state, event.focus).running = event;
      currentVisit(state).maySkip = false;
      if (writesCode(stepOf(state.pipeline, event.step))) state.beforeCode ??= { head: event.head, base: state.base };
      state.lastTurn = event.turn;
      if (!event.takes) for (const each of state.directives) each.isHeard ||= each.role === event.role;
      return;
    case "turn-ended":
      endTurn(state, event);
      return;
    case "waited":
      seatAt(state, event.focus).waitUntil = null;
      state.synced = false;
      return;
    case "program-ended":
      endProgram(state, event);
      return;
    case "synced":
      state.tip = event.tip;
      state.synced = true;
      state.wantsBase = false;
      state.hasBaseMoved = false;
      return;
    case "head-moved":
      voidWork(state);
      forgetFailures(state);
      for (const seat of state.visit?.seats ?? []) seat.held = null;
      Object.assign(state, { head: event.head, tip: event.tip, base: event.base, conflict: null });
      if (state.follows && event.followed) state.follows.commit = event.followed;
      if (state.pr && event.pushed) state.pr = { ...state.pr, head: event.pushed };
      state.interruptions.add(event.kept === undefined ? "verdict" : "turn-lost");
      return;
    case "base-merged":
      takeMerge(state, event.merged);
      state.tip = event.tip;
      state.wantsBase = false;
      state.synced = false;
      state.interruptions.add("verdict");
      return;
    case "base-tried":
      Object.assign(state, { hasBaseMoved: false, synced: true, triedBase: { head: state.head, base: event.base } });
      return;
    case "documents-read":
    case "children-changed": {
      if (!state.feature) throw new Error("only a feature has documents and increments");
      // A person may have written the very document that the step is to draft.
      const step = state.visit && stepOf(state.pipeline, state.visit.step);
      if (step?.kind === "turn" && step.drafts) currentVisit(state).maySkip = true;
      return;
    }
    case "comments-read":
      state.comments = event.comments;
      return;
    case "ticket-changed":
      takeTicket(state, event.ticket);
      return;
    case "retrieved":
      // The other clone's turns are kept, since they cost money. Its checks are run again here.
      Object.assign(state, { verdict: null, trial: null, ci: null });
      applyMessage(state, { type: "retried" });
      return;
    case "stopped": {
      const { status, cause, reason, fix, remedies, held } = event;
      state.stop = { status, cause, reason, fix, remedies, held };
      if (APPROVAL_CAUSES.includes(cause)) state.gates += 1;
      if (cause === "gate") currentVisit(state).maySkip = false;
      if (status === "ready") state.isRevising = false;
      return;
    }
    default: {
      if (event.message !== undefined) state.messages.add(event.message);
      const decision = decisionIn(state, event);
      if (decision) state.decisions.push(decision);
      applyMessage(state, event);
    }
  }
}

function takeTicket(state: State, ticket: Ticket): void {
  const own = state.ticket.criteria.filter((each) => !isRequest(each));
  // Without criteria of its own, the ticket is shaped again.
  const requests = ticket.criteria.length > 0 ? state.ticket.criteria.filter(isRequest) : [];
  voidWork(state);
  state.amendments.push(...criteriaAmendments(own, ticket.criteria));
  state.ticket = { ...ticket, criteria: [...ticket.criteria, ...requests] };
  Object.assign(state, { proposed: null, redBase: null, hasCode: false, lastRead: null });
  Object.assign(state, { title: null, description: null, isShaped: false });
  forgetFailures(state);
  state.readWhole.clear();
  // Their criteria are those of the old text.
  state.probes = [];
  state.interruptions.add("ticket");
  askTicketQuestions(state);
}

function enter(state: State, { step: name, round, seats: given, maySkip, startsOver }: Entered): void {
  const seatings = given ?? seatsFor(state, name);
  const from = state.visit?.step;
  const isDevelopers = (step: string): boolean => writesCode(stepOf(state.pipeline, step));
  state.owesDeveloper =
    from !== undefined && state.skipped.has(from) && isDevelopers(from) && round !== state.proposedIn;
  if (state.interruptions.has("proposal")) state.proposedIn = round;
  state.wasProbeReturned ||= state.interruptions.has("side-effects");
  if (round > state.round && isDevelopers(name) && !state.conflict && !state.interruptions.has("side-effects"))
    state.developerFailures += 1;
  if (startsOver) {
    state.hasStrongerDeveloper = true;
    // Its first failure is no repeat of another agent's.
    state.lastObjections.clear();
  }
  const standing = seatings.flatMap(({ focus, outcome }) => (outcome === null ? [] : seatOf(name, focus)));
  for (const finding of state.unsettled)
    if (standing.includes(finding.reviewer ?? "") && sendsBack(finding))
      Object.assign(finding, { status: "open", ignored: true });
  const seats = seatings.map((seating): Seat => ({
    ...seating,
    crashes: 0,
    running: null,

    setback: null,
    waitUntil: null,
    waits: 0,
    renewals: 0,
    fallbacks: 0,
    limitedUntil: null,
    question: null,
    stop: null,
    held: null,
  }));
  const flags = { maySkip: maySkip ?? false, startsOver: startsOver ?? false };
  state.visit = { step: name, from, ...flags, seats, outcome: null, problem: null, rejected: null };
  state.skipped.delete(name);
  state.visited.add(name);
  if (state.interruptions.size > 0) state.interruptions.clear();
  state.round = round;
  state.impasse = null;
}

function endProgram(state: State, event: ProgramEnded): void {
  const visit = currentVisit(state);
  if (event.problem) visit.problem = { status: "blocked", cause: "problem", ...event.problem };
  else visit.outcome = event.outcome;

  noteObjections(state, event.step, event.findings ?? [], event.verdict);
  reviewAgain(state, event.step, movesOn(stepOf(state.pipeline, event.step), event.outcome));
  raise(state, event.findings ?? [], "gantry", event.step);
  if (event.trial ?? event.verdict) state.sandboxed.add(event.sandboxed ?? false);
  if (event.trial) {
    state.trial = event.trial;
    if (event.outcome === "useful") state.redBase = event.trial.base;
  }
  if (event.verdict) {
    const { head, checks } = event.verdict;
    const older = (state.judged?.checks ?? []).filter((old) => !checks.some(({ name }) => name === old.name));
    state.judged = { head, checks: [...checks, ...older] };
    state.verdict = event.verdict;
    if (event.verdict.needsNoReading)
      for (const [seat, outcome] of state.lastRead?.approvals ?? []) state.approvals.set(seat, outcome);
    rememberProven(state);
    if (event.verdict.proofs.some(({ result }) => result === "proven")) state.redBase = event.verdict.base;
  }
  if (event.probed) takeProbed(state, event.probed, true);
  if (event.commit) state.head = event.commit;
  if (event.pr) state.pr = event.pr;
  if (event.ci) state.ci = event.ci;
  if (event.merged) {
    state.baseMerges += 1;
    takeMerge(state, event.merged);
    state.baseMerged = !event.merged.conflicts;
  }
  state.synced = false;
}

function takeMerge(state: State, { commit, base, conflicts, described }: Merged): void {
  // Approvals outlive a clean merge, so that a busy base costs no turns.
  if (conflicts) voidWork(state);
  state.conflict = conflicts ? { parents: [state.head, base], paths: conflicts, described } : null;
  state.verdict = null;
  state.head = commit;
  state.base = base;
}
