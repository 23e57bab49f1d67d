import { inert, WORD_JOINER } from "../git/forge-keywords.ts";
import { fence, longestTicks } from "../system/fenced.ts";
import { clip, oneLine, printable } from "../system/text.ts";

/** A reader of gdt's records must not find a marker in somebody else's words. */
const unmarked = (text: string): string => text.replace(/\[(?=\/?gdt-)/g, "[\u2060");

/** A code span on one line. */
export function code(text: string): string {
  const line = unmarked(printable(text).replace(/\n/g, " ⏎ "));
  const ticks = "`".repeat(longestTicks(line) + 1);
  return /^[` ]|[` ]$/.test(line) ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

function escape(text: string): string {
  return inert(text)
    .replace(/[\\`*[\]~]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replace(/&(?=#?\w+;)/g, "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(WORD_JOINER, "&#8288;");
}

/** Somebody else's text as one line of Markdown that stays text. Its code spans are kept. */
export function plain(text: string, length = 2000): string {
  const pieces = unmarked(oneLine(text, length)).split(/(?<!`)(`[^`]+`)(?!`)/);
  const line = pieces.map((piece, index) => (index % 2 === 1 ? piece : escape(piece))).join("");
  // At the start of a line these would open a block, or a forge's slash command.
  return line.replace(/^[#>+=/-]/, "\\$&").replace(/^(\d+)([.)])(?= |$)/, "$1\\$2");
}

/** Markdown that stays within one cell of a table. */
export const cell = (markdown: string): string =>
  markdown.replace(/(\\*)\|/g, (_, slashes: string) => `${slashes}${slashes.length % 2 === 1 ? "\\" : ""}\\|`);

/** Somebody else's text as a block of code. */
export const codeBlock = (text: string, language: string): string => fence(inert(unmarked(printable(text))), language);

/** Somebody else's text with its paragraphs, lists and code blocks. All else stays text. */
export function prose(text: string): string {
  const pieces = clip(text, 6000)
    .replace(/\r\n?/g, "\n")
    .split(/^```.*\n([^]*?)\n```[ \t]*$/m);
  const line = (each: string): string => {
    const [, mark = "", rest = ""] = /^\s*([-*] (?!\[[ xX]\])|\d+\. )?(?:#+ )?(.*)$/.exec(each) ?? [];
    return mark.replace("*", "-") + plain(rest, 6000);
  };
  const blocks = pieces.map((piece, index) =>
    index % 2 === 1 ? codeBlock(piece, "text") : piece.split("\n").map(line).join("\n").trim(),
  );
  return blocks
    .filter(Boolean)
    .join("\n\n")
    .replace(/\n{3,}/g, "\n\n");
}
