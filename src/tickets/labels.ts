import { partCalled } from "./languages.ts";
import type { Line } from "./lines.ts";
import { bulletOf, idOf, isStep, keywordOf } from "./marks.ts";

/** A heading, or a line that does a heading's job. */
export interface Label {
  style: "heading" | "bold" | "colon" | "bare";
  /** In lower case, without emphasis, emoji, numbering or remarks in brackets. */
  name: string;
  /** What follows on the same line, as in `Done when: it builds`. */
  rest: string;
}

/** The names of a criteria section. Where a ticket has several, the earliest rank that holds criteria wins. */
const RANKS = [
  /^(?:(?:\S+ )?acceptance (?:criteri(?:a|on|as)|tests?|conditions|checklist|scenarios|requirements)(?: (?:for|and) .*| ac| checklist)?|acceptance|acs?|a c|criteria|conditions of (?:satisfaction|acceptance))$/,
  /^(?:(?:success|done|exit|completion) criteria|definition of (?:done|success)(?: dod)?|dod|(?:(?:this|it) is |its |(?:we are|were) )?(?:done|complete|finished|accepted) (?:when|if|means)|what done looks like)$/,
  /^(?:(?:(?:non ?)?functional )?requirements|(?:expected|desired)(?: behaviou?rs?| results?| outcomes?)?|what should happen|what did you expect(?: to happen)?|(?:test )?scenarios)$/,
];

const RANKED_PARTS = ["criteria", "done", "expected"];

const ASIDE =
  /^(?:(?:(?:additional|technical|tech|implementation|dev|design|other) )?(?:notes|context)|(?:additional|technical|implementation) (?:details|information|info)|out of scope|not in scope|non ?goals?|deferred|future work|follow ?ups?|background|motivation|open questions|assumptions|risks|references|related(?: \S+)?|see also|screenshots?|estimate|implementation(?: plan)?|(?:proposed|possible|suggested) (?:solution|fix)|test plan|how to test|(?:steps )?to reproduce|(?:actual|current)(?: behaviou?r| results?)?)$/;
/** These could also name a group of criteria, so what is under them is at least reported. */
const LIKELY_ASIDE =
  /^(?:description|summary|details|note|examples?|questions|dependencies|links|resources|attachments|logs|environment|comments|(?:sub ?)?tasks|to ?do|checklist|testing)$/;
const INTRODUCTION = /^(?:description|summary|details)$/;

const LONGEST = 120;
const EMOJI = /^(?:\p{Extended_Pictographic}\ufe0f?|:[a-z_]+:)\s*/u;
const BOLD = /^(\*{1,3}|_{1,3})(?!\s)((?:(?!\1).)+)\1\s?:?$/;
const BEFORE_COLON = /^([^:：`]{1,60})[:：](?:[*_]{1,3}(?=\s|$))?(?:(?:\s+|(?<=：))(.*))?$/;

function nameOf(text: string): string {
  return text
    .normalize("NFC")
    .toLowerCase()
    .replace(/(?<=\p{L}.*)[(（][^()（）]*[)）]|\{#[\w-]+\}|:[a-z_]+:|['’]/gu, "")
    .replace(/[^\p{L}]+/gu, " ")
    .replace(/^ ?(?:[ivx]+|[b-h]) /, "")
    .trim();
}

export function labelOf(line: Line): Label | undefined {
  if (line.kind === "heading") {
    const [name = ""] = line.text
      .slice(0, LONGEST)
      .replace(EMOJI, "")
      .split(/(?<=\p{L}{2})(?:: | [-–—/|] )(?=.*\p{L})/u);
    // In a title, `AC: fix the parser` and `Requirements: drop Node 18` name a topic and not a section.
    const whole = line.depth === 1 && !/criteria/i.test(name);
    return { style: "heading", name: nameOf(whole ? line.text.slice(0, LONGEST) : name), rest: "" };
  }
  if (line.kind !== "text") return undefined;
  const text = (bulletOf(line.text)?.rest ?? line.text)
    .replace(/<\/?(?:details|p|u)>/gi, "")
    .replace(/(?:<\/?(?:b|strong|summary)>)+/gi, "**")
    .replace(EMOJI, "");
  const bold = text.length <= LONGEST ? BOLD.exec(text) : null;
  const colon = BEFORE_COLON.exec(bold?.[2] ?? text);
  const style = /^[*_]/.test(text) ? "bold" : "colon";
  if (colon) return { style, name: nameOf(colon[1] ?? ""), rest: colon[2] ?? "" };
  if (bold) return { style, name: nameOf(text), rest: "" };
  return text.length <= LONGEST && !text.endsWith(".") ? { style: "bare", name: nameOf(text), rest: "" } : undefined;
}

/** 0 is the strongest. Undefined for a label that names no criteria section. */
export function rankOf(label: Label | undefined): number | undefined {
  if (!label) return undefined;
  const part = partCalled(label.name);
  const rank = RANKS.findIndex((names, index) => names.test(label.name) || part === RANKED_PARTS[index]);
  return rank === -1 ? undefined : rank;
}

export const RANK_COUNT = RANKS.length;

export function isQuestions(label: Label | undefined): boolean {
  if (!label) return false;
  return /^(?:open|unresolved|outstanding) questions?$/.test(label.name) || partCalled(label.name) === "questions";
}

const isSureAside = (label: Label): boolean =>
  ASIDE.test(label.name) || partCalled(label.name) === "asides" || isQuestions(label);

/** Names a part of a ticket that holds no criteria, such as its notes. */
export function isAside(label: Label | undefined): boolean {
  return label !== undefined && (isSureAside(label) || LIKELY_ASIDE.test(label.name));
}

/** Names a part of a ticket that is surely not within the criteria section before it. */
export function isOtherSection(label: Label | undefined): boolean {
  return label !== undefined && (isSureAside(label) || rankOf(label) !== undefined);
}

/** An aside in which a ticket with no criteria section may well keep its criteria. */
export function isIntroduction(label: Label | undefined): boolean {
  return label !== undefined && INTRODUCTION.test(label.name);
}

/** Whether the line only names the lines under it. */
export function isGroupLabel(line: Line, next: Line | undefined): boolean {
  const label = labelOf(line);
  const keyword = keywordOf(line.text);
  if (!label || idOf(bulletOf(line.text)?.rest ?? line.text) || keyword === "scenario") return false;
  // Sample code or an outline's table follows, and then the criteria go on.
  if (/^examples?$/.test(label.name) && next?.kind !== "text") return false;
  if (line.kind === "heading") return true;
  if (label.rest !== "" || bulletOf(line.text) || (isStep(keyword) && !label.name.includes(" "))) return false;
  if (label.style === "bold") return true;
  if (isAside(label) || rankOf(label) !== undefined) return line.gap || /^\p{Lu}/u.test(line.text);
  return label.style === "colon" && /^\p{Lu}/u.test(line.text) && next !== undefined && !!bulletOf(next.text);
}
