// Jira Cloud's rich text is a tree (the Atlassian Document Format). Data Center's is wiki markup.
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import * as z from "zod";
import { htmlToMarkdown } from "../hosting/rich-text.ts";

export interface Node {
  type: string;
  text?: string;
  attrs?: Record<string, unknown>;
  marks?: Node[];
  content?: Node[];
}

const node: z.ZodType<Node> = z.object({
  type: z.string(),
  text: z.string().optional(),
  attrs: z.record(z.string(), z.unknown()).optional(),
  marks: z.lazy(() => z.array(node)).optional(),
  content: z.lazy(() => z.array(node)).optional(),
});

const TAGS: Partial<Record<string, string>> = {
  paragraph: "p",
  blockquote: "blockquote",
  bulletList: "ul",
  orderedList: "ol",
  listItem: "li",
  taskList: "ul",
  taskItem: "li",
  decisionList: "ul",
  decisionItem: "li",
  table: "table",
  tableRow: "tr",
  tableHeader: "th",
  tableCell: "td",
  panel: "div",
  expand: "div",
  strong: "strong",
  em: "em",
  code: "code",
  strike: "del",
};

const escape = (text: unknown): string =>
  typeof text === "string" ? text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;") : "";

function wrap({ type, attrs = {} }: Node, inner: string): string {
  if (type === "link") return `<a href="${escape(attrs.href)}">${inner}</a>`;
  if (type === "codeBlock") return `<pre><code>${inner}</code></pre>`;
  const tag = type === "heading" ? `h${Number(attrs.level) || 2}` : TAGS[type];
  const box = type === "taskItem" ? `[${attrs.state === "DONE" ? "x" : " "}] ` : "";
  return tag === undefined ? inner : `<${tag}>${box}${inner}</${tag}>`;
}

/** A kind of node that is not known here still gives its text. */
function toHtml(each: Node): string {
  const { type, attrs = {}, marks = [], content = [] } = each;
  if (type === "hardBreak" || type === "rule") return type === "rule" ? "<hr>" : "<br>";
  const date = type === "date" ? new Date(Number(attrs.timestamp) || 0).toISOString().slice(0, 10) : undefined;
  const title = typeof attrs.title === "string" ? `<p><strong>${escape(attrs.title)}</strong></p>` : "";
  const own = escape(each.text ?? date ?? attrs.text ?? attrs.url ?? attrs.shortName ?? attrs.alt);
  return marks.reduce((inner, mark) => wrap(mark, inner), wrap(each, title + own + content.map(toHtml).join("")));
}

/** A field as Markdown: a document, wiki markup with the HTML that Jira made of it, plain text, or a checklist. */
export function toMarkdown(value: unknown, rendered?: unknown): string {
  const document = node.safeParse(value);
  if (document.success) return htmlToMarkdown(toHtml(document.data));
  if (typeof rendered === "string" && /<\w/.test(rendered)) return htmlToMarkdown(rendered);
  const items = z
    .array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]))
    .safeParse(value);
  return items.data?.map((item) => `- ${item}`).join("\n") ?? (typeof value === "string" ? value : "");
}

function inline(each: Nodes, marks: Node[] = []): Node[] {
  if (each.type === "link")
    return each.children.flatMap((child) => inline(child, [{ type: "link", attrs: { href: each.url } }]));
  if ("children" in each) return each.children.flatMap((child) => inline(child, marks));
  const all = each.type === "inlineCode" || each.type === "code" ? [...marks, { type: "code" }] : marks;
  return "value" in each && each.value !== ""
    ? [{ type: "text", text: each.value, ...(all.length > 0 && { marks: all }) }]
    : [];
}

function blocks(each: Nodes): Node[] {
  if (each.type === "root" || each.type === "blockquote") return each.children.flatMap(blocks);
  if (each.type === "heading") return [{ type: "heading", attrs: { level: each.depth }, content: inline(each) }];
  if (each.type !== "list") return [{ type: "paragraph", content: inline(each) }];
  return [
    {
      type: "bulletList",
      content: each.children.map((item) => ({ type: "listItem", content: item.children.flatMap(blocks) })),
    },
  ];
}

export const toDocument = (markdown: string): Node & { version: 1 } => ({
  type: "doc",
  version: 1,
  content: blocks(fromMarkdown(markdown)),
});

function wikiOf({ type, text, attrs, marks, content = [] }: Node): string {
  // As entities, since a backslash does not hold back every piece of markup.
  const safe = text?.replace(/[&*_{}[\]|!^~+#?\\]|(?<!\w)-|-(?!\w)|^h(?=\d\.)/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const href = marks?.find((mark) => mark.type === "link")?.attrs?.href;
  if (safe !== undefined) return typeof href === "string" ? `[${safe}|${href}]` : safe;
  const lead = type === "heading" ? `h${Number(attrs?.level)}. ` : type === "listItem" ? "* " : "";
  return lead + content.map(wikiOf).join(type === "doc" ? "\n\n" : type === "bulletList" ? "\n" : "");
}

export const toWiki = (markdown: string): string => wikiOf(toDocument(markdown));
