import { posix } from "node:path";
import type { Problem } from "../check.ts";

const ASKS_FOR_IT =
  /\b(?:remov|delet|drop|obsolete|replac|supersed|skip|retir|no longer|rewrit|suppress|disabl|loosen|goes\b|(?:must|can|should|to) go\b)/i;
const FORBIDS_IT = /\b(?:not|never|without|keep|keeps|still|remain|remains|no tests?)\b|n't\b/i;
const SENTENCE_END = /(?<=[.!?;])\s+|\n\s*(?=[-*+#\n]|\d+[.)])/;
/** What follows gives the reason, and a "not" in it forbids nothing. */
const REASON = /\b(?:because|since)\b|, (?:as|which|for)\b|: (?:it|they)\b/i;
/** A shorter name may be in a sentence by chance, unless it is in quotes. */
const MIN_NAME = 6;

/** The sentence of a ticket that asks for this weakening, naming the file or the test. */
export function sentenceFor(texts: readonly string[], { file: path = "", test }: Problem): string | undefined {
  const titles = test === undefined ? [] : [test, test.split(" > ").at(-1) ?? test];
  const names = [
    path,
    posix.basename(path),
    ...titles.flatMap((title) => (title.length >= MIN_NAME ? [title] : [`"${title}"`, `\`${title}\``])),
  ];
  const withoutNames = (text: string): string => names.reduce((rest, name) => rest.replaceAll(name, "\0"), text);
  return texts
    .flatMap((text) => text.split(SENTENCE_END))
    .find((sentence) => {
      const whole = withoutNames(sentence);
      return [whole, whole.split(REASON)[0] ?? ""].some(
        (part) => part.includes("\0") && ASKS_FOR_IT.test(part) && !FORBIDS_IT.test(part),
      );
    });
}
