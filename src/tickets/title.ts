import type { Root } from "mdast";
import { parseDocument } from "yaml";
import { oneLine } from "../system/text.ts";
import { isAside, labelOf, rankOf } from "./labels.ts";
import type { Line } from "./lines.ts";
import { idOf, keywordOf } from "./marks.ts";

const LONGEST = 200;

function fromFrontMatter({ children: [first] }: Root): string | undefined {
  if (first?.type !== "yaml") return undefined;
  // Only this entry is parsed, so that a slip in another one does not cost the title.
  const entry = /^title[ \t]*:(.*(?:\n[ \t].*){0,10})/im.exec(first.value)?.[1]?.slice(0, 10 * LONGEST);
  if (entry === undefined) return undefined;
  // Without quotes, `Fix: totals` and `Fix #12` mean something else to YAML than to their writer.
  if (!/^\s*["'>|]/.test(entry)) return entry;
  const document = parseDocument(`title:${entry}`);
  const title = document.get("title");
  return document.errors.length === 0 && typeof title === "string" ? title : entry;
}

function fromHeading(lines: Line[]): string | undefined {
  const heading = lines.find((line) => line.kind === "heading");
  if (!heading || idOf(heading.text) || keywordOf(heading.text) === "scenario") return undefined;
  const label = labelOf(heading);
  const namesSection = rankOf(label) !== undefined || (heading.depth > 1 && isAside(label));
  return namesSection ? undefined : heading.text.replace(/^\*\*([^*]+)\*\*$/, "$1");
}

export function titleOf(tree: Root, lines: Line[], id: string, ofFormat?: string): string {
  const titles = [fromFrontMatter(tree), ofFormat, fromHeading(lines)].map((title) => oneLine(title ?? "", LONGEST));
  return titles.find((title) => title !== "") ?? id;
}
