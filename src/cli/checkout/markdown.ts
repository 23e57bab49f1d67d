// What `gantry prove` found, for a PR's description.
import { findingsOf, placed, withoutChange } from "../../judge/report/report.ts";
import { cell, code, plain } from "../../steps/markdown.ts";
import { oneLine } from "../../system/text.ts";
import { conclusionOf, headingOf, type Outcome, testsOf } from "./show.ts";

/** A forge refuses a description that is too long. */
const MOST_ROWS = 100;

function limited(lines: string[]): string[] {
  return lines.length > MOST_ROWS ? [...lines.slice(0, MOST_ROWS), "", `And ${lines.length - MOST_ROWS} more.`] : lines;
}

export function asMarkdown(outcome: Outcome): string {
  const rows = testsOf(outcome).map((test) => {
    const seen = code(oneLine(withoutChange(test) ?? "nothing", 200));
    const cells = [
      plain(test.name, 200),
      code(test.file),
      test.result,
      test.note ? `${seen}; ${plain(test.note)}` : seen,
    ];
    return `| ${cells.map(cell).join(" | ")} |`;
  });
  const table = ["| Test | File | Result | Without the change |", "| --- | --- | --- | --- |", ...limited(rows)];
  const lists = outcome.results.flatMap((result) => {
    const items = findingsOf(result).map((each) => `- ${plain(placed(each), 400)}`);
    return items.length === 0 ? [] : [`### ${headingOf(result) ?? "Notes on the tests"}`, limited(items).join("\n")];
  });
  const judged = outcome.judged === undefined ? [] : [`From \`gantry prove\`, on ${plain(outcome.judged)}.`];
  const conclusion = conclusionOf({ ...outcome, isEarlier: false }).map((each) => plain(each));
  const parts = ["## Tests, with and without the change", ...(rows.length > 0 ? [table.join("\n")] : []), ...lists];
  return [...parts, [...conclusion, ...judged].join(" ")].join("\n\n");
}
