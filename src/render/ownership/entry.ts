// One item of a list in a JSON file that may have comments. jsonc-parser's own edits lay out the lines around them
// anew, so it only reads here, and the item is spliced in.
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { errorText, UserError } from "../../system/errors.ts";
import { HOOK_SCRIPT } from "../agents/layout.ts";
import { STOP_SCRIPT } from "../hook/stop.ts";
import { hashOf, lineEndOf } from "../output.ts";
import type { Additions, Damaged, Part } from "./part.ts";

export const NEW_JSON = "{}\n";

const endOf = ({ offset, length }: Node): number => offset + length;

/** Layout and the order of keys are no edit: the agent programs rewrite their own settings. */
export const entryText = (value: unknown): string =>
  JSON.stringify(value, (_key, item: unknown) =>
    typeof item === "object" && item !== null && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([one], [other]) => (one < other ? -1 : 1)))
      : item,
  );

const unusable = (file: string, why: string): UserError =>
  new UserError(`gantry cannot add its hook to ${file}`, {
    why,
    fix: "correct the file, or leave the hook out with `skip: [hook.*]` under render",
  });

function treeOf(text: string, file: string): Node {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true });
  } catch (error) {
    throw unusable(file, `it is nested too deeply: ${errorText(error)}`);
  }
  const [first] = errors;
  if (first)
    throw unusable(file, `line ${text.slice(0, first.offset).split("\n").length}: ${printParseErrorCode(first.error)}`);
  if (tree?.type !== "object") throw unusable(file, "it is not a JSON object");
  return tree;
}

function insert(text: string, into: Node, key: string | undefined, value: unknown): { text: string; padded?: true } {
  const eol = lineEndOf(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", into.offset) + 1))?.[0] ?? "";
  const label = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const item = `\n${label}${JSON.stringify(value, null, unit)}`.replaceAll("\n", eol + outer + unit);
  const at = (offset: number, added: string): string => text.slice(0, offset) + added + text.slice(offset);
  const last = into.children?.at(-1);
  if (!last)
    return into.length === 2
      ? { text: at(into.offset + 1, item + eol + outer), padded: true }
      : { text: at(into.offset + 1, item) };
  // A comment after the last item stays with that item.
  const isBare = text.slice(endOf(last), endOf(into) - 1).trim() === "";
  return { text: isBare ? at(endOf(last), `,${item}`) : at(into.offset + 1, `${item},`) };
}

function tokenAfter(text: string, node: Node): number {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return scanner.getTokenOffset();
}

function cut(text: string, node: Node, padded: boolean): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const head = text.slice(0, node.offset);
  // The line end that closes a comment has to stay.
  const closesComment = /\/\/[^\n]*\n\s*$/.test(head.slice(previous ? endOf(previous) : node.parent?.offset));
  const before = closesComment ? head : head.trimEnd();
  const after = text.slice(endOf(node));
  const without = (part: string, index: number): string => part.slice(0, index) + part.slice(index + 1);
  const next = tokenAfter(text, node);
  if (text[next] === ",") return before + without(after, next - endOf(node));
  if (previous) return without(before, tokenAfter(text, previous)) + after;
  return before + (padded ? after.trimStart() : after);
}

export function entry(text: string, file: string, at: readonly string[]): Part | Damaged {
  const tree = treeOf(text, file);
  let holder = tree;
  let depth = 0;
  for (const key of at) {
    if ((holder.children ?? []).filter(({ children }) => children?.[0]?.value === key).length > 1)
      throw unusable(file, `it has the key ${key} twice`);
    const child = findNodeAtLocation(holder, [key]);
    if (!child) break;
    [holder, depth] = [child, depth + 1];
    const type = depth === at.length ? "array" : "object";
    if (holder.type !== type) throw unusable(file, `${at.slice(0, depth).join(".")} is not an ${type}`);
  }
  const items = depth === at.length ? (holder.children ?? []) : [];
  const [ours, second] = items.filter((item) =>
    [HOOK_SCRIPT, STOP_SCRIPT].some((script) => entryText(getNodeValue(item)).includes(script)),
  );
  if (second) return { damage: "it has gantry's hook twice" };
  if (!ours) {
    const put: Part["put"] = (content) => {
      const [key, ...deeper] = at.slice(depth);
      const item: unknown = JSON.parse(content);
      const value =
        key === undefined ? item : deeper.reduceRight<unknown>((inner, each) => ({ [each]: inner }), [item]);
      return { ...insert(text, holder, key, value), keys: at.length - depth };
    };
    return { hash: undefined, put, remove: () => text };
  }

  const remove = ({ keys = 0, padded = false }: Additions): string => {
    let node = ours;
    let left = keys;
    const isAlone = ({ parent }: Node): boolean =>
      parent?.children?.length === 1 &&
      (text.slice(parent.offset + 1, node.offset) + text.slice(endOf(node), endOf(parent) - 1)).trim() === "";
    for (; left > 0 && node.parent?.parent && isAlone(node); left--) node = node.parent.parent;
    return cut(text, node, padded && left === 0);
  };
  const put: Part["put"] = (content) => {
    const indent = /[ \t]*$/.exec(text.slice(Math.max(0, ours.offset - 200), ours.offset))?.[0] ?? "";
    const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const item = JSON.stringify(JSON.parse(content), null, unit).replaceAll("\n", lineEndOf(text) + indent);
    return { text: text.slice(0, ours.offset) + item + text.slice(endOf(ours)) };
  };
  return { hash: hashOf(entryText(getNodeValue(ours))), put, remove };
}
