import { posix } from "node:path";
import { structuredPatch } from "diff";
import type { Survivor } from "../../engine/strength.ts";
import { type ChangedFile, overlaps, type Span } from "../../git/changes.ts";
import type { Diff } from "../../git/diff.ts";
import type { FileChange } from "../../git/trees.ts";
import { pathKind } from "../../scope/rules.ts";
import { sha256 } from "../../system/digest.ts";
import { anywhere } from "../../system/globs.ts";
import { inTicks } from "../../system/text.ts";
import { languageOf, withTree, withTrees } from "../../toolchains/all.ts";
import {
  ancestorsOf,
  childrenOf,
  contains,
  type Edit,
  edited,
  findAll,
  fingerprint,
  lineOf,
  type Node,
} from "../../toolchains/syntax/nodes.ts";
import type { Language } from "../../toolchains/toolchain.ts";
import type { Subject } from "../check.ts";
import { generatedBy } from "../generated.ts";
import { mayBeCode } from "../weakened/find.ts";
import { isArid, isAridLine, isErrorWording } from "./arid.ts";

// The small faults that can be put into the changed lines.

export interface Fault extends Survivor {
  /** The whole file, with the fault in it. */
  text: () => string;
  edit: Edit;
}

interface Candidate {
  line: number;
  change: string;
  edit: Edit;
}

interface Hunk {
  /** The first of its lines on the head, or the line that follows what it removed. */
  first: number;
  added: string[];
  removed: string[];
}

/** Of the faults that one line allows, the first here is taken. Reviewers find comparisons the most telling. */
const SWAPS: readonly Record<string, string>[] = [
  { "<": "<=", "<=": "<", ">": ">=", ">=": ">" },
  { "==": "!=", "!=": "==", "===": "!==", "!==": "===", is: "is not", "is not": "is", in: "not in", "not in": "in" },
  { "&&": "||", "||": "&&", and: "or", or: "and" },
  { "+": "-", "-": "+", "*": "/", "/": "*" },
];
const OPERATIONS = ["binary_expression", "binary_operator", "comparison_operator", "boolean_operator", "binary"];
const NOT_THE_PRODUCT = anywhere([
  "{example,examples,demo,demos,bench,benches,benchmark,benchmarks,doc,docs,vendor,third_party,fuzz}/**/*",
  "*.{d.ts,d.mts,d.cts,pyi}",
  "*.config.{js,cjs,mjs,ts,mts}",
  "{setup,noxfile}.py",
]);
const LARGEST_FILE = 512 * 1024;
/** Past this many edits, a file was written anew. */
const MOST_EDITS = 4000;
/** Of one file's hunks. Each costs a parse. */
const MOST_UNDONE = 40;

const shown = (code: string): string => inTicks(code, 100);

export function hunksOf({ before, after }: FileChange): Hunk[] {
  const old = before ?? "";
  const now = after ?? "";
  const patch = structuredPatch("", "", old, now, "", "", { context: 0, maxEditLength: MOST_EDITS });
  if (!patch) return [{ first: 1, added: now.split("\n"), removed: [] }];
  const marked = (lines: string[], mark: string): string[] =>
    lines.flatMap((line) => (line.startsWith(mark) ? [line.slice(1)] : []));
  return patch.hunks.map(({ newStart, lines }) => ({
    first: newStart,
    added: marked(lines, "+"),
    removed: marked(lines, "-"),
  }));
}

