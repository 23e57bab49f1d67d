import { stripVTControlCharacters } from "node:util";
import { LineReader } from "../../system/lines.ts";
import { RUNNERS } from "../all.ts";
import { Unlabelled } from "./labels.ts";
import { PlainText } from "./plain.ts";
import type { TestRun } from "./runner.ts";
import { Tally } from "./tally.ts";

export interface Scan {
  /** One for each runner that took part. */
  runners: Tally[];
  reports: Tally;
  plain: PlainText;
}

/** Patterns only ever see this much of a line. Both ends are kept, since marks stand at either. */
function shortened(line: string): string {
  return line.length > 1000 ? `${line.slice(0, 800)}…${line.slice(-200)}` : line;
}

/** The lines of a log, without colours. */
export function* linesOf(log: string): Generator<string> {
  for (const raw of new LineReader(log).read(true)) yield raw.includes("\x1b") ? stripVTControlCharacters(raw) : raw;
}

/** Shows the log to the readers of all runners at once: one command can start several. */
export async function scan(run: TestRun): Promise<Scan> {
  const plain = new PlainText(run);
  const readers = RUNNERS.map((runner) => {
    const tally = new Tally(run.expect);
    return { tally, read: runner.read(tally, run) };
  });

  const unlabelled = new Unlabelled((line) => {
    for (const { tally, read } of readers) {
      tally.position.line += 1;
      tally.position.text = line;
      tally.failure.follow(line);
      tally.loadError.follow(line);
      read(line);
    }
  });
  for (const whole of linesOf(run.log)) {
    const line = shortened(whole).trimEnd();
    plain.read(line, whole);
    unlabelled.add(line);
  }
  unlabelled.end();

  const reports = new Tally(run.expect);
  if (run.reports.length > 0) {
    const { readReport } = await import("./reports.ts");
    for (const file of run.reports) readReport(file, reports);
  }
  const runners = readers
    .map(({ tally }) => tally)
    .filter((each) => each.totals !== undefined || each.unfinished > 0 || each.cannotLoad || each.foundNothing);
  return { runners, reports, plain };
}
