import { stripVTControlCharacters } from "node:util";

// Control characters but tab and line feed, and the marks that reorder text on a screen.
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Text that cannot move a terminal's cursor, recolour it or retitle it. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNPRINTABLE, "");
}

/** UTF-8, less any byte order mark. */
export const decode = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/** For text that was read with its byte order mark, since it may be written back. */
export const withoutBom = (text: string): string => text.replace(/^\uFEFF/, "");

/** A regular expression's source that matches just this text. */
export const asPattern = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

export function clip(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

export function oneLine(text: string, length = Infinity): string {
  return clip(printable(text).replace(/\s+/g, " ").trim(), length);
}

/** Code within a sentence, which reads the same in a terminal and as Markdown. */
export const inTicks = (code: string, length: number): string => `\`${oneLine(code.replaceAll("`", "'"), length)}\``;

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

/** The first of a list's items, and then how many are left. */
export function firstOf(items: readonly string[], most: number): string[] {
  return items.length > most ? [...items.slice(0, most), `and ${items.length - most} more`] : [...items];
}

/** One word of a command that gantry suggests to a person. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Forges take names and labels in any letter case. */
export function sameWord(one: string | undefined, other: string): boolean {
  return one?.toLowerCase() === other.toLowerCase();
}

/** Whether two texts share most of their words. */
export function saysTheSame(one: string, other: string): boolean {
  const wordsIn = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const ours = wordsIn(one);
  const theirs = wordsIn(other);
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  return shared / (ours.size + theirs.size - shared) >= 0.6;
}

/** A name that is safe as a folder, in a ref and on a command line. */
export function safeName(text: string): string {
  const words = text
    .normalize("NFC")
    .replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-")
    .replace(/\.{2,}/g, ".");
  return (
    Array.from(words)
      .slice(0, 60)
      .join("")
      .replace(/^[.-]+|[.-]+$/g, "")
      .replace(/\.lock$/, "-lock") || "ticket"
  );
}
