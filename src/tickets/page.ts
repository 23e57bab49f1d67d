// A PR's text, a ticket or a document, as the blocks that a reader of the rendered page sees.
import type { Nodes, Root, RootContent } from "mdast";
import { refuseOversized } from "./limits.ts";
import { descendants, escapePaths, parseMarkdown, placeOf, withoutPasteMarks } from "./markdown.ts";

export interface Section {
  title: string;
  line: number;
  /** All under the heading, with its subsections. */
  nodes: RootContent[];
}

export interface Field {
  value: string;
  line: number;
}

const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&nbsp;": " ", "&#8288;": "" };
const PLACEHOLDER = /^(?:tb[adc]|to ?do|to be (?:done|decided|determined|defined|confirmed)|fixme|x+|)$/;
const NOTHING = /^(?:none|n a|na|no|nil|not applicable|not needed)$/;

/** Lower case, with one space for whatever is no letter or digit. */
export const wordsOf = (text: string): string => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join(" ");

export const isPlaceholder = (text: string): boolean => PLACEHOLDER.test(wordsOf(text));
export const saysNothing = (text: string): boolean => isPlaceholder(text) || NOTHING.test(wordsOf(text));

const MARKS = /&(?:amp|lt|nbsp|#8288);|\\([!-/:-@[-`{-~])|`([^`]+)`|[*`]|(?<![\p{L}\p{N}])_+|_{1,3}(?![\p{L}\p{N}_])/gu;

/** Inline Markdown less its marks. */
export const bare = (markdown: string): string =>
  markdown.replace(MARKS, (mark, escaped?: string, code?: string) => escaped ?? code ?? ENTITIES[mark] ?? "").trim();

/** The same for a title, which keeps a glob or a file's name as it is written. */
export const bareTitle = (markdown: string): string => bare(escapePaths(markdown));

export class Page {
  /** Less its comments, with every line in its place. */
  readonly source: string;
  readonly tree: Root;

  constructor(text: string, name: string) {
    const normal = withoutPasteMarks(text);
    refuseOversized(normal, name);
    ({ source: this.source, tree: this.tree } = parseMarkdown(normal));
  }

  /** The Markdown inside a heading, a paragraph or a cell. */
  inline(node: Nodes): string {
    const children = "children" in node ? node.children : [];
    const first = children[0];
    const last = children.at(-1);
    return first && last ? this.source.slice(placeOf(first).from, placeOf(last).to) : "";
  }

  /** A heading in a list, a quote, a code block or a comment opens no section. */
  sections(isWanted: (title: string) => boolean): Section[] {
    const { children } = this.tree;
    return children.flatMap((node, index) => {
      const title = node.type === "heading" ? bareTitle(this.inline(node)) : "";
      if (node.type !== "heading" || !isWanted(title)) return [];
      const rest = children.slice(index + 1);
      const end = rest.findIndex((next) => next.type === "heading" && next.depth <= node.depth);
      return [{ title, line: placeOf(node).first, nodes: end === -1 ? rest : rest.slice(0, end) }];
    });
  }

  /** The lines of text in these blocks. Headings, empty boxes and HTML tags are no text. */
  lines(nodes: readonly Nodes[], { code = true } = {}): Field[] {
    return nodes
      .flatMap((node) => [...descendants(node)])
      .flatMap((node) =>
        this.#textOf(node, code)
          .split("\n")
          .map((text, index) => ({
            value: bare(text.replace(/^[\s>]*(?:[•◦▪–]\s+)?(?:\[[ xX]\])?/, "")),
            line: placeOf(node).first + index,
          })),
      )
      .filter(({ value }) => value !== "");
  }

  /** The first paragraph of each list item in these blocks, on one line: as text, and as it was written. */
  items(nodes: readonly Nodes[]): (Field & { markdown: string })[] {
    const blocks = nodes.flatMap((node): Nodes[] =>
      node.type === "list" ? node.children.flatMap(({ children }) => children.slice(0, 1)) : [],
    );
    return blocks.map((node) => {
      const markdown = this.inline(node).replace(/\s+/g, " ");
      return { markdown, value: bare(markdown), line: placeOf(node).first };
    });
  }

  /** Each `Name: value` line, outside code and quotes. */
  fields(name: string, nodes: readonly Nodes[] = this.tree.children): Field[] {
    const unquoted = nodes.filter(({ type }) => type !== "blockquote");
    return this.lines(unquoted, { code: false }).flatMap(({ value, line }) => {
      const colon = value.indexOf(":");
      const isIt = colon > 0 && wordsOf(value.slice(0, colon)) === wordsOf(name);
      return isIt ? [{ value: value.slice(colon + 1).trim(), line }] : [];
    });
  }

  #textOf(node: Nodes, code: boolean): string {
    if (node.type === "paragraph") return this.inline(node);
    if (node.type === "table")
      return node.children
        .map((row, index) => (index === 0 ? "" : row.children.map((cell) => this.inline(cell)).join(" | ")))
        .join("\n")
        .replace("\n", "\n\n");
    if (node.type === "code") return code ? node.value : "";
    if (node.type !== "html" || !code) return "";
    return node.value.replace(/<!--[^]*|<(?!img\b)\/?[a-z][^<>]*>/gi, "");
  }
}
