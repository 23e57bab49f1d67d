// The board, and a feature's documents.
import { isHandedOff } from "../../engine/feature/feature.ts";
import { shownAtGate } from "../../engine/messages.ts";
import { DOCUMENTS } from "../../engine/pipeline.ts";
import type { State } from "../../engine/state.ts";
import { boardWithTexts } from "../../features/board.ts";
import type { Repo } from "../../git/repo.ts";
import { digestOf } from "../../planning/documents.ts";
import { layOut } from "../../planning/layout.ts";
import { commitStore, textIn } from "../../planning/store.ts";
import { findRun } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { UserError } from "../../system/errors.ts";
import { treeOf } from "../../tickets/tree.ts";
import type { World } from "../world.ts";
import type { Card, Document, FeatureDetail } from "./api.ts";

/** The digest is of the text that is sent, so an approval can name no other. */
const documentOf = (path: string, text: string, secrets: Secrets): Document => ({
  path,
  digest: digestOf(text),
  tree: treeOf(secrets.maskDistinct(text)),
});

/** As the run's head has them. */
export async function documentsOf(repo: Repo, run: string, secrets: Secrets): Promise<FeatureDetail["documents"]> {
  const { feature, head } = readRecord(findRun(repo, run).record).state;
  const documents: FeatureDetail["documents"] = {};
  if (!feature) return documents;
  for (const kind of DOCUMENTS) {
    const text = await textIn(commitStore(repo.git, head), feature.paths[kind]);
    if (text !== undefined) documents[kind] = documentOf(feature.paths[kind], text, secrets);
  }
  return documents;
}

function executionOf({ phase, problem, increments }: Card, state: State | undefined): FeatureDetail["execution"] {
  if (problem !== null || phase === "done" || phase === "abandoned") return null;
  if (!state?.feature) return phase === "planned" ? "first" : null;
  if (isHandedOff(state.pipeline, state.feature)) return "first";
  return state.stop && increments.some(({ progress }) => progress === "cancelled") ? "again" : null;
}

export async function featureOf(
  world: World,
  repo: Repo,
  among: string[],
  name: string,
  secrets: Secrets,
): Promise<FeatureDetail> {
  const { cards, texts } = await boardWithTexts(world, repo, { offline: true, among });
  const card = cards.find((each) => each.name === name);
  if (!card)
    throw new UserError(`there is no feature "${name}" in this repository`, { fix: "pick one from the board" });
  const documents = card.run === null ? {} : await documentsOf(repo, card.run, secrets);
  for (const kind of ["spec", "plan"] as const) {
    const file = card[kind];
    const text = texts.get(card[kind] ?? "");
    if (file !== null && text !== undefined) documents[kind] = documentOf(file, text, secrets);
  }
  const state = card.run === null ? undefined : readRecord(findRun(repo, card.run).record).state;
  const placed = state?.feature?.children.filter(({ outcome }) => outcome !== "started") ?? [];
  return {
    card,
    documents,
    atGate: (state && shownAtGate(state)?.document) ?? null,
    execution: executionOf(card, state),
    graph: layOut(card.increments),
    delivery: state?.feature?.delivery ?? null,
    stack: placed.map(({ id }) => id),
  };
}
