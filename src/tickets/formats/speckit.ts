import { readSection } from "../choose.ts";
import { type Draft, linesIn, textOf } from "../draft.ts";
import type { Line } from "../lines.ts";
import { bulletOf, isPlaceholder, keywordOf } from "../marks.ts";
import { partsOf, titled } from "../outline.ts";
import { findSections } from "../sections.ts";
import { choiceOf, folderOf, type Format, mainHeading, numberedCriteria } from "./format.ts";

// Spec Kit's specs/<feature>/spec.md: user stories with acceptance scenarios, and numbered requirements.

const STORY = /^\D{0,30}?(\d+[a-z]?)\b.*[(（].*\bP\d/i;
const REQUIREMENT = /^[*_]*(N?FR(?:-[A-Z]+)*-\d+(?:\.\d+)*[a-z]?)\b[*_]*\s*[:：]?[*_]*\s*/;
const OWN_HEADING = /^(?:feature specification\s*:|user scenarios (?:&|and) testing)/i;
/** The template's instructions to its writer, and its review of the spec itself. */
const ABOUT_THE_SPEC = /^(?:review (?:&|and) acceptance checklist|execution (?:flow|status)|quick guidelines)/i;

const PUT_OFF = /\b(?:deferred|out of scope|future (?:work|enhancements?|requirements))\b/i;

function requirementsIn(lines: Line[]): Draft[] {
  const drafts: Draft[] = [];
  let open: Draft | undefined;
  for (const line of lines) {
    const text = bulletOf(line.text)?.rest ?? line.text;
    const [label, written] = (line.kind === "code" ? null : REQUIREMENT.exec(text)) ?? [];
    // An id is one word and a number, so `FR-UI-1` is `FRUI-1`.
    const id = written?.toUpperCase().replace(/-(?=[A-Z])/g, "");
    const isNested = open !== undefined && line.kind !== "heading" && line.indent > open.first.indent;
    const isNew = id !== undefined && !drafts.some((each) => each.id === id);
    if (isNew) drafts.push((open = { form: "item", id, lead: text.slice(label?.length), first: line, more: [] }));
    else if (isNested || (line.kind === "text" && !line.gap && !bulletOf(line.text))) open?.more.push(line);
    else open = undefined;
  }
  return drafts.filter((draft) => !isPlaceholder(textOf(draft)));
}

export const specKit: Format = ({ lines: all, path }) => {
  const folder = folderOf(path, /^spec\.md$/i);
  const isInPlace = folder !== undefined && requirementsIn(all).length > 0;
  if (!isInPlace && !all.some(titled(OWN_HEADING))) return undefined;

  const aside = new Set(partsOf(all, titled(ABOUT_THE_SPEC)).flatMap((part) => [part.heading, ...part.lines]));
  const said = all.filter((line) => !aside.has(line));
  const putOff = new Set(
    partsOf(said, (heading) => heading !== said[0] && titled(PUT_OFF)(heading) && !titled(STORY)(heading)).flatMap(
      (part) => part.lines,
    ),
  );
  const lines = said.filter((line) => !putOff.has(line));
  const isStory = (line: Line): boolean => titled(STORY)(line) || titled(/^user story \d/i)(line);
  const stories = partsOf(lines, isStory);
  const inStories = new Set(stories.flatMap((story) => story.lines));
  const loose = findSections(lines.filter((line) => !inStories.has(line)))
    .filter(({ rank }) => rank === 0)
    .flatMap((section) => readSection(section.lines));
  const scenarios = [...numberedCriteria(stories, ({ text }) => /\d+[a-z]?/i.exec(text)?.[0] ?? ""), ...loose];
  const taken = new Set(scenarios.flatMap(linesIn));
  const rest = lines.filter((line) => !taken.has(line));
  const { drafts, considered } = choiceOf([...scenarios, ...requirementsIn(rest)], said);
  const passedOver = said.filter(({ text }) => {
    const start = bulletOf(text)?.rest ?? text;
    return REQUIREMENT.test(start) || keywordOf(start) === "given";
  });
  return {
    id: folder,
    title: mainHeading(lines)?.replace(/^[^:：]*(?:specification|仕様書?|规格\S*|規格\S*)\s*[:：]\s*/i, ""),
    choice: drafts.length > 0 ? { drafts, considered: [...considered, ...passedOver] } : undefined,
  };
};
