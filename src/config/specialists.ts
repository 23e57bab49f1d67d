import { finalStretch } from "../engine/graph.ts";
import { hasHandoff, isAgentStep, stepOf, type Pipeline } from "../engine/pipeline.ts";
import { customised, readPrompt, type Sources } from "./prompts.ts";
import type { Config } from "./schema.ts";

/** A review by one agent has no focus, and needs one once others sit beside it. */
const GENERAL = "general";

/** Gives each specialist a seat in the pipeline's last review. Returns what is wrong. */
export function seatSpecialists(
  sources: Sources,
  pipeline: Pipeline,
  specialists: Config["specialists"] = {},
): string[] {
  const entries = Object.entries(specialists);
  if (entries.length === 0) return [];
  const name = finalStretch(pipeline).findLast((each) => hasHandoff(stepOf(pipeline, each), "review"));
  const step = name === undefined ? undefined : stepOf(pipeline, name);
  if (name === undefined || !step || !isAgentStep(step)) {
    const blocking = entries.filter(([, { blocks }]) => blocks);
    return blocking.map(([focus]) => `the specialist ${focus} blocks, and no step after the check has handoff: review`);
  }

  const problems: string[] = [];
  const focuses: Record<string, string> = step.kind === "parallel" ? { ...step.focuses } : { [GENERAL]: "" };
  const joining: Record<string, { blocks: boolean }> = {};
  for (const [focus, { prompt, blocks = false }] of entries) {
    const own = prompt === undefined ? "" : readPrompt(sources, prompt);
    if (own === undefined) problems.push(`specialists.${focus}.prompt: there is no prompt "${prompt ?? ""}"`);
    // One that is named like a standing reviewer is that reviewer, and takes no second turn.
    const standing = Object.hasOwn(focuses, focus) ? focuses[focus] : undefined;
    if (standing === undefined) joining[focus] = { blocks };
    const opening = standing ?? customised(sources, `${name}-${focus}`, readPrompt(sources, "specialist"));
    focuses[focus] = [opening, own].filter(Boolean).join("\n\n");
  }
  pipeline.steps[name] = { ...step, kind: "parallel", focuses, specialists: joining };
  return problems;
}