function swapsIn(operation: Node): (Candidate & { rank: number })[] {
  const operands = childrenOf(operation);
  return operation.children.flatMap((token) => {
    const rank = token && !token.isNamed ? SWAPS.findIndex((swaps) => Object.hasOwn(swaps, token.type)) : -1;
    const text = SWAPS[rank]?.[token?.type ?? ""];
    if (!token || text === undefined) return [];
    const joinsText =
      rank === 3 && /["'`[]/.test(operands.map((each) => each.text[0]).join("") + operation.text.slice(-1));
    const isMembership = token.type === "in" && operation.type !== "comparison_operator";
    if (joinsText || isMembership) return [];
    const start = token.startIndex - operation.startIndex;
    const end = token.endIndex - operation.startIndex;
    const change =
      operation.text.length <= 70
        ? `${shown(operation.text)} becomes ${shown(edited(operation.text, [{ start, end, text }]))}`
        : `${shown(token.text)} becomes ${shown(text)}`;
    return [{ line: lineOf(token), rank, change, edit: { start: token.startIndex, end: token.endIndex, text } }];
  });
}

function dropOf(node: Node, { dropping, hollowing }: Language): Candidate | undefined {
  if (!dropping.isStatement(node)) return undefined;
  const around = ancestorsOf(node);
  const depth = around.findIndex(({ type }) => hollowing.functions.includes(type));
  // At the top of a file it defines something, so no test could load without it.
  if (depth === -1 || /^super\b/.test(node.text)) return undefined;
  const isLast = around.slice(0, depth).every(({ type }) => /block|compound|statement_list/.test(type));
  if (isLast && /^(?:return|throw)\b/.test(node.text) && !dropping.needsNoReturn) return undefined;
  const edit = { start: node.startIndex, end: node.endIndex, text: dropping.dropped(node.text) };
  return { line: lineOf(node), change: `${shown(node.text)} is left out`, edit };
}

function* nodesOn(node: Node, spans: readonly Span[]): Generator<Node> {
  for (const child of childrenOf(node)) {
    if (!overlaps(spans, [lineOf(child), child.endPosition.row + 1])) continue;
    yield child;
    yield* nodesOn(child, spans);
  }
}

/** By line: the one fault in its syntax. */
function syntaxFaults(root: Node, language: Language, hunks: readonly Hunk[]): Map<number, Candidate> {
  const spans = hunks.flatMap(({ first, added }): Span[] =>
    added.length > 0 ? [[first, first + added.length - 1]] : [],
  );
  const tests = language.inlineTests?.nodes(root) ?? [];
  const found = [...nodesOn(root, spans)].flatMap((node) => {
    const drop = dropOf(node, language);
    const all = OPERATIONS.includes(node.type) ? swapsIn(node) : drop ? [{ ...drop, rank: SWAPS.length }] : [];
    return all.length === 0 || node.hasError || isArid(node) || tests.some((test) => contains(test, node)) ? [] : all;
  });
  const best = new Map<number, Candidate>();
  for (const each of found.sort((one, other) => one.rank - other.rank))
    if (overlaps(spans, [each.line, each.line]) && !best.has(each.line)) best.set(each.line, each);
  return best;
}

function undoing(text: string, { first, added, removed }: Hunk): Omit<Candidate, "line"> {
  const start = text.split("\n", first - 1).reduce((sum, line) => sum + line.length + 1, 0);
  const end = added.reduce((sum, line) => sum + line.length + 1, start);
  const now = shown(added.join(" "));
  const old = shown(removed.join(" "));
  const change =
    removed.length === 0 ? `${now} is left out` : added.length === 0 ? `${old} is put back` : `${now} is ${old} again`;
  return { change, edit: { start, end, text: removed.map((line) => `${line}\n`).join("") } };
}

/** Whether undoing it can change what the code does, and leaves code that parses. */
function isWorthUndoing(path: string, text: string, hunk: Hunk, edit: Edit): Promise<boolean> | boolean {
  const language = languageOf(path);
  if ([...hunk.added, ...hunk.removed].every(isAridLine)) return false;
  if (!language) return hunk.added.join("").replace(/\s/g, "") !== hunk.removed.join("").replace(/\s/g, "");
  return withTrees(path, [text, edited(text, [edit])], ([now, undone]) => {
    const start = edit.start + (/^\s*/.exec(text.slice(edit.start, edit.end))?.[0].length ?? 0);
    const node = now.namedDescendantForIndex(start, Math.max(start, text.slice(0, edit.end).trimEnd().length));
    const tests = language.inlineTests?.nodes(now) ?? [];
    if (!node || undone.hasError || isArid(node) || tests.some((test) => contains(test, node))) return false;
    const isInFunction = ancestorsOf(node).some(({ type }) => language.hollowing.functions.includes(type));
    // A new definition is missed by whatever uses it, which says nothing of the tests.
    return isInFunction || (hunk.removed.length > 0 && hunk.added.length > 0);
  });
}

/** Whether the hunk changes only layout, comments, types or the wording of an error. */
const isCosmetic = (path: string, text: string, hunk: Hunk): Promise<boolean> =>
  withTrees(
    path,
    [text, edited(text, [undoing(text, hunk).edit])],
    ([now, undone]) => behaviourOf(now) === behaviourOf(undone),
  );

/** The code without its types, its documentation and the wording of its errors. */
function behaviourOf(root: Node): string {
  const types = findAll(root, [
    "type",
    "type_annotation",
    "type_parameters",
    "type_arguments",
    "type_alias_declaration",
    "interface_declaration",
  ]);
  const prose = findAll(root, ["string", "template_string", "string_literal", "interpreted_string_literal"]).filter(
    (text) => text.parent?.type === "expression_statement" || isErrorWording(text),
  );
  return fingerprint(root, new Set([...types, ...prose].map(({ id }) => id))).replace(/ (?::|->)(?= [,)=:])/g, "");
}

