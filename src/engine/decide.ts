import { agentFor, agentsAt } from "./agents.ts";
import { startOf } from "./alone.ts";
import { isBlind } from "./blind.ts";
import { conditionsOf, whyNeedless } from "./conditions.ts";
import { firstToAsk } from "./consent.ts";
import type { Entered, Event, Stop, TurnStarted } from "./events.ts";
import { approvalOf, wayBack } from "./feature/feature.ts";
import { findingsFor } from "./findings.ts";
import { finalStretch, firstStep } from "./graph.ts";
import {
  type AgentStep,
  type Edge,
  edgeFor,
  edgesOf,
  type GateStep,
  givesProofs,
  isCheck,
  isDelivery,
  isTesters,
  movesOn,
  type Program,
  seatOf,
  type Step,
  stepOf,
  writesCode,
  writesTests,
} from "./pipeline.ts";
import { readinessGaps } from "./readiness.ts";
import { seatsFor } from "./rereading.ts";
import { SIDE_EFFECTS } from "./side-effects.ts";
import { type CurrentStep, maxRounds, runningTurns, type Seat, type State } from "./state.ts";
import * as stops from "./stops.ts";
import { OUT_OF_SCOPE, TESTS_AT_FAULT } from "./validate.ts";

/** Work for the supervisor. It ends with one event. */
export type Work =
  | { type: "sync" }
  | { type: "turn"; turn: TurnStarted }
  | { type: "abort-turn"; turn: TurnStarted }
  | { type: "wait"; focus: string | null; until: number }
  | { type: "program"; step: string; program: Program };

export type Action = Work | { type: "record"; event: Event };

const record = (event: Event): Action[] => [{ type: "record", event }];
const stop = (why: Stop): Action[] => record({ type: "stopped", ...why });
const enter = (state: State, step: string, round: number, because: string, how?: Partial<Entered>): Action[] =>
  record({ type: "entered", step, round, because, seats: seatsFor(state, step), ...how });
const moveOn = (state: State, step: string, because: string): Action[] =>
  enter(state, step, state.round, because, conditionsOf(stepOf(state.pipeline, step)) && { maySkip: true });

/** After this many returns of its work, the developer gives way to the stronger agent. */
const MOST_FAILURES = 2;

/**
 * All that should be under way in this state, or else one event to record. Work that has begun is listed
 * until its event is recorded, so a new supervisor picks it up. An empty list means that the run is at rest.
 */
export function decide(state: State): Action[] {
  const running = runningTurns(state);
  if (state.cancelled) return running.map((turn) => ({ type: "abort-turn", turn }));
  if (state.stop) return [];
  if (running.length === 0 && !state.synced) return [{ type: "sync" }];
  if (state.paused) return running.map((turn) => ({ type: "turn", turn }));

  const { visit } = state;
  if (!visit) return begin(state, "start");
  const detour = running.length === 0 ? detourFor(state, visit) : undefined;
  if (detour) return detour;
  if (visit.problem) return stop(visit.problem);
  if (visit.outcome !== null) return leave(state, visit, visit.outcome);

  const because = visit.maySkip && running.length === 0 ? whyNeedless(state, visit.step) : undefined;
  if (because !== undefined) return record({ type: "skipped", step: visit.step, because });

  const step = stepOf(state.pipeline, visit.step);
  switch (step.kind) {
    case "program":
      return [{ type: "program", step: visit.step, program: step.program }];
    case "gate":
      return atGate(state, visit, step);
    case "turn":
    case "parallel":
      return atSeats(state, visit, step);
  }
}

function begin(state: State, because: string): Action[] {
  const { shape } = state.pipeline;
  const open = state.ticketQuestions.filter(({ answer }) => answer === undefined);
  if (open.length > 0) return stop(stops.asking(open));
  if (state.ticket.criteria.length > 0 || state.pipeline.delivers) return moveOn(state, startOf(state), because);
  return shape === null ? stop(stops.noCriteria()) : enter(state, shape, state.round, because);
}

