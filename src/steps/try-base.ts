// The base has moved under a ready run.
import { remoteOfConfig } from "../config/sections/runner.ts";
import type { Event } from "../engine/events.ts";
import { finalStretch } from "../engine/graph.ts";
import { readinessGaps } from "../engine/readiness.ts";
import type { Run } from "../run/context.ts";
import { pushesBranch } from "../run/publishing/branch.ts";
import { mergeBase } from "./base.ts";
import { check } from "./check.ts";

/**
 * A push starts CI and may dismiss approvals, so a merge that is as ready as the head is not put on a pushed branch.
 * Any other goes the usual way, which finds the results of these experiments stored. Undefined if there is no merge.
 */
export async function tryBase(run: Run, signal: AbortSignal): Promise<Event | undefined> {
  const { state } = run;
  const merged = await mergeBase(run);
  if (!merged) return undefined;
  const takeIt: Event = { type: "rebased", baseBranch: state.baseBranch, onto: null };
  const [step] = finalStretch(state.pipeline);
  // A runner gets only what the record names.
  const canTry = step !== undefined && state.verdict?.head === state.head && !remoteOfConfig(state.config);
  if (merged.conflicts || !canTry || !pushesBranch(state)) return takeIt;

  const { commit: head, base } = merged;
  const tried = { ...state, head, tip: head, base, ci: state.ci && { ...state.ci, head } };
  const { outcome, verdict = null } = await check({ ...run, state: tried }, step, signal);
  const isReady = outcome === "passed" && readinessGaps({ ...tried, verdict }).length === 0;
  return isReady ? { type: "base-tried", base } : takeIt;
}
