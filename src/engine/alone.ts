import { hasTester } from "./conditions.ts";
import { type AgentStep, agentStepOf } from "./pipeline.ts";
import type { State } from "./state.ts";

// A ticket that is one sentence starts at the developer, who writes its test too.

export const startOf = ({ pipeline, ticket }: Pick<State, "pipeline" | "ticket">): string =>
  (ticket.isSentence && pipeline.sentence?.step) ?? pipeline.start;

/** Once a tester has taken part, the tests are the tester's, as for any ticket. */
export function worksAlone(state: State, name: string): boolean {
  return state.ticket.isSentence === true && state.pipeline.sentence?.step === name && !hasTester(state);
}

/** The step as its agent meets it now. */
export function stepNow(state: State, name: string): AgentStep {
  const step = agentStepOf(state.pipeline, name);
  if (!worksAlone(state, name)) return step;
  const prompt = state.pipeline.sentence?.prompt ?? step.prompt;
  return { ...step, prompt, writes: ["code", "tests"], handoff: "change-and-proofs", mayOmitProofs: true };
}
