// The measurable rules of writing.
import type { Config } from "../../config/schema.ts";
import { overlaps, type Span } from "../../git/changes.ts";
import { asPattern } from "../../system/text.ts";
import { descendants, placeOf } from "../../tickets/markdown.ts";
import type { Page } from "../../tickets/page.ts";

interface WritingFault {
  span: Span;
  message: string;
  fix: string;
}

const NOT_PROSE = /(?<!`)(`{1,3})(?!`)[^`]*\1|\]\([^()\s]*\)|<[^<>\n]*>|\bhttps?:\/\/\S*[^\s.,;:!?)]/g;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|cf|Mrs?|Dr))[.!?][)"'”’*_]{0,3}(?=\s|$)|[。!?]/g;
const WORD = /[\p{L}\p{N}]\S*/gu;
/** Only words that no sentence doubles on purpose, as it may "that" and "had". */
const DOUBLED = /(?<![\w-])(the|an?|of|to|and|or|for|with|in|on|be|are)\s+\1(?![\w-])/gi;

/** Code and addresses become one word each. Every character keeps its place. */
const withoutCode = (markdown: string): string =>
  markdown.replace(NOT_PROSE, (text) => `${/^[`h]/.test(text) ? "0" : " "}${text.slice(1).replace(/[^\n]/g, " ")}`);

const phrasePattern = (phrase: string): string => asPattern(phrase).replace(/\s+/g, "\\s+");

interface ProseRules {
  slipsIn: (page: Page) => WritingFault[];
  /** False if these lines surely break no rule. That is much quicker to see than where the paragraphs are. */
  mayHaveSlips: (text: string, spans: readonly Span[]) => boolean;
}

/** A comment, or a code span across lines, can hide where a sentence ends. */
const isPlain = (text: string): boolean =>
  !text.includes("<!--") && text.split("\n").every((line) => line.split("`").length % 2 === 1);

export function proseRules({ rules }: Config): ProseRules {
  const { sentenceWords, paragraphSentences, avoid } = rules.writing;
  const phrases = Object.entries(avoid).map(([phrase, better]) => ({
    pattern: new RegExp(`(?<![\\p{L}\\p{N}])${phrasePattern(phrase)}(?![\\p{L}\\p{N}])`, "giu"),
    message: `It says "${phrase}".`,
    fix: better === "" ? "Leave that out." : `Write "${better}".`,
  }));
  // Looking for the edges of words is slow, and so is compiling a pattern that does.
  const anyPhrase = new RegExp(Object.keys(avoid).map(phrasePattern).join("|"), "iu");
  const doubled = { pattern: DOUBLED, message: "A word is doubled.", fix: "Remove one of the two." };

  const slipsInText = (text: string, firstLine: number): WritingFault[] => {
    const slips: WritingFault[] = [];
    const lineAt = (offset: number): number => firstLine + text.slice(0, offset).split("\n").length - 1;
    let start = 0;
    let sentences = 0;
    for (const end of [...Array.from(text.matchAll(SENTENCE_END), ({ index }) => index + 1), text.length]) {
      const sentence = text.slice(start, end);
      const words = sentence.match(WORD)?.length ?? 0;
      if (words > 0) sentences += 1;
      if (words > sentenceWords) {
        const message = `A sentence has ${words} words, and the limit is ${sentenceWords}.`;
        slips.push({ span: [lineAt(start + sentence.search(WORD)), lineAt(end)], message, fix: "Split it." });
      }
      start = end;
    }
    if (sentences > paragraphSentences) {
      const message = `A paragraph has ${sentences} sentences, and the limit is ${paragraphSentences}.`;
      slips.push({ span: [firstLine, lineAt(text.length)], message, fix: "Split it, or make it a list." });
    }
    for (const { pattern, message, fix } of anyPhrase.test(text) ? [...phrases, doubled] : [doubled]) {
      if (text.search(pattern) === -1) continue;
      for (const { index, 0: found } of text.matchAll(pattern))
        slips.push({ span: [lineAt(index), lineAt(index + found.length)], message, fix });
    }
    return slips.sort((one, other) => one.span[0] - other.span[0]);
  };

  // A quotation is somebody else's writing.
  const slipsIn = (page: Page): WritingFault[] =>
    page.tree.children
      .flatMap((block) => (block.type === "blockquote" ? [] : [...descendants(block)]))
      .filter(({ type }) => type === "paragraph" || type === "heading")
      .flatMap((node) => slipsInText(withoutCode(page.inline(node)), placeOf(node).first));

  // No paragraph holds a blank line, so each lies within one of these stretches.
  const mayHaveSlips = (text: string, spans: readonly Span[]): boolean => {
    let next = 1;
    return text.split("\n\n").some((stretch) => {
      const span = [next, next + stretch.split("\n").length - 1] as const;
      next = span[1] + 2;
      return overlaps(spans, span) && (!isPlain(stretch) || slipsInText(withoutCode(stretch), 1).length > 0);
    });
  };
  return { slipsIn, mayHaveSlips };
}
