import fs from "node:fs";
import path from "node:path";
import { appliedByCornerstone } from "../planning/cornerstone.ts";
import {
  deltaFile,
  DELTAS,
  deltaText,
  editsIn,
  type FileFault,
  inOrder,
  parseDelta,
  replay,
  REQUIREMENTS,
  withOrder,
} from "../planning/deltas.ts";
import { checkoutStore, type Store, textIn } from "../planning/store.ts";
import { placedFault } from "../steps/feature/documents.ts";
import { UserError } from "../system/errors.ts";
import { writeWhole } from "../system/files.ts";
import { Page } from "../tickets/page.ts";

// Spec deltas, and the requirements that they add up to, in the checkout.

function refuse(faults: readonly FileFault[]): void {
  if (faults.length > 0)
    throw new UserError("the spec deltas do not add up, so nothing was written", {
      why: faults.map(placedFault).join("\n"),
      fix: "correct the delta",
    });
}

/** Numbers the deltas from 1, and writes them and the requirements that they add up to. Says what it did. */
export async function saveDeltas(root: string, texts: Map<string, string>): Promise<string[]> {
  const parsed = [...texts].map(([file, text]) => parseDelta(file, text));
  const deltas = inOrder(parsed.map(({ delta }) => delta));
  const { files, faults } = replay(deltas);
  refuse([...parsed.flatMap((each) => each.faults), ...faults]);

  const before = await checkoutStore(root).under([DELTAS, REQUIREMENTS]);
  const after = new Map([
    ...deltas.map(({ file }, index) => [file, withOrder(texts.get(file) ?? "", index + 1)] as const),
    ...files,
  ]);
  const gone = [...before].filter(([file]) => !after.has(file));
  const foreign = gone.find(([, text]) => !text.includes(`replayed from ${DELTAS}`));
  if (foreign)
    throw new UserError(`${foreign[0]} comes from no delta, so nothing was written`, {
      fix: "move it elsewhere, or add what it says through a plan's delta",
    });
  const changed = [...after].filter(([file, text]) => before.get(file) !== text);
  for (const [file, text] of changed) writeWhole(path.join(root, file), text);
  for (const [file] of gone) fs.rmSync(path.join(root, file));
  return [...changed.map(([file]) => `wrote ${file}`), ...gone.map(([file]) => `removed ${file}`)];
}

/** Those that Cornerstone has applied are taken over, since later ones build on them. */
export const appliedDeltas = async (store: Store): Promise<Map<string, string>> =>
  new Map([...(await appliedByCornerstone(store)), ...(await store.under([DELTAS]))]);

export async function applyPlan(root: string, given: string): Promise<string[]> {
  const store = checkoutStore(root);
  // Cornerstone keeps a plan's delta in a file beside it.
  const [file = given] = (await store.read([given.replace(/\.md$/, ".spec.md")])).keys();
  const plan = new Page((await textIn(store, file)) ?? "", file);
  const { edits, faults } = editsIn(plan);
  refuse(faults.map((fault) => ({ ...fault, file })));
  if (edits.length === 0)
    throw new UserError(`${file} has no spec delta`, {
      fix: "add a section such as `## Spec delta: billing`, with lines such as `- Add seats: …`",
    });

  const texts = await appliedDeltas(store);
  const orders = new Map([...texts].map(([each, text]) => [each, parseDelta(each, text).delta.order]));
  // Applied again, a plan keeps its place.
  const order = orders.get(deltaFile(file)) ?? Math.max(0, ...orders.values()) + 1;
  return saveDeltas(root, texts.set(deltaFile(file), deltaText(plan, file, order)));
}
