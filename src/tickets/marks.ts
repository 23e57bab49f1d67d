// What the start of a line can say: that it is an item, has an id, or is part of a scenario.

const BULLET = /^(?:[-*+–—−]\s+|[-*+]$|[•◦▪▫‣⁃●○■·►▶→➤✓✔✅❌]\ufe0f?\s*|<li>\s*|-(?=\[|\p{Lu}\p{Ll}))/u;
const NUMBER =
  /^(?:(?:\d{1,3}(?:\.\d{1,3})*[.)]|\(\d{1,3}\)|\(?[a-zA-Z]\)|[a-z]\.|\d{1,2} ?[-–:])(?:\s+|$)|\d{1,3}[.)](?=\p{Lu}))/u;
const SUBNUMBER = /^\d{1,2}(?:\.\d{1,2})+\s+(?=\p{Lu})/u;
const BOX = /^(?:\\?\[[ xX✓✔~-]?\\?\](?![([])|[☐☑☒□⬜]\ufe0f?)\s*/u;

interface Bullet {
  numbered: boolean;
  checkbox: boolean;
  rest: string;
}

export function bulletOf(text: string): Bullet | undefined {
  const number = NUMBER.exec(text) ?? SUBNUMBER.exec(text);
  const marker = (number ?? BULLET.exec(text))?.[0] ?? "";
  const box = BOX.exec(text.slice(marker.length))?.[0] ?? "";
  if (!marker && !box) return undefined;
  const rest = text.slice(marker.length + box.length).replace(/<\/li>$/, "");
  return { numbered: number !== null, checkbox: box !== "", rest };
}

const ID =
  /^(?:\p{Extended_Pictographic}\ufe0f?\s*)?(?<open>[*_`[(]{0,4})AC(?:\s?[-‐‑–_#]\s?|\s)?(?<number>\d{1,4}(?:\.\d{1,3})*[a-z]?)(?![\p{L}\d'’,/]|-\w)(?<close>[*_`\])]{0,4}(?:\s?[:：]|\.(?!\w)|\s*[-–—](?=\s))?(?:[*_]{1,3}(?=\s|$))?)\s*/iu;

export interface IdLabel {
  id: string;
  /** Punctuation or emphasis sets the id apart, so it is no sentence that happens to begin with one. */
  setApart: boolean;
  /** The id and its text are one bold span, which people use as a heading. */
  bold: boolean;
  rest: string;
}

export function idOf(text: string): IdLabel | undefined {
  const match = ID.exec(text);
  if (!match) return undefined;
  const { open = "", number = "", close = "" } = match.groups ?? {};
  // `AC 230V` is about mains power.
  if (!open && !close && /^AC \d+[\da-z]{2}/i.test(text)) return undefined;
  const emphasis = /[*_]+/.exec(open)?.[0];
  const bold = emphasis !== undefined && !close.includes(emphasis);
  const rest = text.slice(match[0].length);
  return {
    id: `AC-${number.toLowerCase()}`,
    setApart: open !== "" || close !== "",
    bold: bold && rest.endsWith(emphasis),
    rest: bold ? rest.replace(emphasis, "") : rest,
  };
}

export type Step = "given" | "when" | "then" | "and";
export type Keyword = Step | "scenario" | "examples" | "background" | "feature";

const KEYWORDS: readonly (readonly [Keyword, RegExp])[] = [
  ["given", /^given\b/i],
  ["when", /^when\b/i],
  ["then", /^then\b/i],
  ["and", /^(?:and|but)\b/i],
  ["scenario", /^scenario(?: outline| template)?(?: #?\d+[a-z]?(?:$|\s?[.)–—-])|(?: #?\w{1,3})?\s?:| [–—-] )/i],
  ["examples", /^examples\s?:/i],
  ["background", /^background\s?:/i],
  ["feature", /^(?:feature|rule)\s?:/i],
];

export function keywordOf(text: string): Keyword | undefined {
  const start = text.slice(0, 40).replace(/[*_]/g, "");
  return KEYWORDS.find(([, pattern]) => pattern.test(start))?.[0];
}

export function isStep(keyword: Keyword | undefined): keyword is Step {
  return keyword === "given" || keyword === "when" || keyword === "then" || keyword === "and";
}

const PLACEHOLDER =
  /^(?:tb[dac]|to ?do|n a|none(?: yet)?|no response|x+|to be (?:defined|determined|decided|discussed|confirmed|written|added)\b.*|(?:acceptance )?criteri(?:on|a)(?: \d+)?|(?:add|list|describe) (?:the |your )?(?:acceptance )?criteri(?:on|a)(?: here)?|a clear and concise description of what .*|(?:scenario )?given when then|)$/;

/** What a template leaves behind, and what its writer has struck out. */
export function isPlaceholder(text: string): boolean {
  const words = text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
  return /^(?:~~[^~]+~~|\[\p{Lu}[^\][]* [^\][]*\])$/u.test(text) || PLACEHOLDER.test(words.trim());
}
