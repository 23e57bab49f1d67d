// The reasons for which the engine stops a run, in words for the person who has to act.
import { oneLine, plural } from "../system/text.ts";
import type { Stop } from "./events.ts";
import { type GateStep, seatOf } from "./pipeline.ts";
import { type CurrentStep, type Question, type Seat, siblingProposals, type State } from "./state.ts";
import type { Criterion } from "./ticket.ts";

function openFindings(state: State): string {
  const open = state.unsettled.filter(({ status }) => status === "open");
  const shown = open.slice(-3).map(({ id, summary }) => `${id}: ${oneLine(summary, 300)}`);
  return [...shown, ...(open.length > shown.length ? [`and ${open.length - shown.length} more`] : [])].join("; ");
}

const withFindings = (state: State, text: string): string => [text, openFindings(state)].filter(Boolean).join(". ");

export const outOfRounds = (state: State): Stop => ({
  status: "blocked",
  cause: "rounds",
  reason: withFindings(state, `out of rounds after ${plural(state.round, "correction")}`),
});

export const impasse = (state: State): Stop => ({
  status: "blocked",
  cause: "impasse",
  reason: withFindings(state, state.impasse ?? ""),
});

export const objection = (state: State, visit: CurrentStep, outcome: string): Stop => ({
  status: "blocked",
  cause: "objection",
  reason: withFindings(state, `${visit.step} ended with ${outcome}`),
});

/** Undefined while the run is within its limits. */
export function overspent({ cost, config: { limits }, enforcesCost, unpricedRole }: State): Stop | undefined {
  const tokens = cost.inputTokens + cost.outputTokens;
  const stop = (reason: string): Stop => ({ status: "blocked", cause: "cost", reason });
  if (cost.usd !== null && cost.usd >= (limits.cost ?? Infinity))
    return stop(`the run has cost $${cost.usd}, and limits.cost is $${limits.cost ?? 0}`);
  if (enforcesCost && unpricedRole && limits.cost !== undefined && limits.tokens === undefined)
    return {
      ...stop(`the ${unpricedRole}'s agent reports no dollars, so limits.cost cannot bind it`),
      fix: "set limits.tokens too, or remove limits.cost,",
    };
  return tokens >= (limits.tokens ?? Infinity)
    ? stop(`the run has used ${tokens} tokens, and limits.tokens is ${limits.tokens ?? 0}`)
    : undefined;
}

export const crashedOut = (visit: CurrentStep, seat: Seat): Stop => ({
  status: "failed",
  cause: "crashes",
  reason: `${seatOf(visit.step, seat.focus)} failed ${plural(seat.crashes, "time")}: ${seat.setback?.reason ?? ""}`,
});

export const asking = (questions: Question[]): Stop => ({
  status: "awaiting_human",
  cause: "question",
  reason: questions.map(({ id, role, question }) => `the ${role} asks (${id}): ${question}`).join("\n"),
});

const criteriaLines = (criteria: Criterion[]): string[] => criteria.map(({ id, text }) => `${id}: ${text}`);

export const atGate = (state: State, step: GateStep): Stop => ({
  status: "awaiting_human",
  cause: "gate",
  reason: [
    step.question,
    ...criteriaLines(state.proposed ?? []),
    ...siblingProposals(state).flatMap(({ run, title, criteria }) => [
      `And ${run} (${oneLine(title, 120)}) to these:`,
      ...criteriaLines(criteria),
    ]),
  ].join("\n"),
});

export const noCriteria = (): Stop => ({
  status: "blocked",
  cause: "problem",
  reason: "the ticket has no acceptance criteria, and this pipeline has no step that proposes some",
  fix: "list them in the ticket under an `Acceptance criteria` heading",
});

export const notReady = (gaps: string[]): Stop => ({
  status: "blocked",
  cause: "problem",
  reason: `the pipeline led to ready, but ${gaps.join(", and ")}`,
  fix: "make every path to ready pass the check and the reviews, and start over with --fresh",
});
