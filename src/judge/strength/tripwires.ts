// A tripwire makes a line fail when it is reached. The tests that then fail are the only ones that a fault there can meet.
import type { Diff } from "../../git/diff.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import { HOLLOW_MARK } from "../../toolchains/syntax/hollowing.ts";
import {
  ancestorsOf,
  childrenOf,
  type Edit,
  edited,
  field,
  insertion,
  type Node,
} from "../../toolchains/syntax/nodes.ts";
import { treeFrom } from "../variants.ts";

/** The nodes whose children run one after another. */
const BLOCK =
  /^(?:statement_block|block|compound_statement|statement_list|constructor_body|body_statement|block_body|then|else|switch_(?:case|default|section|block_statement_group))$/;
const THROWS = /\b(?:throw|raise|panic)\b/;
const CATCHES = /^(?:try_|begin$)/;

/** One wire serves all the faults of its block. */
export interface Tripwire<T> {
  file: string;
  mark: string;
  edit: Edit;
  versions: T[];
}

/** The statement that runs before any of `edit` can. Undefined where a test could pass though that statement fails. */
function statementBefore(root: Node, text: string, edit: Edit, functions: readonly string[]): Node | undefined {
  const changed = text.slice(edit.start, edit.end);
  const start = edit.start + changed.length - changed.trimStart().length;
  const node = root.namedDescendantForIndex(start, Math.max(start, edit.start + changed.trimEnd().length));
  const around = node ? [node, ...ancestorsOf(node)] : [];
  // A function with no block of its own, such as a short callback, runs only after the statement that makes it.
  const depth = around.findLastIndex(({ type }) => functions.includes(type));
  const inFunction = around.slice(0, Math.max(0, depth));
  const block = inFunction.find(({ type }) => BLOCK.test(type));
  if (!block || inFunction.some(({ type }) => CATCHES.test(type))) return undefined;
  const statements = childrenOf(block).filter((each) => each.id !== field(block, "value")?.id);
  const statement = statements.findLast(({ startIndex }) => startIndex <= start) ?? statements[0];
  // A test may expect any error, and would take the wire's for it.
  return statement && !THROWS.test(statement.text + changed + edit.text) ? statement : undefined;
}

/** Versions that are in none of the wires cannot have one. */
export async function tripwiresFor<T extends { file: string; edit?: Edit }>(
  diff: Diff,
  versions: readonly T[],
): Promise<Tripwire<T>[]> {
  const wires: Tripwire<T>[] = [];
  for (const { path: file, after: text } of await diff.read([...new Set(versions.map((each) => each.file))])) {
    const hollowing = languageOf(file)?.hollowing;
    if (!hollowing || text === null) continue;
    await withTree(file, text, (root) => {
      const placed = versions.flatMap((version) => {
        const { edit } = version;
        const statement = version.file === file && edit && statementBefore(root, text, edit, hollowing.functions);
        return statement ? { version, at: statement.startIndex, block: statement.parent?.id } : [];
      });
      for (const block of new Set(placed.map((each) => each.block))) {
        const own = placed.filter((each) => each.block === block);
        const at = Math.min(...own.map((each) => each.at));
        const before = text.slice(text.lastIndexOf("\n", at - 1) + 1, at);
        const mark = `gantry: tripwire ${wires.length}.`;
        const wire = hollowing.tripwire.replace(HOLLOW_MARK, mark).replace(/;$/, "");
        const edit = insertion(at, before.trim() === "" ? `${wire};\n${before}` : `${wire}; `);
        wires.push({ file, mark, edit, versions: own.map((each) => each.version) });
      }
    });
  }
  return wires;
}

export async function treeWithWires(diff: Diff, wires: readonly Tripwire<unknown>[]): Promise<string> {
  const files = await diff.read([...new Set(wires.map(({ file }) => file))]);
  const written = files.map(({ path, after }) => {
    const edits = wires.flatMap(({ file, edit }) => (file === path ? edit : []));
    return { path, text: edited(after ?? "", edits) };
  });
  return treeFrom(diff, "head", { written });
}
