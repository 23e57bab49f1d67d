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

/** What stands above a diff of the two values. It says which sign marks the expected one. */
const DIFF_LEGEND =
  /^(?<indent>[ \t]*)(?<sign>[+-])[+-]* (?<name>expected|actual)\b.*?\s+[+-]+ (?:expected|actual|received)\b.*\n/im;
const LONGEST = 100;

interface Mismatch {
  expected: string;
  got: string;
}
/** `at` is where in the output it stands. */
type Found = Partial<Mismatch> & { at?: number };

/** Both values whole where they are short, and else only the lines in which they differ. */
function fromDiff(text: string): Found {
  const legend = DIFF_LEGEND.exec(text);
  if (!legend) return {};
  const { indent = "", sign = "", name = "" } = legend.groups ?? {};
  const below = text.slice(legend.index + legend[0].length).trimEnd();
  const lines: string[] = [];
  for (const line of below.split("\n", 500)) {
    const content = line.slice(indent.length);
    if (content.startsWith("@@") || /^(?:\.\.\.| *\^)$/.test(content) || (lines.length === 0 && !content.trim()))
      continue;
    // mocha follows the diff in the message of Node's assert with one of its own.
    if (DIFF_LEGEND.test(`${line}\n`)) break;
    if (!line.startsWith(indent) || !/^[ +-]/.test(content) || /^\s*(?:at |$)/.test(content)) break;
    lines.push(content);
  }
  const side = (signs: string): string =>
    oneLine(lines.flatMap((line) => (signs.includes(line.charAt(0)) ? line.slice(1) : [])).join(" "));
  const opposite = sign === "+" ? "-" : "+";
  const signs = name.toLowerCase() === "expected" ? [sign, opposite] : [opposite, sign];
  const whole = signs.map((own) => side(`${own} `));
  const differing = signs.map((own) => `… ${side(own).replace(/,$/, "")} …`.replace("…  …", "…"));
  const [expected, got] = whole.every((value) => value.length <= LONGEST) ? whole : differing;
  return expected === got ? {} : { expected, got, at: legend.index };
}

/** The first in `output`. */
export function mismatchIn(output: string): Mismatch | undefined {
  const text = output.replace(/^(.{400}).+$/gm, "$1");
  const found: Found[] = [
    ...LABELLED.map((labels) => {
      const [expected, got] = labels.map((label) => label.exec(text));
      return { expected: expected?.[1], got: got?.[1], at: expected?.index };
    }),
    ...IN_A_SENTENCE.map((pattern) => pattern.exec(text)).map((match) => ({ ...match?.groups, at: match?.index })),
    fromDiff(text),
  ];
  const isWhole = (value?: string): value is string => value !== undefined && !/^[|>]?-?$|[[{(]$/.test(value.trim());
  const short = (value: string): string => oneLine(value.replace(/,$/, ""), LONGEST);
  for (const { expected, got } of found.sort((a, b) => (a.at ?? 0) - (b.at ?? 0)))
    if (isWhole(expected) && isWhole(got)) return { expected: short(expected), got: short(got) };
  return undefined;
}