/** The first of each list, then the second of each, and so on. */
function inTurns<T>(lists: readonly (readonly T[])[]): T[] {
  const placed = lists.flatMap((list) => list.map((item, place) => ({ item, place })));
  return placed.sort((one, other) => one.place - other.place).map(({ item }) => item);
}

const byId = (one: Fault, other: Fault): number => one.id.localeCompare(other.id);

export async function faultsInFile(change: FileChange, { mayUndo = true } = {}): Promise<Fault[]> {
  const { path: file, before, after } = change;
  const text = after ?? "";
  const language = languageOf(file);
  const all = hunksOf(change);
  const sampled = before === null ? [] : all.filter((_, index) => index % Math.ceil(all.length / MOST_UNDONE) === 0);
  const cosmetic = new Set<Hunk>();
  for (const hunk of sampled) if (language && (await isCosmetic(file, text, hunk))) cosmetic.add(hunk);
  const hunks = all.filter((hunk) => !cosmetic.has(hunk));
  const byLine = language
    ? await withTree(file, text, (root) => syntaxFaults(root, language, hunks))
    : new Map<number, Candidate>();
  const lines = text.split("\n");
  const linesOf = ({ first, added }: Hunk): number[] =>
    Array.from({ length: added.length || 1 }, (_, index) => first + index);

  for (const hunk of mayUndo ? sampled.filter((each) => !cosmetic.has(each)) : []) {
    const undo = undoing(text, hunk);
    const free = linesOf(hunk).find(
      (line) => !byLine.has(line) && (hunk.added.length === 0 || !isAridLine(lines[line - 1] ?? "")),
    );
    // A new block is tried by the faults in its own lines.
    const isCovered = hunk.removed.length === 0 && linesOf(hunk).some((line) => byLine.has(line));
    const line = free === undefined ? undefined : Math.min(free, text.trimEnd().split("\n").length);
    if (line !== undefined && !isCovered && !byLine.has(line) && (await isWorthUndoing(file, text, hunk, undo.edit)))
      byLine.set(line, { ...undo, line });
  }
  const faultAt = (line: number): Fault[] => {
    const found = byLine.get(line);
    byLine.delete(line);
    if (!found) return [];
    return [
      {
        id: sha256([file, line, found.change].join("\0"), 8),
        file,
        line,
        change: found.change,
        edit: found.edit,
        text: () => edited(text, [found.edit]),
      },
    ];
  };
  return inTurns(
    hunks.map((hunk) =>
      [...linesOf(hunk), ...(hunk.added.length === 0 ? [hunk.first - 1] : [])].flatMap(faultAt).sort(byId),
    ),
  );
}

/** One for each changed line that allows any. Every start of the list is spread over the files and the hunks. */
export async function faultsIn(
  { paths, config }: Subject,
  diff: Diff,
  options: { mayUndo: boolean },
): Promise<Fault[]> {
  const kindOf = pathKind(paths);
  const isGenerated = generatedBy(config);
  const isProduct = ({ path, after }: ChangedFile): boolean =>
    after?.mode.startsWith("100") === true &&
    kindOf(path) === "code" &&
    (posix.extname(path) === "" ? after.mode === "100755" : mayBeCode(path)) &&
    !isGenerated(path) &&
    !NOT_THE_PRODUCT(path);
  const files = (await diff.files()).filter((file) => file.lines && isProduct(file));
  const lists: Fault[][] = [];
  for (const change of await diff.texts(files))
    if (change.after !== null && change.after.length <= LARGEST_FILE && !change.isLossy)
      lists.push(await faultsInFile(change, options));
  return inTurns(lists);
}
