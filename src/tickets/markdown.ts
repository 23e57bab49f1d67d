import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { frontmatterFromMarkdown } from "mdast-util-frontmatter";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { frontmatter } from "micromark-extension-frontmatter";
import { gfm } from "micromark-extension-gfm";
import { printable, withoutBom } from "../system/text.ts";

// Criteria keep their inline source, so these are not needed, and micromark takes quadratic time over them.
const UNUSED = [
  ...["attention", "strikethrough", "labelStartLink", "labelStartImage", "labelEnd", "definition", "autolink"],
  ...["emailAutolink", "protocolAutolink", "wwwAutolink", "tasklistCheck", "characterReference"],
  ...["gfmFootnoteDefinition", "gfmFootnoteCall", "gfmPotentialFootnoteCall", "htmlText", "codeText"],
];

// A ticket may also open with a rule. Only a key on the first line that is no comment makes it front matter.
const FRONT_MATTER = /^---[ \t]*\n(?:(?:#.*)?\n)*["']?[\w-]+["']?[ \t]*:/;

function parse(text: string): Root {
  return fromMarkdown(text, {
    extensions: [gfm(), FRONT_MATTER.test(text) ? frontmatter() : {}, { disable: { null: UNUSED } }],
    mdastExtensions: [gfmFromMarkdown().map((each) => ({ ...each, transforms: [] })), frontmatterFromMarkdown()],
  });
}

export function* descendants(node: Nodes): Generator<Nodes> {
  yield node;
  if ("children" in node) for (const child of node.children) yield* descendants(child);
}

export function placeOf(node: Nodes): { first: number; last: number; from: number; to: number } {
  if (!node.position) throw new Error(`the Markdown parser gave a ${node.type} no position`);
  const { start, end } = node.position;
  return { first: start.line, last: end.line, from: start.offset ?? 0, to: end.offset ?? 0 };
}

const CODE_OR_COMMENT = /(?<!`)(`{1,3})(?!`)[^]*?\1|<!--[^]*?(?:(-->)[ \t]*|$)/g;
const PROSE = ["paragraph", "heading", "tableCell"];

/** The text, with the source of each block of these types rewritten. */
function rewritten(text: string, tree: Root, types: readonly string[], rewrite: (source: string) => string): string {
  let kept = "";
  let offset = 0;
  for (const node of descendants(tree)) {
    if (!types.includes(node.type)) continue;
    const { from, to } = placeOf(node);
    kept += text.slice(offset, from) + rewrite(text.slice(from, to));
    offset = to;
  }
  return kept + text.slice(offset);
}

/** Line ends stay, so that line numbers do. So does a comment that is never closed, with all that it would hide. */
const withoutComments = (text: string, tree: Root): string =>
  rewritten(text, tree, ["html", ...PROSE], (source) =>
    source.replace(CODE_OR_COMMENT, (match, _ticks, closed) => (closed ? match.replace(/[^\n]/g, "") : match)),
  );

const VERBATIM = /\\.|(?<!`)(`+)(?!`)[^]*?(?<!`)\1(?!`)|https?:\/\/\S+/;
/** As in `src/**`, `*.js` and `__init__.py`. */
const IN_PATH = /(?<=\/)\*+|(?<!\*)\*+(?=\/)|(?<!\*)\*(?=\.\w)|\b__[a-z][a-z\d]*(?:_[a-z\d]+)*__\b/;
const VERBATIM_OR_PATH = new RegExp(`${VERBATIM.source}|(${IN_PATH.source})`, "g");

/** Inline Markdown in which the stars of a glob and the underscores of a name are no emphasis. */
export const escapePaths = (inline: string): string =>
  inline.replace(VERBATIM_OR_PATH, (match, _ticks, marks?: string) => marks?.replace(/[*_]/g, "\\$&") ?? match);

/** The same for a whole text. */
export const withPathsKept = (text: string): string =>
  IN_PATH.test(text) ? rewritten(text, parse(text), PROSE, escapePaths) : text;

/** The ticket less its HTML comments, and the block structure of what is left. */
export function parseMarkdown(text: string): { source: string; tree: Root } {
  const tree = parse(text);
  const source = withoutComments(text, tree);
  return { source, tree: source === text ? tree : parse(source) };
}

/** Pasted text brings colour codes and no-break spaces. Inside backticks, such a space may be the point. */
export function withoutPasteMarks(text: string): string {
  const plain = printable(withoutBom(text).replace(/\r\n?/g, "\n"));
  return plain.replace(/(`[^`\n]*`)|\u00a0/g, (_match, code?: string) => code ?? " ");
}
