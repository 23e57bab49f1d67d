import { type Draft, lastLine, linesIn } from "./draft.ts";
import { isAside, isGroupLabel, labelOf } from "./labels.ts";
import type { Line } from "./lines.ts";
import { bulletOf, type IdLabel, idOf, isStep } from "./marks.ts";
import { FULL_LINE } from "./prose.ts";
import { continuesScenario, keywordIn, leadsToThen } from "./scenarios.ts";
import { draftOfRow } from "./table.ts";

/** The lines under one sub-heading or label, or before the first. */
export interface Group {
  label: Line | undefined;
  lines: Line[];
  drafts: Draft[];
}

/** One space more is a slip of the hand, or a number aligned to the right. */
const isNested = (line: Line, draft: Draft): boolean => line.indent >= draft.first.indent + 2;

function idIn(line: Line): IdLabel | undefined {
  if (line.kind === "row") return line.cells[0] === undefined ? undefined : idOf(line.cells[0]);
  if (line.kind === "code" || line.kind === "header") return undefined;
  return idOf((bulletOf(line.text)?.rest ?? line.text).replace(/^scenario:\s*/i, ""));
}

/** An id starts a criterion at any depth, unless it is a part (`AC-1.2`) or a mention of another one. */
function startsWithOwnId(line: Line, open: Draft): boolean {
  const label = idIn(line);
  if (!label) return false;
  const isPart = open.id !== undefined && new RegExp(`^${open.id}[.a-z]`).test(label.id);
  if (isPart) return false;
  if (line.kind !== "text") return true;
  if (bulletOf(line.text)) return label.setApart || !isNested(line, open) || open.id === undefined;
  if (line.gap) return label.setApart || !(isNested(line, open) || open.form === "heading");
  if (label.setApart) return label.rest !== "" || !line.text.endsWith(".");
  return idIn(open.first)?.setApart === false && !isNested(line, open);
}

function isUnderHeading(line: Line, next: Line | undefined, { first }: Draft): boolean {
  if (line.kind === "heading") return first.kind === "heading" && line.depth > first.depth;
  return first.kind === "heading" || !isGroupLabel(line, next) || labelOf(line)?.style === "colon";
}

function belongsTo(open: Draft, lines: Line[], index: number): boolean {
  const line = lines[index];
  if (!line || open.form === "row" || startsWithOwnId(line, open)) return false;
  const next = lines[index + 1];
  const keyword = keywordIn(line);
  const previous = lastLine(open);
  const isAnnounced = /:[*_]*$/.test(previous.text);

  if (open.form === "heading") {
    if (keyword === "scenario" && open.id === undefined) return false;
    const endsAtAside = open.first.kind !== "heading" && isAside(labelOf(line)) && isGroupLabel(line, next);
    return !endsAtAside && isUnderHeading(line, next, open);
  }
  if (line.kind === "heading") return false;
  if (keyword === "scenario" && open.form === "scenario") return false;
  if (isNested(line, open)) return true;
  if (line.kind === "code") return previous.kind === "code" || isAnnounced || !line.gap;
  if (line.kind === "header") return previous.kind === "header" || isAnnounced || open.form === "scenario";
  if (line.kind === "row") return previous.kind === "header" || previous.kind === "row";
  if (keyword === "scenario") return open.form === "line" && open.more.length === 0;
  if (keyword === "background" || keyword === "feature") return false;
  if (open.form === "scenario" && isStep(keyword) && /^\P{Ll}/u.test(line.text)) {
    return continuesScenario(open, lines, index);
  }
  if (open.form === "scenario" && (keyword === "examples" || line.kind === "gherkin")) return true;
  if (open.form === "scenario" && keyword === "given") return continuesScenario(open, lines, index);
  if (open.form === "line" && isStep(keyword) && (isStep(keywordIn(previous)) || leadsToThen(lines, index)))
    return true;
  if (bulletOf(line.text)) {
    // Under a line with no bullet of its own, a list needs no indentation to be its details.
    const hasList = open.more.some((each) => bulletOf(each.text) && !isStep(keywordIn(each)));
    return !bulletOf(open.first.text) && (isAnnounced || hasList || (open.form === "line" && !line.gap));
  }
  return !line.gap && !isGroupLabel(line, next);
}

function start(line: Line, lines: Line[], index: number): Draft | undefined {
  if (line.kind === "row") return draftOfRow(line);
  if (line.kind === "code" || line.kind === "header") return undefined;
  const bullet = bulletOf(line.text);
  const label = idIn(line);
  const keyword = keywordIn(line);
  const lead = label?.rest ?? bullet?.rest ?? line.text;
  const draft = (form: Draft["form"]): Draft => ({ form, id: label?.id, lead, first: line, more: [] });

  if (line.kind === "heading") return label || keyword === "scenario" ? draft("heading") : undefined;
  if (label && !bullet && keyword !== "scenario") return draft(label.bold || lead === "" ? "heading" : "line");
  const opensSteps = keyword === "given" && (bullet !== undefined || /\bthen\b/i.test(lead) || line.kind === "gherkin");
  const isFirstStep = (keyword === "given" || keyword === "when") && leadsToThen(lines, index);
  const isWrappedScenario = keyword === "given" && /\bthen\b/i.test(lines[index + 1]?.text ?? "");
  if (keyword === "scenario" || opensSteps || isFirstStep || isWrappedScenario) return draft("scenario");
  return bullet && draft(bullet.checkbox ? "checkbox" : "item");
}

/** A sentence that mentions a criterion can wrap so that its id begins a line. */
function isMidSentence(line: Line, previous: Line | undefined, open: Draft | undefined): boolean {
  if (line.gap || line.kind !== "text" || previous?.kind !== "text" || !/^\(?AC/.test(line.text)) return false;
  if (open && !isNested(line, open)) return false;
  return /[,;(→+&/—–]$/.test(previous.text) || (previous.text.length >= FULL_LINE && !/[.:!?]\W*$/.test(previous.text));
}

/** Splits lines at their labels, and reads the items, rows and scenarios of each part. */
export function readGroups(lines: Line[]): Group[] {
  let group: Group = { label: undefined, lines: [], drafts: [] };
  const groups = [group];
  let open: Draft | undefined;
  let inBackground = false;

  for (const [index, line] of lines.entries()) {
    const keyword = keywordIn(line);
    inBackground = keyword === "background" ? line.kind === "gherkin" : inBackground && isStep(keyword);
    const isRemark = line.kind === "gherkin" && /^[#@]/.test(line.text);
    if (isRemark || inBackground) continue;

    if (isMidSentence(line, lines[index - 1], open) || (open && belongsTo(open, lines, index))) {
      open?.more.push(line);
    } else if (isGroupLabel(line, lines[index + 1])) {
      open = undefined;
      group = { label: line, lines: [], drafts: [] };
      groups.push(group);
      continue;
    } else {
      const parent = open;
      open = start(line, lines, index);
      // An item that only holds criteria with ids is their label.
      if (parent && !parent.id && open?.id && linesIn(parent).length === 1 && isNested(line, parent))
        group.drafts.pop();
      if (open) group.drafts.push(open);
    }
    group.lines.push(line);
  }
  return groups;
}
