import { EXCEPTION } from "../results/excerpt.ts";
import type { TestRunner } from "../results/runner.ts";

// The lines of single classes go on with the time. They also count attempts that were repeated and then passed.
const TOTALS = /^Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/;

const read: TestRunner["read"] = (tally) => (raw) => {
  const line = raw.replace(/^\[(?:INFO|WARNING|ERROR)\] /, "");
  const totals = TOTALS.exec(line);
  if (totals) {
    const [run = 0, failures = 0, errors = 0, skipped = 0] = totals.slice(1).map(Number);
    tally.total({ passed: run - failures - errors - skipped, failed: failures + errors, skipped });
  } else if (EXCEPTION.test(line)) tally.failure.start(line, 0);
  else if (line === raw) return;
  else if (/^COMPILATION ERROR|: Compilation failure/.test(line)) tally.unloaded += 1;
  else if (raw.startsWith("[ERROR]") && /\.java:\[\d+,\d+\] /.test(line)) {
    const message = line.slice(line.lastIndexOf("/", line.indexOf(".java:[")) + 1);
    tally.loadError.start(message, message.endsWith("cannot find symbol") ? 1 : 0);
  } else {
    tally.foundNothing ??= /Tests are skipped|No tests (?:to run|were executed|matching pattern "[^"]*")/.exec(
      line,
    )?.[0];
  }
};

export const surefire: TestRunner = {
  starts: /^mvnw?\b/,
  read,
  leavesReports: true,
};
