import { givesProofs, hasHandoff, stepOf } from "./pipeline.ts";
import type { State } from "./state.ts";

/**
 * Whoever has read a change fits criteria and tests to it. So on somebody else's branch, the shaper and the tester's first
 * turn work on the base.
 */
export function isBlind({ follows, pipeline, accounts, head }: State, name: string): boolean {
  const step = stepOf(pipeline, name);
  if (!follows) return false;
  return hasHandoff(step, "criteria") || (givesProofs(step) && !accounts.has(name) && head === follows.commit);
}
