import { CONSENT_KINDS } from "./consent.ts";
import type { Message, Stop } from "./events.ts";
import { firstStep } from "./graph.ts";
import { listenerAfter } from "./listener.ts";
import { type DocumentKind, edgesOf, stepOf, writesCode } from "./pipeline.ts";
import { openQuestions, type State } from "./state.ts";

/** The stops that a person ends with `approve` or `reject`. */
export const APPROVAL_CAUSES: readonly Stop["cause"][] = ["gate", ...CONSENT_KINDS];

/** What `approve` may choose, where the run waits at a gate. */
export function gateChoices(state: State): string[] {
  if (state.cancelled || !state.visit) return [];
  if (!state.stop || !APPROVAL_CAUSES.includes(state.stop.cause)) return [];
  if (state.stop.cause !== "gate") return ["approved"];
  const outcomes = edgesOf(stepOf(state.pipeline, state.visit.step)).map(({ outcome }) => outcome);
  return outcomes.filter((outcome) => outcome !== "rejected");
}

/** The text that a decision at this gate is about. */
export function shownAtGate(state: State): { document: DocumentKind; path: string; digest: string } | null {
  const { feature, visit, stop, pipeline } = state;
  const document =
    visit && stop?.cause === "gate" && !state.cancelled ? stepOf(pipeline, visit.step).document : undefined;
  return feature && document
    ? { document, path: feature.paths[document], digest: feature.documents[document] ?? "" }
    : null;
}

/** Why the run cannot take this message now, or undefined if it can. */
export function refusal(state: State, message: Message): string | undefined {
  if (state.cancelled) return "it was cancelled";
  const ready = state.stop?.status === "ready";
  switch (message.type) {
    case "answered": {
      const open = openQuestions(state).map(({ id }) => id);
      if (open.includes(message.question)) return undefined;
      const known = state.questions.some(({ id, answer }) => id === message.question && answer !== undefined);
      const problem = known ? `${message.question} has been answered` : `it has no open question ${message.question}`;
      return open.length > 0 ? `${problem}; open: ${open.join(", ")}` : problem;
    }
    case "approved":
    case "rejected": {
      const choices = gateChoices(state);
      if (choices.length === 0) return "it is not waiting at a gate";
      if (message.gate !== state.gates) return "it has moved on to another gate";
      if (message.type === "approved" && message.seen !== undefined && message.seen !== shownAtGate(state)?.digest)
        return "the text at this gate is not the one that you saw";
      if (message.type === "rejected") return undefined;
      if (!choices.includes(message.choice)) return `the choices at this gate are: ${choices.join(", ")}`;
      return message.note !== undefined && listenerAfter(state, message.choice) === null
        ? "no agent would get your note, so nothing was approved; clear the note, or reject with it"
        : undefined;
    }
    case "revised":
      if (!firstStep(state.pipeline, writesCode)) return `the pipeline ${state.pipeline.name} has no developer`;
      return ready ? undefined : "only a ready run can be revised; use steer for one at work";
    case "base-moved":
      return ready ? undefined : "it is no longer ready";
    case "check-skipped":
      return Object.hasOwn(state.config.checks, message.name)
        ? undefined
        : `it has no check ${message.name}; its checks are: ${Object.keys(state.config.checks).join(", ")}`;
    case "retried":
      return state.stop?.status === "failed" || state.stop?.status === "blocked" ? undefined : "no turn has failed";
    case "paused":
    case "cancelled":
    case "round-allowed":
      return ready ? "it is ready" : undefined;
    default:
      return undefined;
  }
}

/** Whether a run with no supervisor gets one for this message. */
export function wakes(message: Message): boolean {
  return !["paused", "steered", "agent-set"].includes(message.type);
}
