import { namedAgent } from "./agents.ts";
import type { Seating } from "./events.ts";
import { sendsBack } from "./findings.ts";
import { focusesOf, hasHandoff, isAgentStep, seatOf, stepOf } from "./pipeline.ts";
import { focusesFor, specialistAt } from "./specialists.ts";
import type { State } from "./state.ts";

// Who has to read the work again. A turn is paid for, so none reads what it has already judged.

/** Up to this many changed lines, one reviewer reads a correction for all. */
export const SMALL_CORRECTION = 60;

/** The head that every reviewer of the step last read whole. */
export function lastReadByAll({ pipeline, readWhole }: State): string | undefined {
  const heads = Object.entries(pipeline.steps).flatMap(([name, step]) =>
    isAgentStep(step) && hasHandoff(step, "review")
      ? focusesOf(step)
          .filter((focus) => !specialistAt(step, focus))
          .map((focus) => readWhole.get(seatOf(name, focus)))
      : [],
  );
  return new Set(heads).size === 1 ? heads[0] : undefined;
}

/**
 * The step's seats. In a step whose focuses go together, after a small correction, and for a change with no product
 * code, one reviewer covers the other focuses. A focus with an agent of its own and a blocking specialist always read
 * for themselves, and so does a specialist that has not yet seen the change.
 */
export function seatsFor(state: State, name: string): Seating[] {
  const step = stepOf(state.pipeline, name);
  if (!isAgentStep(step)) return [];
  const { verdict, approvals, accounts, unsettled, objections } = state;
  const all = focusesFor(state, step);
  const isCovered = (focus: string | null): focus is string => {
    const seat = seatOf(name, focus);
    const specialist = specialistAt(step, focus);
    if (focus === null || approvals.has(seat) || objections.has(seat)) return false;
    if (namedAgent(state, step.role, name, focus) !== namedAgent(state, step.role, name, null)) return false;
    return specialist ? !specialist.blocks && verdict?.correction?.isSmall === true && accounts.has(seat) : true;
  };
  const takesOne = (step.kind === "parallel" && step.together) || verdict?.correction?.isSmall || verdict?.isInert;
  const covered = takesOne ? all.filter(isCovered) : [];
  const reviewers = covered.filter((focus) => !specialistAt(step, focus));
  const hasObjected = (focus: string): boolean =>
    unsettled.some((each) => each.reviewer === seatOf(name, focus) && sendsBack(each));
  const lead = reviewers.find(hasObjected) ?? reviewers[0];
  const others = lead === undefined ? [] : covered.filter((focus) => focus !== lead);
  return all
    .filter((focus) => focus === null || !others.includes(focus))
    .map((focus) => ({
      focus,
      covers: focus === lead ? others : [],
      outcome: standingObjection(state, seatOf(name, focus)),
    }));
}

/** The work is as this seat left it. Unless somebody contests a finding, they all stand and it is not asked again. */
function standingObjection(state: State, seat: string): string | null {
  const own = state.unsettled.filter((each) => each.reviewer === seat && sendsBack(each));
  const stands = own.some(({ saidOnce }) => !saidOnce) && !own.some(({ response }) => response?.contested);
  return stands ? (state.objections.get(seat) ?? null) : null;
}
