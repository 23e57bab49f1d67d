import path from "node:path";
import { EXCEPTION } from "../../results/excerpt.ts";
import type { TestRunner } from "../../results/runner.ts";

const LISTED = /^ {2}([✓-]|ok) +\d+ (.* › .*?)(?: \([\d.]+m?s\))?$/;
const TOTAL = /^ {2}(\d+) (passed|flaky|failed|interrupted|skipped|did not run)(?: \(.*\))?$/;

/** A test's line moves with every edit above it. */
const withoutPlace = (name: string): string => name.replace(/:\d+:\d+ › /, " › ").replace(/ ─+$/, "");

export const playwright: TestRunner = {
  starts: /^playwright test(?: |$)/,
  // It adds this reporter to those that the project has configured.
  reportEnv: (folder) => ({
    PW_TEST_REPORTER: "junit",
    PLAYWRIGHT_JUNIT_OUTPUT_FILE: path.join(folder, "playwright.xml"),
  }),
  read(tally) {
    let started = false;
    let section = "";
    return (line) => {
      if (/^Running \d+ tests? using \d+ workers?/.test(line)) {
        started = true;
        tally.unfinished += 1;
      } else if (/^Error: No tests found\.?$/.test(line)) tally.foundNothing = line;
      if (!started) return;
      const [, mark, listed = ""] = LISTED.exec(line) ?? [];
      const [, count, word] = TOTAL.exec(line) ?? [];
      if (mark !== undefined) {
        tally.test(listed.split(" › ").at(-1) ?? "", mark === "-" ? "skipped" : "passed", withoutPlace(listed));
      } else if (word !== undefined) {
        section = word;
        const outcome = /passed|flaky/.test(word) ? "passed" : /failed|interrupted/.test(word) ? "failed" : "skipped";
        tally.total({ [outcome]: Number(count) });
      } else if (section === "failed" && /^ {4}\S.* › /.test(line)) {
        const name = withoutPlace(line.trim());
        tally.recap(name.split(" › ").at(-1) ?? "", name);
      } else if (EXCEPTION.test(line)) tally.failure.start(line, line.includes("expect(") ? 2 : 0);
    };
  },
};
