import { isDeepStrictEqual } from "node:util";
import { isAgentStep, type Pipeline, type Step } from "../engine/pipeline.ts";

// A record says where its run is in terms of the steps, so only their prompts can change under it.

function withPromptOf(step: Step, edited: Step | undefined): Step {
  if (!edited || !isAgentStep(step) || !isAgentStep(edited)) return step;
  // A prompt for another role or answer would not fit the step that the run keeps.
  if (step.role !== edited.role || !isSame(step.handoff, edited.handoff)) return step;
  if (step.kind !== "parallel" || edited.kind !== "parallel") return { ...step, prompt: edited.prompt };
  const focuses = Object.entries(step.focuses).map(([focus, text]) => [focus, edited.focuses[focus] ?? text] as const);
  return { ...step, prompt: edited.prompt, focuses: Object.fromEntries(focuses) };
}

/** `pinned`, with the prompts that `edited` has for its steps. */
export function withPromptsOf(pinned: Pipeline, edited: Pipeline): Pipeline {
  const steps = Object.entries(pinned.steps).map(
    ([name, step]) => [name, withPromptOf(step, edited.steps[name])] as const,
  );
  const sentence = pinned.sentence?.step === edited.sentence?.step ? edited.sentence : pinned.sentence;
  return { ...pinned, sentence, steps: Object.fromEntries(steps) };
}

/** Whether a record would hold the same for both: it keeps neither the order of keys nor those with no value. */
export function isSame(one: unknown, other: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(one)), JSON.parse(JSON.stringify(other)));
}
