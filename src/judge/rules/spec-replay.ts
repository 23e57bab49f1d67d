// K19: the requirements are exactly what the applied spec deltas add up to.
import { posix } from "node:path";
import { essence } from "../../engine/ticket.ts";
import { appliedByCornerstone, cornerstoneFiles, isDeltaFile, USUAL_PLANS } from "../../planning/cornerstone.ts";
import { DELTAS, editsIn, inOrder, parseDelta, replay, REQUIREMENTS } from "../../planning/deltas.ts";
import { HOMES } from "../../planning/documents.ts";
import { plural } from "../../system/text.ts";
import { Page } from "../../tickets/page.ts";
import { type Check, storeOf } from "../check.ts";

const SYNC = "Run gantry spec sync, and commit what it writes.";

export const specReplay: Check = {
  id: "K19",
  title: "Spec replay",
  stage: "check",
  reads: [...HOMES, USUAL_PLANS],
  takesPerson: true,
  profiles: "all",
  async judge(subject) {
    const store = storeOf(subject);
    if (!store) return { nothingThere: "this is no repository" };
    const [applied, written, plans, theirs, theirsApplied] = await Promise.all([
      store.under([DELTAS]),
      store.under([REQUIREMENTS]),
      store.under(HOMES.map((home) => `${home}/plans`)),
      cornerstoneFiles(store, isDeltaFile),
      appliedByCornerstone(store),
    ]);
    const inPlans = [...plans, ...theirs].flatMap(([file, text]) =>
      editsIn(new Page(text, file)).faults.map((fault) => ({ ...fault, file })),
    );
    if (applied.size + written.size + inPlans.length + theirs.size === 0)
      return { nothingThere: "no spec delta has been applied" };
    const untaken = [...theirsApplied.keys()].filter((file) => !applied.has(file));

    const parsed = [...applied].map(([file, text]) => parseDelta(file, text));
    const deltas = inOrder(parsed.map(({ delta }) => delta));
    const { files, faults } = replay(deltas);
    const twins = deltas.filter(({ order }, index) => Number.isFinite(order) && order === deltas[index - 1]?.order);
    const differing = [...new Set([...files.keys(), ...written.keys()])].filter(
      (file) => essence(files.get(file) ?? "") !== essence(written.get(file) ?? ""),
    );
    const problems = [
      ...[...inPlans, ...parsed.flatMap((each) => each.faults), ...faults].map((fault) => ({
        ...fault,
        fix: "Correct the delta.",
      })),
      ...untaken.map((file) => ({
        message: `Cornerstone has applied ${posix.basename(file)}, and the requirements lack it.`,
        fix: SYNC,
      })),
      ...twins.map(({ file, order }) => ({ file, message: `Another delta has apply_order ${order} too.`, fix: SYNC })),
      ...differing.map((file) => ({
        file,
        message: "It is not what the applied deltas add up to.",
        fix: `${SYNC} To change it, apply a plan's delta.`,
      })),
    ];
    return { summary: plural(deltas.length, "applied delta"), problems };
  },
};
