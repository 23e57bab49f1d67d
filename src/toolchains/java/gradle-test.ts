import type { TestRunner } from "../results/runner.ts";
import { countOf } from "../results/tally.ts";

/** Gradle prints totals only after a failure. Its JUnit reports have them always. */
export const gradleTest: TestRunner = {
  starts: /^gradlew?\b/,
  leavesReports: true,
  read: (tally) => (line) => {
    const [, owner, name = ""] = /^(\S.*?) > (.+) FAILED$/.exec(line) ?? [];
    if (owner !== undefined) tally.recap(name.replace(/\(\)$/, ""), `${owner}.${name}`);
    else if (/^\d+ tests? completed, \d+ failed/.test(line)) {
      const failed = countOf(line, "failed");
      const skipped = countOf(line, "skipped");
      tally.total({ passed: countOf(line, "test", "tests") - failed - skipped, failed, skipped });
    } else if (/\.java:\d+: error: |^e: /.test(line)) tally.loadError.start(line.replace(/^.*\/(?=\w+\.\w+:)/, ""), 0);
    else if (/^Execution failed for task '.*:compile\w+'/.test(line)) tally.unloaded += 1;
    else if (line.startsWith("> No tests found for given includes")) tally.foundNothing = line.slice(2);
  },
};
