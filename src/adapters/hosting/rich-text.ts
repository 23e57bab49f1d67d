import { NodeHtmlMarkdown } from "node-html-markdown";

const NOTHING = [/$^/g, ""] as const;

/** Agents read the result as it is, so `a_b` must not come out as `a\_b`. */
export function htmlToMarkdown(html: string): string {
  return NodeHtmlMarkdown.translate(html, { bulletMarker: "-", globalEscape: NOTHING, lineStartEscape: NOTHING });
}

/** A description, then a tracker's field of acceptance criteria. */
export function withCriteria(description: string, criteria: string): string {
  return criteria.trim() === "" ? description : `${description}\n\n## Acceptance criteria\n\n${criteria}`.trimStart();
}
