import type { State } from "../../engine/state.ts";
import { prose } from "../markdown.ts";

// The project's own template for pull requests, and the developer's words in it.

const HEADING = /^#{1,6} +(.+?)[ #]*$|^\*\*([^*]+)\*\*:?$/;
const DESCRIBES = /descri|summary|what|why|motivation|change|context|overview|purpose/i;

const headingOf = (line: string): string | undefined => HEADING.exec(line)?.slice(1).find(Boolean);

export const headingsOf = (template: string): string[] => template.split("\n").flatMap((line) => headingOf(line) ?? []);

const BOX = /^\s*[-*+] \[ \]/m;

/**
 * The description goes under the first heading that asks for one, or else on top. A part that nobody has filled in is
 * left out, unless it has boxes, which are a person's to tick.
 */
export function describedIn({ template, description, sections, follows }: State): string {
  // Somebody else's branch has a description of its own.
  if (follows) return "";
  const own = prose(description ?? "");
  const home = headingsOf(template ?? "").find(
    (heading) =>
      DESCRIBES.test(heading) && !/\btypes? of\b|\bkind of\b/i.test(heading) && !sections.has(heading.toLowerCase()),
  );
  const parts: { line: string; heading?: string; rest: string[] }[] = [{ line: "", rest: [] }];
  for (const line of (template ?? "").split("\n")) {
    const heading = headingOf(line);
    if (heading === undefined) parts.at(-1)?.rest.push(line);
    else parts.push({ line, heading, rest: [] });
  }
  const filled = parts.flatMap(({ line, heading, rest }) => {
    const text = heading === undefined ? "" : heading === home ? own : prose(sections.get(heading.toLowerCase()) ?? "");
    const printed = rest.join("\n").trim();
    const kept = BOX.test(printed) ? printed : "";
    return text === "" && kept === "" ? [] : [line, text, kept];
  });
  return [home === undefined ? own : "", ...filled].filter(Boolean).join("\n\n");
}
