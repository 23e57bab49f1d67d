import type { State } from "../../engine/state.ts";
import { prose } from "../markdown.ts";

// The project's own template for pull requests, and the developer's words in it.

const HEADING = /^#{1,6} +(.+?)[ #]*$|^\*\*([^*]+)\*\*:?$/;
const DESCRIBES = /descri|summary|what|why|motivation|change|context|overview|purpose/i;

const headingOf = (line: string): string | undefined => HEADING.exec(line)?.slice(1).find(Boolean);

export const headingsOf = (template: string): string[] => template.split("\n").flatMap((line) => headingOf(line) ?? []);

/** The description goes under the first heading that asks for one, or else on top. The boxes stay empty. */
export function describedIn({ template, description, sections }: State): string {
  const own = prose(description ?? "");
  const headings = headingsOf(template ?? "");
  const home = headings.find(
    (heading) =>
      DESCRIBES.test(heading) && !/\btypes? of\b|\bkind of\b/i.test(heading) && !sections.has(heading.toLowerCase()),
  );
  const lines = (template ?? "").split("\n").flatMap((line) => {
    const heading = headingOf(line);
    const text = heading === undefined ? "" : heading === home ? own : prose(sections.get(heading.toLowerCase()) ?? "");
    return text === "" ? [line] : [line, "", text, ""];
  });
  return [
    home === undefined ? own : "",
    lines
      .join("\n")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
  ]
    .filter(Boolean)
    .join("\n\n");
}
