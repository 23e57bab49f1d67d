// The PR's own text, cut into the parts that the page draws. Whatever the PR comes to say, the page says too.
import type { Nodes, Root, RootContent, Table } from "mdast";
import { unaskedIn } from "../../engine/probes.ts";
import type { Observation } from "../../run/observe.ts";
import { attentionText } from "../../steps/pr/attention.ts";
import { pictureBlocks } from "../../steps/pr/pictures.ts";
import { doubtOf, prText } from "../../steps/pr/text.ts";
import { plural } from "../../system/text.ts";
import { descendants } from "../../tickets/markdown.ts";
import { treeOf } from "../../tickets/tree.ts";
import type { ProofRow, Report, ReportPart } from "./api.ts";

const FOLD = /^<details>\s*<summary>(.*)<\/summary>$/;
const COMMENT = /^<!--(?:(?!-->)[^])*-->$/;

const rootOf = (children: RootContent[] = []): Root => ({ type: "root", children });
const wordsIn = (node: Nodes | undefined): string =>
  node ? [...descendants(node)].map((each) => ("value" in each ? each.value : "")).join("") : "";

/** By the heading that `gantry check` knows it by. */
const isProofTable = (node: RootContent): node is Table =>
  node.type === "table" && wordsIn(node.children[0]?.children[0]) === "Criterion";

const proofRows = (table: Table): ProofRow[] =>
  table.children.slice(1).map(({ children: [criterion, result, command, base] }) => ({
    id: wordsIn(criterion?.children[0]),
    text: rootOf(criterion?.children.slice(1)),
    result: wordsIn(result),
    command: rootOf(command?.children),
    base: rootOf(base?.children),
  }));

/** All above the proofs is one part. From there on, each main heading begins one, and so does each fold. */
function partsOf(nodes: readonly RootContent[], table: Table | undefined): ReportPart[] {
  const proofsFrom = table ? nodes.indexOf(table) - 1 : nodes.length;
  const parts: ReportPart[] = [{ title: null, tree: rootOf() }];
  let isFolded = false;
  for (const [index, node] of nodes.entries()) {
    const html = node.type === "html" ? node.value.trim() : "";
    const summary = FOLD.exec(html)?.[1];
    if (summary !== undefined || html === "</details>") {
      isFolded = summary !== undefined;
      parts.push({ title: summary ?? null, tree: rootOf() });
    } else if (node.type === "heading" && node.depth <= 2 && !isFolded && index >= proofsFrom)
      parts.push({ title: wordsIn(node), tree: rootOf() });
    else if (node === table) Object.assign(parts.at(-1) ?? {}, { proofs: proofRows(table) });
    else if (!COMMENT.test(html)) parts.at(-1)?.tree.children.push(node);
  }
  return parts.filter(({ title, tree }) => title !== null || tree.children.length > 0);
}

export function reportOf(assets: string, { state, status }: Observation): Report {
  // The page has the pictures themselves, and says above why a run has stopped.
  const text = pictureBlocks(state).reduce(
    (all, block) => all.replace(block, ""),
    prText(assets, state, doubtOf({ ...status, reason: null })),
  );
  const [heading, ...nodes] = treeOf(text).children;
  const parts = partsOf(nodes, state.feature ? undefined : nodes.findLast(isProofTable));
  const hasBegun = state.accounts.size > 0 || state.verdict !== null || state.feature !== null;
  return { title: wordsIn(heading), parts: hasBegun ? parts : parts.filter(({ proofs }) => proofs) };
}

/** For a ready run's row: a line for each thing that its PR asks a reviewer to look at. */
export function warningsOf(assets: string, { state, status }: Observation): string[] {
  // Probes that showed nothing unasked are no warning.
  const probed = unaskedIn(state.probed).length > 0 ? state.probed : null;
  const nodes = state.feature ? [] : treeOf(attentionText(assets, { ...state, probed })).children;
  const noted = state.unsettled.filter((finding) => finding.status === "noted").length;
  const survivors = status.strength?.survivors.length ?? 0;
  return [
    ...(status.reason === null ? [] : [status.reason]),
    ...(nodes[0]?.type === "list" ? nodes[0].children : []).map(wordsIn),
    ...(noted > 0 ? [`${plural(noted, "finding")} not addressed`] : []),
    ...(survivors > 0 ? [`${plural(survivors, "fault")} that no test noticed`] : []),
    ...nodes.filter(({ type }) => type === "heading").map(wordsIn),
  ];
}
