// A pipeline that delivers a report. Nothing in it is proven, so nothing of it may be merged.
import { isAgentStep, isWriter, type Pipeline } from "./pipeline.ts";
import { accountsOf, type State } from "./state.ts";

export const SPIKE_PREFIX = "spike/";

/** Code that a report's pipeline writes goes on a spike's branch, which K16 keeps out of the main one. */
export const isSpike = (pipeline: Pipeline): boolean =>
  pipeline.delivers === "report" && Object.values(pipeline.steps).some(isWriter);

export function reportProblems({ steps }: Pipeline): string[] {
  return Object.entries(steps).flatMap(([name, step]) => {
    if (step.kind === "program") return [`steps.${name}: a pipeline that delivers a report has only turns and gates`];
    return isAgentStep(step) && step.handoff !== "summary" ? [`steps.${name}: a report takes handoff: summary`] : [];
  });
}

export function reportGaps(state: State): string[] {
  if (state.conflict || state.tip !== state.head) return ["the branch is not at the head that was reported on"];
  return accountsOf(state).some(({ account }) => account.summary.trim() !== "") ? [] : ["no turn has written a report"];
}
