import { type Draft, lastLine } from "./draft.ts";
import { isAside, labelOf } from "./labels.ts";
import type { Line } from "./lines.ts";

/** A line this long ended because the editor wrapped it. */
export const FULL_LINE = 70;

function continues(line: Line, previous: Line): boolean {
  if (line.kind !== "text") return true;
  if (line.gap) return previous.text.endsWith(":");
  if (/[.!?;]$/.test(previous.text)) return false;
  return previous.text.length >= FULL_LINE || !/^\p{Lu}/u.test(line.text);
}

/** For a section with no list: each paragraph is a criterion, and so is each line that stands by itself. */
export function readProse(lines: Line[]): Draft[] {
  const drafts: Draft[] = [];
  let open: Draft | undefined;
  for (const line of lines) {
    if (open && continues(line, lastLine(open))) {
      open.more.push(line);
    } else if (line.kind === "text") {
      open = { form: "prose", id: undefined, lead: line.text, first: line, more: [] };
      if (!isAside(labelOf(line))) drafts.push(open);
    }
  }
  // A sentence that only announces a list which is not there.
  return drafts.filter((draft) => !lastLine(draft).text.endsWith(":"));
}
