import type { Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { frontmatterFromMarkdown } from "mdast-util-frontmatter";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { frontmatter } from "micromark-extension-frontmatter";
import { gfm } from "micromark-extension-gfm";
import { withPathsKept } from "./markdown.ts";

/** Markdown as a tree, less the positions. */
export function treeOf(text: string): Root {
  const tree = fromMarkdown(withPathsKept(text), {
    extensions: [gfm(), frontmatter()],
    mdastExtensions: [gfmFromMarkdown(), frontmatterFromMarkdown()],
  });
  return JSON.parse(JSON.stringify(tree, (key, value: unknown) => (key === "position" ? undefined : value))) as Root;
}
