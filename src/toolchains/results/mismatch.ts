import { oneLine } from "../../system/text.ts";

// The two values of a failed assertion, as test runners print them.

const LABELLED = [
  [/^\W*(?:expected|wanted)(?: \w+)?: +(.+)$/im, /^\W*(?:actual|received|found|got)(?: \w+)?: +(.+)$/im],
  [/^ *right: (.+)$/m, /^ *left: (.+)$/m],
] as const;
const IN_A_SENTENCE = [
  /\bexpected:? ?<(?<expected>.*?)> but was:? ?<(?<got>.*)>/,
  /\bexpected (?<got>.+?) to (?:be|equal|(?:deeply|strictly) equal) (?<expected>.+?)(?: \/\/.*)?$/m,
  /\bgot:? (?<got>.+?)[,;]? want:? (?<expected>.+)$/m,
  /\b(?:want|[Ee]xpected):? (?<expected>.+?)[,;]? (?:but )?got:? (?<got>.+)$/m,
  /\bFailed asserting that (?<got>.+) (?:is identical to|matches expected) (?<expected>.+)\.$/m,
];

/** The first in `output`. A value of several lines is left to the output itself. */
export function mismatchIn(output: string): { expected: string; got: string } | undefined {
  const text = output.replace(/^(.{400}).+$/gm, "$1");
  const pairs = [
    ...LABELLED.map(([expected, got]) => ({ expected: expected.exec(text)?.[1], got: got.exec(text)?.[1] })),
    ...IN_A_SENTENCE.map((pattern) => pattern.exec(text)?.groups ?? {}),
  ];
  const isWhole = (value?: string): value is string => value !== undefined && !/^[|>]-?$|[[{(]$/.test(value.trim());
  for (const { expected, got } of pairs)
    if (isWhole(expected) && isWhole(got))
      return { expected: oneLine(expected.replace(/,$/, ""), 100), got: oneLine(got.replace(/,$/, ""), 100) };
  return undefined;
}
