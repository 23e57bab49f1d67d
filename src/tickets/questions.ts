import { textOf } from "./draft.ts";
import { readGroups } from "./items.ts";
import { isQuestions, labelOf } from "./labels.ts";
import { partCalled } from "./languages.ts";
import { type Line, linesOf } from "./lines.ts";
import { bulletOf } from "./marks.ts";
import { partsOf } from "./outline.ts";
import { Page } from "./page.ts";
import { readProse } from "./prose.ts";

// What a ticket says that nobody has decided yet.

const MARKER = /\[NEEDS[ _]CLARIFICATION\b[^\]]*\]/i;
/** Spec Kit's template explains its marker, and its checklist asks that none remain. */
const ABOUT_MARKERS = /\[NEEDS[ _]CLARIFICATION(?:: specific question)?\](?: markers?| for any)|: specific question\]/i;
const SETTLED =
  /^~~|^\[x\]|\b(?:resolved|answered|decided|settled)\b|\b(?:answer|decision|resolution|A)\W{0,2}:|\?\W*(?:→|->|=>)/i;
const NONE = /^\W*(?:none|no\b.*\bquestions?|n\/?a|nothing|tb[dac]|no response)\b/i;

const isNone = (text: string): boolean => NONE.test(text) || partCalled(text) === "none" || !/\p{L}/u.test(text);

function listed(lines: Line[]): string[] {
  return partsOf(lines, (heading) => isQuestions(labelOf(heading)) && !SETTLED.test(heading.text)).flatMap((part) => {
    const [opening] = part.lines;
    // As in "None. These came up, and were settled:"
    if (!opening || (!bulletOf(opening.text) && (isNone(opening.text) || SETTLED.test(opening.text)))) return [];
    const items = readGroups(part.lines).flatMap(({ drafts }) => drafts);
    const asked = items.length > 0 ? items : readProse(part.lines).filter((draft) => /[?？]/.test(textOf(draft)));
    return asked
      .filter(({ first }) => !/^\S+ \[x\]/i.test(first.text))
      .map(textOf)
      .filter((text) => !isNone(text) && !SETTLED.test(text));
  });
}

export function questionsIn(lines: Line[]): string[] {
  const marked = lines
    .filter(
      ({ kind, text }) =>
        kind !== "code" && MARKER.test(text.replace(/`[^`]*`|~~.*~~/g, "")) && !ABOUT_MARKERS.test(text),
    )
    .map(({ text }) => bulletOf(text)?.rest ?? text);
  const others = listed(lines).filter((text) => !MARKER.test(text));
  return [...new Set([...marked, ...others])];
}

export const questionsOf = ({ source, tree }: Page): string[] => questionsIn(linesOf(source, tree));
