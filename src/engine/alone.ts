import { hasTester } from "./conditions.ts";
import { type AgentStep, agentStepOf } from "./pipeline.ts";
import type { State } from "./state.ts";

// A ticket that is one sentence starts at the developer, who writes its test too. So does a request of a ready run.

export const startOf = ({ pipeline, ticket }: Pick<State, "pipeline" | "ticket">): string =>
  (ticket.isSentence && pipeline.sentence?.step) ?? pipeline.start;

/** Once a tester has taken part, the tests are the tester's, as for any ticket. */
export function worksAlone(state: State, name: string): boolean {
  return state.ticket.isSentence === true && state.pipeline.sentence?.step === name && !hasTester(state);
}

/** The step as its agent meets it now. */
export function stepNow(state: State, name: string): AgentStep {
  const step = agentStepOf(state.pipeline, name);
  const { sentence } = state.pipeline;
  const isAlone = worksAlone(state, name);
  if (sentence?.step !== name || !(isAlone || state.isRevising)) return step;
  return {
    ...step,
    prompt: isAlone ? sentence.prompt : step.prompt,
    writes: ["code", "tests"],
    handoff: "change-and-proofs",
    proves: isAlone ? "all-or-none" : "requests",
  };
}
