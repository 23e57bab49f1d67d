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

/** The work or the ticket is another than the one that was judged. */
export function voidWork(state: State): void {
  state.verdict = null;
  if (state.approvals.size > 0) state.approvals.clear();
  state.baseMerged = false;
  state.baseMerges = 0;
  state.ci = null;
}
