import { type Draft, linesIn, textOf } from "./draft.ts";
import { type Group, readGroups } from "./items.ts";
import { isAside, isIntroduction, labelOf } from "./labels.ts";
import type { Line } from "./lines.ts";
import { bulletOf, idOf, isPlaceholder, isStep, keywordOf } from "./marks.ts";
import { idKey, withIds } from "./numbering.ts";
import { readProse } from "./prose.ts";
import { keywordIn } from "./scenarios.ts";
import { findSections } from "./sections.ts";

export interface Choice {
  drafts: Draft[];
  /** The lines that could have been criteria, whether or not they are. */
  considered: Line[];
}

/** A picture alone says nothing that a test could decide. */
const PICTURE = /!\[[^\][]*\]\([^()]*\)|<img\b[^<>]*>/gi;
const isReal = (draft: Draft): boolean => !isPlaceholder(textOf(draft).replace(PICTURE, ""));
const isAsideGroup = ({ label }: Group): boolean => label !== undefined && isAside(labelOf(label));

function withTitle(label: Line, more: Line[]): Draft {
  return { form: "heading", id: undefined, lead: bulletOf(label.text)?.rest ?? label.text, first: label, more };
}

/** A label over a list groups criteria. Over one scenario or over prose, it is the title of one. */
function draftsOfGroup({ label, lines, drafts }: Group): Draft[] {
  if (!label) return drafts;
  const [only, second] = drafts;
  if (!only) return readProse(lines).some(isReal) ? [withTitle(label, lines)] : [];
  const isUntitledScenario = !second && only.form === "scenario" && !only.id && isStep(keywordOf(only.lead));
  return isUntitledScenario && isReal(only) ? [withTitle(label, linesIn(only))] : drafts;
}

export function readSection(lines: Line[]): Draft[] {
  const groups = readGroups(lines).filter((group) => !isAsideGroup(group));
  const listed = groups.flatMap(draftsOfGroup);
  const labels = groups.flatMap(({ label, lines: under }) =>
    label && under.length === 0 ? [withTitle(label, [])] : [],
  );
  return (listed.length > 0 ? listed : [...readProse(groups[0]?.lines ?? []), ...labels]).filter(isReal);
}

/** A box may be a chore or a form's question, and bare steps may tell how to reproduce a bug. */
const callsItselfScenario = ({ first }: Draft): boolean => first.kind === "gherkin" || keywordIn(first) === "scenario";

/** With no section to go by: what has an id, or else what is called a scenario. */
function readWhole(groups: Group[]): Choice {
  const main = groups.filter((group) => !isAsideGroup(group) || (group.label && isIntroduction(labelOf(group.label))));
  const all = main.flatMap((group) => group.drafts).filter(isReal);
  const named = all.filter((draft) => draft.id !== undefined);
  const drafts = named.length > 0 ? named : all.filter(callsItselfScenario);
  const neighbours = main.filter((group) => group.drafts.some((draft) => drafts.includes(draft)));
  const lookalikes = named.length > 0 ? [] : all.filter(({ form }) => form === "checkbox" || form === "scenario");
  return { drafts, considered: [...neighbours.flatMap((group) => group.drafts), ...lookalikes].flatMap(linesIn) };
}

/** What an issue form has its reporter tick, at times under a heading such as "Requirements". */
const PLEDGE =
  /^I(?:['’]ve|['’]m| have| am| agree| confirm| understand| acknowledge| (?:searched|checked|read|tried|verified))\b/i;
const isPledge = ({ form, lead }: Draft): boolean => form === "checkbox" && PLEDGE.test(lead);

/** Outside the section, a new id is one more criterion. One that is taken is a remark on that criterion. */
function strays(outside: Draft[], drafts: Draft[]): Draft[] {
  const used = new Set(drafts.flatMap(linesIn).map((line) => line.number));
  const taken = new Set(withIds(drafts).map(({ id }) => idKey(id)));
  return outside.filter(
    ({ id, first }) =>
      id !== undefined &&
      !taken.has(idKey(id)) &&
      !used.has(first.number) &&
      (first.kind !== "text" || idOf(bulletOf(first.text)?.rest ?? first.text)?.setApart),
  );
}

/** Decides which lines of a ticket are its criteria. */
export function chooseCriteria(lines: Line[]): Choice {
  const sections = findSections(lines).map((section) => ({
    ...section,
    drafts: readSection(section.lines).filter((draft) => section.rank === 0 || !isPledge(draft)),
  }));
  const rank = sections.find(({ drafts }) => drafts.length > 0)?.rank;
  const listed = sections.filter((section) => section.rank === rank).flatMap(({ drafts }) => drafts);

  const groups = readGroups(lines);
  const whole = readWhole(groups);
  const extra = strays(whole.drafts, listed);
  const withId = groups.flatMap((group) => group.drafts).filter((draft) => draft.id !== undefined);
  const considered = [...sections.flatMap((section) => section.lines), ...withId.map((draft) => draft.first)];

  // Ids say "criterion" more clearly than a heading such as "Requirements" does.
  const idsWin = rank !== 0 && whole.drafts.some(({ id }) => id) && !listed.some(({ id }) => id);
  if (rank === undefined || idsWin) return { drafts: whole.drafts, considered: [...considered, ...whole.considered] };
  return { drafts: [...listed, ...extra].sort((a, b) => a.first.number - b.first.number), considered };
}
