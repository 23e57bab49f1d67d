import type { FileChange } from "../../git/trees.ts";
import { oneLine } from "../../system/text.ts";
import type { Problem } from "../check.ts";
import { addedLines } from "../lines.ts";

const LITERAL = /"([^"\\]*)"|'([^'\\]*)'|(?<![\w.)\]])(-?\d+(?:\.\d+)?)(?![\w.])/g;
const VALUE = String.raw`(?:"[^"\\]*"|'[^'\\]*'|-?\d+(?:\.\d+)?(?![\w.]))`;
/** A value that something is tested to equal, or a short list that it is looked for in. */
const COMPARED = new RegExp(
  String.raw`[=!]==? ?${VALUE}|${VALUE} ?[=!]==?|\.equals\(${VALUE}|\bin [[({]${VALUE}(?:, ?${VALUE}){0,2},?[\])}]|\[${VALUE}(?:, ?${VALUE}){0,2}\]\.include`,
  "g",
);
/** Comparisons with what the language itself gives, such as a type's name or an index that was not found. */
const IDIOM =
  /\btypeof\b[^&|]*|\b\w*(?:[iI]ndex|idx|[fF]ind|search|pos|cmp|[cC]ompare|len|length|size|[cC]ode|status)\w*(?:\([^()]*\))? ?[=!]==? ?-?\d+/g;
const TOO_COMMON = /^[01]?$/;
const CHOOSES = /==|\bcase\b|\.equals\(|["')\d] ?(?::|=>)/;
const NOT_CODE = /^(?:\/\/|#|\*|>>>)|\bassert/;
/** A table of real data matches its tests in every row, and the first few say all there is to say. */
const MAX_HINTS = 3;
const MAX_EXAMPLES = 2000;

interface Example {
  place: string;
  values: string[];
  words: Set<string>;
}

function literalsOf(text: string): Set<string> {
  const values = [...text.matchAll(LITERAL)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  // A key such as "12,4" stands for its numbers.
  const parts = values.flatMap((value) => (/^\d+(?:[ ,/:|]+\d+)+$/.test(value) ? value.split(/\D+/) : [value]));
  return new Set(parts.filter((value) => !TOO_COMMON.test(value)));
}

/** The line branches on the values of one line of a test, and has its answer ready as well. */
function answered(text: string, examples: readonly Example[]): Example | undefined {
  const known = literalsOf(text);
  if (known.size < 2) return undefined;
  // One value may be missing, such as the assertion's message.
  return examples.find(
    ({ values }) => values.filter((value) => known.has(value)).length >= Math.max(2, values.length - 1),
  );
}

/** The line compares only with values that the new tests use. Words are no sign if the ticket or the old code has them. */
function singledOut(
  text: string,
  examples: readonly Example[],
  isKnown: (word: string) => boolean,
): Example | undefined {
  const compared = [...literalsOf((text.replace(IDIOM, "").match(COMPARED) ?? []).join(" "))];
  const uses = compared.map((value) =>
    examples.find(({ values, words }) => values.includes(value) || (/^\D\w+$/.test(value) && words.has(value))),
  );
  const isNumber = compared.some((value) => Number.isFinite(Number(value)));
  return uses.every(Boolean) && (isNumber || compared.length > 1 || !compared.some(isKnown)) ? uses[0] : undefined;
}

/** New code that knows the inputs of the new tests. */
export function specialCases(code: readonly FileChange[], tests: readonly FileChange[], ticket = ""): Problem[] {
  const examples = tests
    .flatMap((test) =>
      addedLines(test).map(({ text, number }) => ({
        place: `${test.path}:${number}`,
        values: [...literalsOf(text)],
        words: new Set(text.match(/\w+/g)),
      })),
    )
    .slice(0, MAX_EXAMPLES);
  if (examples.length === 0) return [];

  return code.flatMap((file) => {
    const lines = addedLines(file).filter(({ text }) => !NOT_CODE.test(text));
    const old = literalsOf(file.before ?? "");
    const hints: Problem[] = [];
    for (const [index, { text, number }] of lines.entries()) {
      if (hints.length === MAX_HINTS) break;
      const next = lines[index + 1];
      const opensBlock = /[{:)]$/.test(text) && next?.number === number + 1;
      const isNew = [...literalsOf(text)].some((value) => !old.has(value) || Number.isFinite(Number(value)));
      const example =
        (CHOOSES.test(text) ? answered(opensBlock ? `${text} ${next.text}` : text, examples) : undefined) ??
        (isNew ? singledOut(text, examples, (word) => old.has(word) || ticket.includes(word)) : undefined);
      if (!example) continue;
      const message = `singles out the values that ${example.place} tests: ${oneLine(text, 100)}`;
      hints.push({ kind: "special-case", file: file.path, line: number, message });
    }
    return hints;
  });
}
