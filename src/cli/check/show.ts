import path from "node:path";
import type { Result, TestVerdict } from "../../judge/check.ts";
import { toAnnotations } from "../../judge/report/annotations.ts";
import { findingsOf, placed, type Report, summaryOf, toJson, withoutChange } from "../../judge/report/report.ts";
import { toSarif } from "../../judge/report/sarif.ts";
import { writeWhole } from "../../system/files.ts";
import { oneLine, printable, sameWord } from "../../system/text.ts";
import type { Terminal, Tone } from "../terminal.ts";
import type { World } from "../world.ts";
import { type CheckOptions, namesIn } from "./options.ts";

const MOST_SHOWN = 30;
const TONES: Record<Result["result"], Tone> = {
  passed: "green",
  failed: "red",
  warned: "yellow",
  flaky: "yellow",
  inherited: "yellow",
  skipped: "dim",
};

/** CI systems obey `##[…]` and `##vso[…]` anywhere in a log. */
const inert = (text: string): string => printable(text).replace(/##(?=(?:vso)?\[)/gi, "## ");

const TEST_TONES: Partial<Record<TestVerdict["result"], Tone>> = { proven: "green", failed: "red" };

/** Under each file, a row for each of its tests. */
export function showTests(terminal: Terminal, tests: readonly TestVerdict[], margin = ""): void {
  for (const [index, test] of tests.entries()) {
    const { file, name, result, head, note } = test;
    const tone = TEST_TONES[result];
    const word = result.padEnd(8);
    // GitHub obeys a line that opens with `::`.
    if (file !== tests[index - 1]?.file) terminal.out(margin, ["bold", inert(oneLine(file)).replace(/^:/, "./:")]);
    terminal.out(`${margin}  `, tone ? [tone, word] : word, inert(oneLine(name, 200)));
    const seen =
      result === "failed" ? `with the change: ${head?.why ?? ""}` : `without the change: ${withoutChange(test) ?? ""}`;
    for (const line of [seen, note && `note: ${note}`])
      if (line) terminal.out(["dim", `${margin}          ${inert(oneLine(line, 200))}`]);
  }
}

/** An id such as K7 is shown only to whoever has asked by it. */
function showResult(terminal: Terminal, result: Result, asked: readonly string[]): void {
  const { id, title, name } = result;
  const summary = summaryOf(result);
  const label = name === undefined ? title : name === id ? name : `${title} (${name})`;
  const shownId = id !== name && asked.some((word) => sameWord(word, id)) ? `${id.padEnd(3)} ` : "";
  terminal.out(
    [TONES[result.result], `${result.result} `.padEnd(8)],
    ["bold", shownId + label],
    ["dim", summary && `: ${inert(oneLine(summary, 300))}`],
  );
  showTests(terminal, result.tests ?? [], "        ");
  showFindings(terminal, findingsOf(result), "        ");
}

export function showFindings(terminal: Terminal, all: ReturnType<typeof findingsOf>, margin: string): void {
  const findings = all.filter(({ detail }, index) => index < MOST_SHOWN || detail !== undefined);
  // Each line opens with a mark, since GitHub also obeys one that opens with `::`.
  for (const [index, finding] of findings.entries()) {
    const { level, fix, detail } = finding;
    terminal.out(`${margin}${level === "notice" ? "note:" : "-"} ${inert(oneLine(placed(finding)))}`);
    for (const line of detail ? inert(detail).split("\n") : []) terminal.out(["dim", `${margin}  | ${line}`]);
    if (fix !== undefined && fix !== findings[index + 1]?.fix) terminal.out(`${margin}  fix: ${inert(oneLine(fix))}`);
  }
  if (all.length > findings.length)
    terminal.out(`${margin}and ${all.length - findings.length} more, which --json lists`);
}

export function showReport({ terminal, cwd, env }: World, report: Report, options: CheckOptions): void {
  const format = options.json ? "json" : (options.format ?? (env.GITHUB_ACTIONS === "true" ? "github" : "text"));
  if (options.sarif !== undefined)
    writeWhole(path.resolve(cwd, options.sarif), `${JSON.stringify(toSarif(report), null, 2)}\n`);
  if (format === "json" || format === "sarif") {
    terminal.json(format === "json" ? toJson(report) : toSarif(report));
    return;
  }
  if (report.judged !== undefined) terminal.note(["dim", `Judged ${inert(report.judged)}.`]);
  const asked = namesIn(options.only ?? []);
  for (const result of report.results) showResult(terminal, result, asked);
  const counts = Object.keys(TONES).flatMap((kind) => {
    const count = report.results.filter(({ result }) => result === kind).length;
    return count === 0 ? [] : [`${count} ${kind}`];
  });
  if (report.results.length > 1) terminal.out(`\n${counts.join(", ")}.`);
  if (format === "github") for (const line of toAnnotations(report)) terminal.out(inert(line));
}
