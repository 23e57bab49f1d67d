// What people have decided in a run, for its PR.
import type { Amendment } from "../../engine/amendments.ts";
import type { Decision } from "../../engine/decision.ts";
import { APPROVAL_CAUSES } from "../../engine/messages.ts";
import type { State } from "../../engine/state.ts";
import { clip } from "../../system/text.ts";
import { code, plain } from "../markdown.ts";

const ASKED_ABOUT: Partial<Record<string, string>> = {
  deferral: "deferring criteria until after the merge",
  waiver: "a change over the size limit",
  rewritten: "rewritten tests",
  unproven: "a change of which nothing is proven",
  protected: "changes to protected files",
};

const subjectOf = (cause: string, step: string): string => ASKED_ABOUT[cause] ?? `the work at the gate ${code(step)}`;

function inWords(decision: Decision): string {
  switch (decision.kind) {
    case "approved":
      return decision.choice === "approved"
        ? `approved ${subjectOf(decision.cause, decision.step)}.`
        : `chose ${code(decision.choice)} at the gate ${code(decision.step)}.`;
    case "rejected":
      return `rejected ${subjectOf(decision.cause, decision.step)}: ${plain(decision.text)}`;
    case "revised":
      return `asked for a change: ${plain(decision.text)}`;
    case "check-skipped":
      return `skipped the check ${code(decision.name)}.`;
    case "host-allowed":
      return `allowed the host ${code(decision.name)}.`;
    case "path-allowed":
      return `allowed changes to ${code(decision.name)}.`;
    case "agent-set":
      return `gave the ${decision.role} another agent.`;
    case "round-allowed":
      return "allowed one more round.";
    case "config-reloaded":
      return "reloaded the configuration.";
    case "retried":
      return "had a step tried again.";
  }
}

/** These shape the change. The others only moved the run on, or have a warning of their own. */
const WEIGHTY: readonly Decision["kind"][] = ["approved", "rejected", "revised"];

/** With no `part`, it is empty only if no person was asked anything, and none stepped in. */
export function decisions(state: State, part?: "weighty" | "routine"): string[] {
  const { stop, visit, parent, feature } = state;
  const isWaiting = stop !== null && APPROVAL_CAUSES.includes(stop.cause);
  const said = [
    ...state.questions.map(
      ({ role, question, answer }) =>
        `The ${role} asked: ${plain(question)} ${answer === undefined ? "Nobody has answered." : `A person answered: ${plain(answer)}`}`,
    ),
    // A feature's directives are heard in its increments' runs.
    ...state.directives.map(
      ({ role, text, isHeard }) =>
        `A person told the ${role}${isHeard || feature ? "" : ", which has had no turn since"}: ${plain(text)}`,
    ),
  ];
  const isInPart = ({ kind }: Decision): boolean => !part || WEIGHTY.includes(kind) === (part === "weighty");
  const decided = state.decisions.filter(isInPart).map((decision) => `A person ${inWords(decision)}`);
  if (part === "weighty") return [...said, ...decided];
  return [
    ...(parent ? [`A person approved the plan, of which this is increment ${plain(parent.increment)}.`] : []),
    ...(part ? [] : said),
    ...decided,
    ...(feature?.top?.decided?.decisions ?? []).map(
      ({ increment, decision }) => `In increment ${plain(increment)}, a person ${inWords(decision)}`,
    ),
    ...(isWaiting ? [`A person has yet to decide on ${subjectOf(stop.cause, visit?.step ?? "")}.`] : []),
  ];
}

function amendmentInWords({ kind, name, before, after }: Amendment): string {
  const show = (text: string): string => (kind === "criterion" ? `“${plain(text, 600)}”` : code(clip(text, 600)));
  const subject = kind === "criterion" ? plain(name) : `The ${kind} ${code(name)}`;
  if (before === undefined) return `${subject} was added: ${show(after ?? "")}`;
  return after === undefined
    ? `${subject} was removed. It was: ${show(before)}`
    : `${subject} was changed from ${show(before)} to ${show(after)}`;
}

export function amendmentLines({ amendments, consents, ticket }: State): string[] {
  return [
    ...amendments.map(amendmentInWords),
    ...ticket.criteria
      .filter(({ text }) => [...consents.rewritten].some((subject) => subject.endsWith(` ${text}`)))
      .map(
        ({ id }) =>
          `The test of ${plain(id)} was rewritten, and its earlier version fails. A person confirmed that the criterion's words still hold.`,
      ),
  ];
}
