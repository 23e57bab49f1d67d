// The text of a feature's own PR.
import { approvalOf, type Child, DOCUMENTS, type FeatureState, isHandedOff } from "../../engine/feature/feature.ts";
import { readinessGaps } from "../../engine/readiness.ts";
import type { State } from "../../engine/state.ts";
import { plural } from "../../system/text.ts";
import { cell, code, plain } from "../markdown.ts";
import { resolutionViews } from "../pr/attention.ts";
import { commandCell, concernLine, longCommands } from "../pr/checks.ts";
import { amendmentLines, decisions } from "../pr/decisions.ts";
import { fillTemplate } from "../template.ts";

const OUTCOMES: Partial<Record<Child["outcome"], string>> = {
  started: "not ready",
  restacking: "being moved to the top",
  placed: "ready",
};

/** What the feature's own branch holds. */
function contents({ delivery, children, holdsCode }: FeatureState): string {
  const isPlaced = children.some(({ outcome }) => outcome === "placed");
  if (delivery === "branch" && (isPlaced || (holdsCode && children.length > 0)))
    return `The whole feature, in ${plural(children.length, "increment")}.`;
  if (holdsCode) return "The documents of a feature, and the code that was built for it earlier.";
  // An increment of a stack may have been merged into this branch, or into the base.
  return children.some(({ outcome }) => outcome === "merged")
    ? "The documents of a feature, and any increment that was merged into its branch."
    : "The documents of a feature, with no code.";
}

function headline(state: State, feature: FeatureState, doubt: string | undefined): string {
  const gaps = doubt === undefined ? readinessGaps(state) : [doubt];
  const what = contents(feature);
  // Another clone has no record to take the choice from.
  const flag = feature.chosenDelivery === undefined ? "" : ` --deliver ${feature.chosenDelivery}`;
  if (gaps.length > 0) return `${what} **The feature is not ready:** ${plain(gaps.join("; "))}.`;
  return isHandedOff(state.pipeline, feature)
    ? `${what} **Handed off.** To build it: ${code(`gantry execute ${feature.paths.plan}${flag}`)}`
    : `${what} **The feature is ready:** its increments' proofs pass together at ${code(feature.top?.head.slice(0, 10) ?? "")}.`;
}

/** What `gantry check` reads again, in the one PR that has all the code. */
function checkedParts({ run }: State, { delivery, top }: FeatureState): object {
  if (delivery !== "branch" || !top) return {};
  const proofs = top.proofs.map((proof, index) => ({ ...proof, ac: `AC-${index + 1}` }));
  const { profile, allowedPaths = [], concerns = [], specialists = [] } = top.decided ?? {};
  return {
    isWhole: true,
    ticket: code(run),
    profile: profile && code(profile),
    proofs: proofs.map((proof) => ({ ...proof, text: cell(plain(proof.text, 600)), command: commandCell(proof) })),
    longCommands: longCommands(proofs),
    allowedPaths: allowedPaths.map(code),
    concerns: concerns.map(concernLine),
    specialists: specialists.map(({ name, increments }) => ({
      name: plain(name),
      increments: plain(`${increments.length === 1 ? "increment" : "increments"} ${increments.join(", ")}`),
    })),
  };
}

export function featureText(
  assets: string,
  state: State,
  feature: FeatureState,
  doubt: string | undefined,
  ci: string,
): string {
  const { children, top, paths, documents } = feature;
  const unproven = (top?.proofs ?? [])
    .filter(({ result }) => result !== "proven")
    .map(({ increment, ac, result }) => `${ac} of increment ${increment}: ${result}.`);
  const unrun = children
    .filter(({ run }) => run === null)
    .map(({ id }) => `Increment ${id} was delivered earlier, so its proofs did not run here.`);
  return fillTemplate(assets, "feature.md", {
    ...checkedParts(state, feature),
    ci,
    amendments: amendmentLines(state),
    title: plain(state.ticket.title, 200),
    headline: headline(state, feature, doubt),
    documents: DOCUMENTS.filter((kind) => documents[kind]).map((kind) => ({
      path: code(paths[kind]),
      approved: approvalOf(feature, kind) !== undefined,
    })),
    children: children.map(({ id, title, outcome, pr, run, mention }) => ({
      id,
      title: cell(plain(title, 200)),
      outcome: OUTCOMES[outcome] ?? outcome,
      where: pr ?? (outcome === "placed" ? mention : undefined) ?? (run === null ? "" : code(run)),
    })),
    decisions: decisions(state),
    resolutions: resolutionViews(top?.resolutions),
    unproven: [...unproven, ...unrun],
    hasRun: top !== null,
  });
}