/** What a person did outside costs no round, and goes before any outcome. */
function detourFor(state: State, visit: CurrentStep): Action[] | undefined {
  const { interruptions, pipeline, round } = state;
  const back = state.feature && wayBack(pipeline, state.feature, stepOf(pipeline, visit.step));
  if (back) return enter(state, back, round, "a document has changed");
  if (interruptions.size === 0) return undefined;
  if (interruptions.has("ticket")) return begin(state, "the ticket changed");
  const goTo = (kind: (step: Step) => boolean, because: string, costsRound = false): Action[] =>
    enter(state, firstStep(pipeline, kind) ?? pipeline.start, round + Number(costsRound), because);
  if (interruptions.has("proofs")) return goTo(givesProofs, "a person rejected the proofs");
  if (interruptions.has("no-proof")) return goTo(isTesters, "the developer gave no proof");
  if (interruptions.has("proposal")) {
    const costsRound = state.proposedIn === round;
    if (costsRound && round >= maxRounds(state)) return stop(stops.outOfRounds(state));
    return goTo(writesTests, "changes to the tests are proposed", costsRound);
  }
  if (interruptions.has("turn-lost"))
    return enter(state, state.lastWriter ?? pipeline.start, round, "the branch moved");
  if (interruptions.has("turn-allowed")) return enter(state, visit.step, round, "a path was allowed");
  if (interruptions.has("revision")) {
    const inTests = state.unsettled.some(({ remark, area, status }) => remark && area === "tests" && status === "open");
    return goTo(inTests ? writesTests : writesCode, "revised");
  }
  if (interruptions.has("side-effects")) return goTo(writesCode, SIDE_EFFECTS, state.wasProbeReturned);
  const stretch = finalStretch(pipeline);
  return stretch[0] !== undefined && stretch.includes(visit.step)
    ? enter(state, stretch[0], round, "the verdict is void")
    : undefined;
}

/** An approval stands while the work is the same, so a clean merge or another seat's objection repeats no turn. */
function standingApproval(state: State, step: string, focus: string | null): string | undefined {
  const outcome = state.approvals.get(seatOf(step, focus));
  return outcome !== undefined && finalStretch(state.pipeline).includes(step) ? outcome : undefined;
}

function atGate(state: State, visit: CurrentStep, step: GateStep): Action[] {
  const approved =
    state.feature && step.document
      ? approvalOf(state.feature, step.document)
      : standingApproval(state, visit.step, null);
  if (approved !== undefined) return leave(state, visit, approved);
  // A feature's gates, and any that offers a choice, are a person's in every mode.
  const choices = edgesOf(step).filter(({ outcome }) => outcome !== "rejected");
  const isPlain = !state.feature && choices.length === 1 && movesOn(step, "approved");
  if (!state.pipeline.unattended || !isPlain) return stop(stops.atGate(state, step));
  return record({ type: "approved", choice: "approved", gate: state.gates, unattended: true });
}

function atSeats(state: State, visit: CurrentStep, step: AgentStep): Action[] {
  const { limits } = state.config;

  const outcomeOf = (seat: Seat): string | undefined => seat.outcome ?? standingApproval(state, visit.step, seat.focus);
  const unfinished = visit.seats.filter((seat) => seat.running !== null || outcomeOf(seat) === undefined);
  if (unfinished.length === 0)
    return leave(
      state,
      visit,
      combine(
        step,
        visit.seats.flatMap((seat) => outcomeOf(seat) ?? []),
      ),
    );

  const broken = unfinished.find((seat) => seat.crashes > limits.crashes);
  const overspent = stops.overspent(state);
  const isFree = (seat: Seat): boolean => !seat.running && !seat.question && !seat.stop && !broken && !overspent;
  const idle = unfinished.find((seat) => isFree(seat) && seat.waitUntil === null);
  if (idle) return record(turnFor(state, visit, step, idle));

  // Turns at work finish before the run stops for another seat: they are paid for.
  const work = unfinished.flatMap((seat): Action[] => {
    if (seat.running) return [{ type: "turn", turn: seat.running }];
    return isFree(seat) && seat.waitUntil !== null ? [{ type: "wait", focus: seat.focus, until: seat.waitUntil }] : [];
  });
  if (work.length > 0) return work;
  if (broken) return stop(stops.crashedOut(visit, broken));
  const asking = unfinished.flatMap((seat) => seat.question ?? []);
  if (asking.length > 0) return stop(stops.asking(asking));
  return stop(unfinished.find((seat) => seat.stop)?.stop ?? overspent ?? stops.notReady(["no turn can start"]));
}

