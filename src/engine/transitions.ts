import type { CurrentStep, Seat, State } from "./state.ts";

export function currentVisit(state: State): CurrentStep {
  if (!state.visit) throw new Error("the run is in no step");
  return state.visit;
}

export function seatAt(state: State, focus: string | null): Seat {
  const seat = currentVisit(state).seats.find((each) => each.focus === focus);
  if (!seat) throw new Error(`the step has no turn for ${focus ?? "an agent"}`);
  return seat;
}

/** The work or the ticket has changed, so what was decided about it no longer applies. */
export function voidWork(state: State): void {
  state.verdict = null;
  state.probed = null;
  state.consents.unproven.clear();
  if (state.approvals.size > 0) state.approvals.clear();
  if (state.objections.size > 0) state.objections.clear();
  state.baseMerged = false;
  state.baseMerges = 0;
  state.ci = null;
}

/** A person has had a say in the work so far, so no agent starts again from before it. */
export function forgetFailures(state: State): void {
  state.beforeCode = null;
  state.developerFailures = 0;
}

/** The criteria that an agent has proposed become the ticket's. */
export function adoptCriteria(state: State): void {
  if (!state.proposed) return;
  Object.assign(state, { ticket: { ...state.ticket, criteria: state.proposed }, isShaped: true, proposed: null });
  state.siblingCriteria = { proposed: {}, agreed: state.siblingCriteria.proposed };
}
