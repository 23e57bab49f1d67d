import type { Node } from "@vscode/tree-sitter-wasm";

export type { Node };

const COMMENT = /^(?:line_|block_)?comment$/;
const STRING = /^(?:string|(?:raw_|interpreted_)?string_literal|regex)$/;

export const isComment = (node: Node): boolean => COMMENT.test(node.type);
export const lineOf = (node: Node): number => node.startPosition.row + 1;
export const field = (node: Node | null | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

/** The named children of a node, without comments. */
export function childrenOf(node: Node | null | undefined): Node[] {
  return (node?.namedChildren ?? []).filter((child): child is Node => child !== null && !isComment(child));
}

export function findAll(node: Node, types: readonly string[]): Node[] {
  // A keyword can have the same type as the construct that it opens, as Python's `lambda` has.
  return node.descendantsOfType([...types]).filter((each): each is Node => each?.isNamed === true);
}

/** From the parent outwards, up to but without `limit`. */
export function ancestorsOf(node: Node, limit?: Node): Node[] {
  const found = [];
  for (let each = node.parent; each && each.id !== limit?.id; each = each.parent) found.push(each);
  return found;
}

export function contains(outer: Node | undefined, inner: Node): boolean {
  return outer !== undefined && outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

/** A node's tokens: equal for code that differs only in layout, comments, quotes or the nodes in `omitted`. */
export function fingerprint(node: Node, omitted: ReadonlySet<number> = new Set()): string {
  const tokens: string[] = [];
  const cursor = node.walk();
  let depth = 0;
  do {
    const type = cursor.nodeType;
    const skip = COMMENT.test(type) || (depth > 0 && omitted.has(cursor.nodeId));
    if (!skip && !STRING.test(type) && cursor.gotoFirstChild()) {
      // In Python, where a block ends is in no token.
      if (type === "block") tokens.push(`<${childrenOf(cursor.currentNode.parent).length}>`);
      depth += 1;
      continue;
    }
    const text = skip ? "" : cursor.nodeText.trim();
    if (/^[)\]}]$/.test(text) && tokens.at(-1) === ",") tokens.pop();
    if (text !== "" && text !== ";") tokens.push(type === "string" ? text.replaceAll("'", '"') : text);
    while (depth > 0 && !cursor.gotoNextSibling()) {
      cursor.gotoParent();
      depth -= 1;
    }
  } while (depth > 0);
  cursor.delete();
  return tokens.join(" ");
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

export const insertion = (at: number, text: string): Edit => ({ start: at, end: at, text });

/** Applies edits that do not overlap. Those at one place keep their order. */
export function edited(text: string, edits: readonly Edit[]): string {
  let result = "";
  let done = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    result += text.slice(done, edit.start) + edit.text;
    done = Math.max(done, edit.end);
  }
  return result + text.slice(done);
}

export const nameOf = (node: Node | undefined): string => field(node, "name")?.text ?? "";
export const calleeOf = (call: Node): string => field(call, "function")?.text ?? "";
export const argumentsOf = (call: Node): Node[] => childrenOf(field(call, "arguments"));

/** The names of the classes or modules around a node, outermost first. */
export const namesAround = (node: Node, ...types: string[]): string[] =>
  ancestorsOf(node)
    .filter(({ type }) => types.includes(type))
    .map(nameOf)
    .reverse();
