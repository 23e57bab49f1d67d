// What a feature's status takes from the records of its increments.
import fs from "node:fs";
import type { State } from "../engine/state.ts";
import { UserError } from "../system/errors.ts";
import { safeName } from "../system/text.ts";
import type { RunFiles } from "./layout.ts";
import { readRecord } from "./record.ts";

export const childName = (feature: string, id: string): string => safeName(`${feature}-${id}`);

/** By name, since one that an earlier run of the feature built has no run in this one's record. */
export function incrementState(files: RunFiles, id: string): State | undefined {
  const record = files.incrementRecord(childName(files.name, id));
  try {
    const state = fs.existsSync(record) ? readRecord(record).state : undefined;
    return state?.parent?.run === files.name ? state : undefined;
  } catch (error) {
    // A damaged increment says so in its own status.
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

const sum = (one: State["cost"], other: State["cost"]): State["cost"] => ({
  usd: (one.usd ?? other.usd) === null ? null : Math.round(((one.usd ?? 0) + (other.usd ?? 0)) * 1e6) / 1e6,
  turns: one.turns + other.turns,
  unpriced: one.unpriced + other.unpriced,
  inputTokens: one.inputTokens + other.inputTokens,
  outputTokens: one.outputTokens + other.outputTokens,
  premiumRequests: one.premiumRequests + other.premiumRequests,
});

/** For showing only: with what its increments have cost, and with those that were cancelled marked. */
export function withIncrements(files: RunFiles, state: State): State {
  if (!state.feature) return state;
  let { cost } = state;
  const children = state.feature.children.map((child) => {
    const own = incrementState(files, child.id);
    if (own) cost = sum(cost, own.cost);
    return own?.cancelled && child.outcome !== "merged" ? { ...child, outcome: "cancelled" as const } : child;
  });
  return { ...state, cost, feature: { ...state.feature, children } };
}
