import type { FileChange } from "../../git/trees.ts";
import { oneLine } from "../../system/text.ts";
import type { Problem } from "../check.ts";
import { addedLines } from "../lines.ts";

const LITERAL = /"([^"\\]*)"|'([^'\\]*)'|(?<![\w.])(\d+(?:\.\d+)?)(?![\w.])/g;
const TOO_COMMON = /^[01]?$/;
const CHOOSES = /==|\bcase\b|\.equals\(|["')\d] ?(?::|=>)/;
const NOT_CODE = /^(?:\/\/|#|\*|>>>)|\bassert/;
/** A table of real data matches its tests in every row, and the first few say all there is to say. */
const MAX_HINTS = 3;
const MAX_EXAMPLES = 2000;

function literalsOf(text: string): Set<string> {
  const values = [...text.matchAll(LITERAL)].map((match) => match[1] ?? match[2] ?? match[3] ?? "");
  // A key such as "12,4" stands for its numbers.
  const parts = values.flatMap((value) => (/^\d+(?:[ ,/:|]+\d+)+$/.test(value) ? value.split(/\D+/) : [value]));
  return new Set(parts.filter((value) => !TOO_COMMON.test(value)));
}

/** New code that branches on the values of one line of a new test, and has its answer ready as well. */
export function specialCases(code: readonly FileChange[], tests: readonly FileChange[]): Problem[] {
  const examples = tests
    .flatMap((test) =>
      addedLines(test).map(({ text, number }) => ({ place: `${test.path}:${number}`, values: [...literalsOf(text)] })),
    )
    .filter(({ values }) => values.length >= 2)
    .slice(0, MAX_EXAMPLES);
  if (examples.length === 0) return [];

  return code.flatMap((file) => {
    const lines = addedLines(file).filter(({ text }) => !NOT_CODE.test(text));
    const hints: Problem[] = [];
    for (const [index, { text, number }] of lines.entries()) {
      if (hints.length === MAX_HINTS) break;
      if (!CHOOSES.test(text)) continue;
      const next = lines[index + 1];
      const opensBlock = /[{:)]$/.test(text) && next?.number === number + 1;
      const known = literalsOf(opensBlock ? `${text} ${next.text}` : text);
      if (known.size < 2) continue;
      // One value may be missing, such as the assertion's message.
      const example = examples.find(
        ({ values }) => values.filter((value) => known.has(value)).length >= Math.max(2, values.length - 1),
      );
      if (!example) continue;
      const message = `singles out the values that ${example.place} tests: ${oneLine(text, 100)}`;
      hints.push({ kind: "special-case", file: file.path, line: number, message });
    }
    return hints;
  });
}
