import { isExecution } from "./feature/feature.ts";
import { finalStretch, forward, reach, stepsAfter, stepsAmong } from "./graph.ts";
import { edgeFor, isAgentStep, type Role, seatOf, stepOf, writesCode } from "./pipeline.ts";
import { focusesFor } from "./specialists.ts";
import type { State } from "./state.ts";

/** The steps that the run goes through once a person has approved with `choice`. */
function stepsAhead({ pipeline, stop }: State, here: string, choice: string): string[] {
  // The author of held work gets another turn.
  if (stop?.cause === "protected") return [here];
  if (stop?.cause !== "gate") return stepsAfter(pipeline, here, () => true);
  const next = edgeFor(stepOf(pipeline, here), choice)?.to;
  return next === undefined ? [] : stepsAmong(pipeline, reach(pipeline, [next], forward), () => true);
}

/** The role that would get a note which is given with this approval. Null if no agent is sure to take another turn. */
export function listenerAfter(state: State, choice: string): Role | null {
  const { pipeline, visit, stop, feature, approvals } = state;
  if (!visit) return null;
  const stretch = finalStretch(pipeline);
  for (const name of stepsAhead(state, visit.step, choice)) {
    const step = stepOf(pipeline, name);
    // An increment takes its feature's directives when it starts.
    if (isExecution(step)) return feature?.children.length === 0 ? "developer" : null;
    if (!isAgentStep(step)) continue;
    const hasApproved =
      stretch.includes(name) && focusesFor(state, step).every((focus) => approvals.has(seatOf(name, focus)));
    // After the tester has mended the tests, the code may pass as it is.
    const mayBeLeftOut = stop?.cause === "deferral" && state.hasCode && writesCode(step);
    if (!hasApproved && !mayBeLeftOut) return step.role;
  }
  return null;
}
