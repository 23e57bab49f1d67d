import { readSection } from "../choose.ts";
import type { Draft } from "../draft.ts";
import type { Line } from "../lines.ts";
import { partsOf, titled } from "../outline.ts";
import { choiceOf, folderOf, type Format, mainHeading, numberedCriteria, titleFrom } from "./format.ts";

// Kiro's .kiro/specs/<feature>/requirements.md: numbered requirements, each with its numbered criteria.

/** "Requirement 2" in any language. */
const REQUIREMENT = /^(?:\p{L}+[\s-]*)?(\d+(?:\.\d+)*)/u;
const USUAL_TITLE =
  /^(?:(?:bugfix )?requirements?(?: document)?|documento de requisitos|要件定義書?|需求文[档檔])\s*(?:[:：—–-]\s*|$)/i;

/** A bugfix.md numbers its clauses itself. Those under "Current Behavior" are the bug. */
function clausesIn(lines: Line[]): Draft[] {
  return partsOf(lines, titled(/^(?:expected|unchanged) behaviou?r\b/i))
    .flatMap((part) => readSection(part.lines))
    .map((draft) => {
      const [, number] = /^\W*(\d+\.\d+)\b/.exec(draft.first.text) ?? [];
      return number === undefined
        ? draft
        : { ...draft, id: `AC-${number}`, lead: draft.lead.replace(/^[*_]*\d+\.\d+\W*\s/, "") };
    });
}

export const kiro: Format = ({ lines, path }) => {
  const folder = folderOf(path, /^(?:requirements|bugfix)\.md$/i);
  const isRequirement = titled(folder === undefined ? /^requirement \d/i : REQUIREMENT);
  const innermost = partsOf(lines, isRequirement).filter((part) => !part.lines.some(isRequirement));
  const numbered = numberedCriteria(innermost, ({ text }) => /\d+(?:\.\d+)*/.exec(text)?.[0] ?? "");
  const drafts = numbered.length === 0 && folderOf(path, /^bugfix\.md$/i) ? clausesIn(lines) : numbered;
  const isInPlace = folder !== undefined && path.includes(".kiro");
  if (drafts.length === 0 && !isInPlace) return undefined;
  return {
    id: folder,
    title: mainHeading(lines)?.replace(USUAL_TITLE, "") || titleFrom(folder),
    choice: drafts.length > 0 ? choiceOf(drafts, lines) : undefined,
  };
};
