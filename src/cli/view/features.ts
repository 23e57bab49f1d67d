// The board, and a feature's documents.
import { DOCUMENTS } from "../../engine/pipeline.ts";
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
import type { Document, FeatureDetail } from "./api.ts";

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
  const feature = card.run === null ? null : readRecord(findRun(repo, card.run).record).state.feature;
  const placed = feature?.children.filter(({ outcome }) => outcome !== "started") ?? [];
  const graph = card.increments.length > 0 ? layOut(card.increments) : null;
  return { card, documents, graph, delivery: feature?.delivery ?? null, stack: placed.map(({ id }) => id) };
}
