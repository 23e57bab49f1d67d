import type { Root } from "mdast";
import { isScalar, isSeq, parseDocument } from "yaml";

/** A ticket file's labels: `labels: [a, b]` or `labels: a, b` in its front matter. */
export function labelsOf({ children: [first] }: Root): { labels?: string[] } {
  if (first?.type !== "yaml") return {};
  const given = parseDocument(first.value, { schema: "failsafe" }).get("labels", true);
  const texts = isSeq(given)
    ? given.items.filter(isScalar).map(String)
    : isScalar(given)
      ? String(given).split(",")
      : [];
  const labels = texts.map((text) => text.trim()).filter(Boolean);
  return labels.length > 0 ? { labels } : {};
}
