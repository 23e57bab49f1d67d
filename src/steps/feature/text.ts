// The text of a feature's own PR.
import { approvalOf, DOCUMENTS, isHandedOff, type FeatureState } from "../../engine/feature.ts";
import { readinessGaps } from "../../engine/readiness.ts";
import type { State } from "../../engine/state.ts";
import { plural } from "../../system/text.ts";
import { cell, code, plain } from "../markdown.ts";
import { fillTemplate } from "../template.ts";

const OUTCOMES = { started: "at work", restacking: "being moved to the top", placed: "ready", merged: "merged" };

function headline(state: State, feature: FeatureState, doubt: string | undefined): string {
  const gaps = doubt === undefined ? readinessGaps(state) : [doubt];
  const hasCode = feature.delivery === "branch" && feature.children.some(({ outcome }) => outcome === "placed");
  const what = hasCode
    ? `The whole feature, in ${plural(feature.children.length, "increment")}.`
    : "The documents of a feature, with no code.";
  if (gaps.length > 0) return `${what} **The feature is not ready:** ${plain(gaps.join("; "))}.`;
  return isHandedOff(state.pipeline, feature)
    ? `${what} **Handed off.** To build it: ${code(`gantry execute ${feature.paths.plan}`)}`
    : `${what} **The feature is ready:** its increments' proofs pass together at ${code(feature.top?.head.slice(0, 10) ?? "")}.`;
}

export function featureText(
  assets: string,
  state: State,
  feature: FeatureState,
  doubt: string | undefined,
  ci: string,
): string {
  const { children, top, paths, documents, delivery } = feature;
  const proofs = top?.proofs ?? [];
  const unproven = proofs
    .filter(({ result }) => result !== "proven")
    .map(({ increment, ac, result }) => `${ac} of increment ${increment}: ${result}.`);
  const unrun = children
    .filter(({ run }) => run === null)
    .map(({ id }) => `Increment ${id} was delivered earlier, so its proofs did not run here.`);
  return fillTemplate(assets, "feature.md", {
    ci,
    title: plain(state.ticket.title, 200),
    headline: headline(state, feature, doubt),
    documents: DOCUMENTS.filter((kind) => documents[kind]).map((kind) => ({
      path: code(paths[kind]),
      approved: approvalOf(feature, kind) !== undefined,
    })),
    children: children.map(({ id, title, outcome, pr, run, mention }) => ({
      id,
      title: cell(plain(title, 200)),
      outcome: OUTCOMES[outcome],
      where: pr ?? (outcome === "placed" ? mention : undefined) ?? (run === null ? "" : code(run)),
    })),
    // The table is for a PR that has the code, since `gantry check` runs it again.
    proofs: (delivery === "branch" ? proofs : []).map(({ increment, text, result, command, expect }, index) => ({
      ...{ id: `AC-${index + 1}`, increment, result, text: cell(plain(text, 600)) },
      command: command ? cell(code(command) + (expect === undefined ? "" : `, expecting ${code(expect)}`)) : "none",
    })),
    decisions: state.questions.flatMap(({ question, answer }) =>
      answer === undefined ? [] : [`${plain(question)} A person answered: ${plain(answer)}`],
    ),
    unproven: [...unproven, ...unrun],
    hasRun: top !== null,
  });
}
