import type { Line } from "./lines.ts";

// A document by its headings, for formats whose structure is fixed.

export interface Part {
  heading: Line & { kind: "heading" };
  /** All under it, with its subsections. */
  lines: Line[];
}

export function partsOf(lines: Line[], isWanted: (heading: Line) => boolean): Part[] {
  return lines.flatMap((heading, index) => {
    if (heading.kind !== "heading" || !isWanted(heading)) return [];
    const rest = lines.slice(index + 1);
    const end = rest.findIndex((line) => line.kind === "heading" && line.depth <= heading.depth);
    return [{ heading, lines: end === -1 ? rest : rest.slice(0, end) }];
  });
}

export const titled =
  (pattern: RegExp) =>
  (line: Line): boolean =>
    line.kind === "heading" && pattern.test(line.text.replace(/^[^\p{L}\p{N}]+/u, ""));