function combine(step: AgentStep, outcomes: string[]): string {
  if (outcomes.includes(TESTS_AT_FAULT)) return TESTS_AT_FAULT;
  return outcomes.find((outcome) => !movesOn(step, outcome)) ?? outcomes[0] ?? "";
}

function turnFor(state: State, visit: CurrentStep, step: AgentStep, seat: Seat): TurnStarted {
  const agents = agentsAt(state, step.role, visit.step, seat.focus);
  return {
    type: "turn-started",
    turn: state.lastTurn + 1,
    step: visit.step,
    focus: seat.focus,
    role: step.role,
    attempt: seat.crashes + 1,
    agent: agents[seat.fallbacks] ?? agentFor(state, step.role),
    head: state.head,
    covers: seat.covers.length > 0 ? seat.covers : undefined,
    findings: findingsFor(state, visit.step, seat.focus, seat.covers).map(({ id }) => id),
    isBlind: isBlind(state, visit.step) || undefined,
    takes: seat.held ?? undefined,
  };
}

function sendBack(state: State, to: string, outcome: string): Action[] {
  if (writesCode(stepOf(state.pipeline, to))) {
    if (state.owesDeveloper) return enter(state, to, state.round, outcome);
    const hasStronger = !state.hasStrongerDeveloper && agentFor(state, "developer").stronger !== undefined;
    // A conflict is nobody's failure, and a turn that starts over would lose the merge.
    if (hasStronger && !state.conflict && state.developerFailures + 1 >= MOST_FAILURES)
      return enter(state, to, state.round, outcome, { startsOver: true });
  }
  if (state.round >= maxRounds(state)) return stop(stops.outOfRounds(state));
  return state.impasse === null ? enter(state, to, state.round + 1, outcome) : stop(stops.impasse(state));
}

function leave(state: State, visit: CurrentStep, outcome: string): Action[] {
  const edge: Edge | undefined =
    outcome === OUT_OF_SCOPE
      ? { outcome, to: visit.step, costsRound: true }
      : edgeFor(stepOf(state.pipeline, visit.step), outcome);
  if (!edge || edge.to === "blocked") return stop(stops.objection(state, visit, outcome));
  if (edge.costsRound) return sendBack(state, edge.to, outcome);

  const step = stepOf(state.pipeline, visit.step);
  const isLast = edge.to === "ready" || isDelivery(stepOf(state.pipeline, edge.to));
  const asking =
    (givesProofs(step) ? firstToAsk(state, "deferral") : undefined) ??
    (isCheck(step) ? firstToAsk(state, "rewritten", "waiver") : undefined) ??
    (isLast ? firstToAsk(state, "unproven") : undefined);
  if (asking) return stop(asking);
  if (edge.to !== "ready") return moveOn(state, edge.to, outcome);
  const [check] = finalStretch(state.pipeline);
  if (state.verdict?.head !== state.head && check !== undefined)
    return enter(state, check, state.round, "the verdict is void");
  const gaps = readinessGaps(state);
  return stop(gaps.length === 0 ? { status: "ready", cause: "done", reason: null } : stops.notReady(gaps));
}
