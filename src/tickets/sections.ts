import { isAside, isGroupLabel, isOtherSection, type Label, labelOf, RANK_COUNT, rankOf } from "./labels.ts";
import type { Line } from "./lines.ts";
import { bulletOf, idOf, keywordOf } from "./marks.ts";

export interface Section {
  rank: number;
  /** Without the label that opens it. */
  lines: Line[];
}

const DEEPEST = 6;

/** The test for the first line that is past the section which `opening` starts. */
function endOf(opening: Line, label: Label, first: Line | undefined): (line: Line, next?: Line) => boolean {
  const bullet = opening.kind === "text" ? bulletOf(opening.text) : undefined;
  // A label has no depth, so any heading ends its section, unless the section is made of headings.
  let depth = first?.kind === "heading" && !isAside(labelOf(first)) ? first.depth - 1 : DEEPEST;
  if (opening.kind === "heading") depth = opening.depth;

  return (line, next) => {
    const own = bulletOf(line.text);
    if (idOf(own?.rest ?? line.text) ?? keywordOf(line.text) === "scenario") return false;
    if (line.kind === "heading") return line.depth <= depth;
    if (line.kind !== "text" || opening.kind === "heading" || line.indent > opening.indent) return false;
    const other = labelOf(line);
    const isOther = isOtherSection(other);
    if (own) return own.numbered === bullet?.numbered && (isOther || (first?.indent ?? 0) > opening.indent);
    // `Done when: it builds` is over with its paragraph.
    if (label.rest !== "") return isOther || (line.gap && keywordOf(line.text) === undefined);
    // A bug report's template goes on from "Expected behaviour" to labels of any name, such as "Versions".
    const isWeakest = rankOf(label) === RANK_COUNT - 1 && line !== first;
    return (isOther || isWeakest) && other?.style === label.style && isGroupLabel(line, next);
  };
}

function sectionsOfRank(lines: Line[], rank: number, taken: Set<Line>): Section[] {
  const sections: Section[] = [];
  for (const [index, opening] of lines.entries()) {
    const label = taken.has(opening) ? undefined : labelOf(opening);
    if (!label || rankOf(label) !== rank || idOf(bulletOf(opening.text)?.rest ?? opening.text)) continue;
    // The last word of a wrapped sentence can be "requirements".
    if (label.style === "bare" && !opening.gap && !/^\P{Ll}/u.test(opening.text)) continue;

    const after = lines.slice(index + 1);
    const isEnd = endOf(opening, label, after[0]);
    const end = after.findIndex((line, at) => taken.has(line) || isEnd(line, after[at + 1]));
    const body = end === -1 ? after : after.slice(0, end);
    for (const line of [opening, ...body]) taken.add(line);
    sections.push({ rank, lines: label.rest ? [{ ...opening, text: label.rest, gap: true }, ...body] : body });
  }
  return sections;
}

/** The sections that may hold criteria, strongest first. None overlaps another. */
export function findSections(lines: Line[]): Section[] {
  const taken = new Set<Line>();
  return Array.from({ length: RANK_COUNT }, (_, rank) => sectionsOfRank(lines, rank, taken)).flat();
}
