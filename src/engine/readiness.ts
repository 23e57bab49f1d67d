import { reasonsToRun } from "./conditions.ts";
import { CONSENT_KINDS, lacking } from "./consent.ts";
import { featureGaps, type FeatureState } from "./feature/feature.ts";
import { finalStretch } from "./graph.ts";
import { isAgentStep, isDelivery, isReview, seatOf, stepOf } from "./pipeline.ts";
import { reportGaps } from "./report.ts";
import { approvingSeat, focusesFor } from "./specialists.ts";
import type { State } from "./state.ts";

export const ciPasses = ({ ci, head }: State): boolean =>
  ci?.head === head && ["green", "no-ci", "filtered"].includes(ci.result);

/** A feature that is delivered as one branch is ready at its head, as a ticket is. */
function branchGaps(state: State, { delivery, children, top }: FeatureState): string[] {
  if (state.tip !== state.head) return ["the branch is not at the head that was judged"];
  if (delivery !== "branch" || children.length === 0) return [];
  if (top?.head !== state.head) return ["this head has not been checked"];
  return state.pr?.head === undefined || ciPasses(state) ? [] : ["CI is not green on this head"];
}

/**
 * Why the run may not be called ready; nothing, if it may. This asks the evidence and not the path taken,
 * so no pipeline and no order of events can get around it.
 */
export function readinessGaps(state: State): string[] {
  const { verdict, ticket, pipeline } = state;
  if (state.feature) return [...featureGaps(pipeline, state.feature), ...branchGaps(state, state.feature)];
  if (pipeline.delivers === "report") return reportGaps(state);
  if (ticket.criteria.length === 0) return ["the ticket has no criteria"];
  if (state.conflict || state.tip !== state.head) return ["the branch is not at the head that was judged"];
  if (verdict?.head !== state.head) return ["this head has not been checked"];

  const resultOf = (id: string): string => verdict.proofs.find(({ ac }) => ac === id)?.result ?? "failed";
  const proven = ticket.criteria.some(({ id, since }) => since === undefined && resultOf(id) === "proven");
  const judges = finalStretch(pipeline).flatMap((name) => {
    const step = stepOf(pipeline, name);
    const isNeedless = state.skipped.has(name) && reasonsToRun(state, name).length === 0;
    const judged = isAgentStep(step) && isReview(step) && state.visited.has(name) && !isNeedless;
    return judged ? focusesFor(state, step).map((focus) => seatOf(name, focus)) : [];
  });
  const awaitsCi =
    state.pr?.head !== undefined && [...state.visited].some((name) => isDelivery(stepOf(pipeline, name)));
  return [
    ...(verdict.isPartial ? ["not all checks have run on this head"] : []),
    ...(awaitsCi && !ciPasses(state) ? ["CI is not green on this head"] : []),
    ...ticket.criteria.filter(({ id }) => resultOf(id) === "failed").map(({ id }) => `${id} has no passing proof`),
    ...(proven || !pipeline.requireProven || verdict.unproven ? [] : ["no criterion is proven"]),
    ...CONSENT_KINDS.flatMap((kind) => lacking(state, kind)).map(({ gap }) => gap),
    ...(verdict.added ?? [])
      .filter(({ head }) => head?.kind !== "passed")
      .map(({ files }) => `the validator's test ${files.join(", ")} fails`),
    ...verdict.checks.filter(({ result }) => result === "failed").map(({ name }) => `the check ${name} fails`),
    ...(verdict.rules ?? [])
      .filter(({ result }) => result === "failed")
      .map(({ title }) => `the check "${title}" fails`),
    ...(verdict.unmended ?? []).map((what) => `on the verified branch itself, ${what}`),

    ...(verdict.specialists ?? [])
      .filter(({ name, blocks }) => blocks && approvingSeat(state, name) === undefined)
      .map(({ name }) => `the specialist ${name} has no report that approves`),
    ...verdict.concerns.filter(({ explained }) => !explained).map(({ summary }) => summary),
    ...judges.filter((seat) => state.approvals.get(seat) !== "approved").map((seat) => `${seat} has not approved`),
  ];
}
