import * as z from "zod";
import { inFolder, printedNothing, type TestRunner } from "../../results/runner.ts";
import { noCounts, Tally } from "../../results/tally.ts";
import { MARKS, outline, totalsIn, untimed } from "./outline.ts";

const read: TestRunner["read"] = (tally) => {
  const groupsOf = outline();
  let file = "";
  // With --bail, the summary is printed twice.
  let summary: string | undefined;
  return (line) => {
    const next = /^ ?(?:PASS|FAIL) +(.+?)(?: \([\d.]+ m?s\))?$/.exec(line)?.[1];
    if (next !== undefined) summary = undefined;
    file = next ?? file;
    const groups = groupsOf(line);
    const [, mark = "", name = ""] = /^ +([✓√✕×○✎]) (.*)$/.exec(line) ?? [];
    const outcome = MARKS[mark];
    if (outcome) {
      const title = outcome === "skipped" ? name.replace(/^(?:skipped|todo) /, "") : untimed(name);
      tally.test(title, outcome, [file, ...groups, title].join(" › "), [...groups, title].join(" "));
    } else if (/^Tests: +\d.* total$/.test(line)) {
      if (line !== summary) tally.total(totalsIn(line));
      summary = line;
    } else if (line.startsWith("No tests found")) tally.foundNothing = line;
    else if (line === "  ● Test suite failed to run") {
      tally.failedToLoad("", 1, file);
    } else if (/^ {2}● +process\.exit called with/.test(line)) tally.unfinished += 1;
    else if (line.startsWith("  ● ") && line !== "  ● Console") {
      tally.failure.start("", 3);
      tally.recap(line.slice(4).split(" › ").at(-1) ?? "", `${file} › ${line.slice(4)}`);
    }
  };
};

const assertion = z.object({ ancestorTitles: z.array(z.string()), title: z.string(), status: z.string() });
const reportSchema = z.object({
  testResults: z.array(z.object({ name: z.string(), assertionResults: z.array(assertion) })),
});

function readJson(report: unknown, tally: Tally): void {
  const files = reportSchema.safeParse(report).data?.testResults;
  if (!files) return;
  const counts = noCounts();
  for (const { name: file, assertionResults } of files) {
    for (const { ancestorTitles, title, status } of assertionResults) {
      const outcome = status === "passed" || status === "failed" ? status : "skipped";
      counts[outcome] += 1;
      tally.test(title, outcome, [file, ...ancestorTitles, title].join(" › "), [...ancestorTitles, title].join(" "));
    }
  }
  tally.total(counts);
}

export const jest: TestRunner = {
  starts: /^jest(?:\.js)?(?: |$)/,
  read,
  // This acts only in a project that uses jest-junit.
  reportEnv: (folder) => ({ JEST_JUNIT_OUTPUT_DIR: folder }),
  reportFlags: (folder, call) =>
    / --(?:json|outputFile|reporters)/.test(call) ? undefined : `--json --outputFile=${inFolder(folder, "jest.json")}`,
  readJson,
  isCutShort: printedNothing,
};
