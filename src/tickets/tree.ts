import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { frontmatterFromMarkdown } from "mdast-util-frontmatter";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { frontmatter } from "micromark-extension-frontmatter";
import { gfm } from "micromark-extension-gfm";

/** Stars beside a slash or a dot, as in `src/**` or `*.js`, are a glob's and no emphasis. */
function keepGlobs(node: Nodes, text: string): void {
  if (!("children" in node)) return;
  node.children = node.children.flatMap((child): Nodes[] => {
    keepGlobs(child, text);
    if (child.type !== "strong" && child.type !== "emphasis") return [child];
    const start = child.position?.start.offset ?? 0;
    const end = child.position?.end.offset ?? 0;
    const stars = child.type === "strong" ? "**" : "*";
    const around = [text[start - 1], text[start + stars.length], text[end - stars.length - 1]].join("");
    const isGlob = text[start] === "*" && (around.includes("/") || text[start + stars.length] === ".");
    return isGlob ? [{ type: "text", value: stars }, ...child.children, { type: "text", value: stars }] : [child];
  }) as never;
}

/** Markdown as a tree, less the positions. */
export function treeOf(text: string): Root {
  const tree = fromMarkdown(text, {
    extensions: [gfm(), frontmatter()],
    mdastExtensions: [gfmFromMarkdown(), frontmatterFromMarkdown()],
  });
  keepGlobs(tree, text);
  return JSON.parse(JSON.stringify(tree, (key, value: unknown) => (key === "position" ? undefined : value))) as Root;
}
