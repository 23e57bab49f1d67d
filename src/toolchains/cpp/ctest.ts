import type { TestRunner } from "../results/runner.ts";
import { noCounts } from "../results/tally.ts";

const RESULT =
  /^ *\d+\/\d+ Test +#\d+: (.+?) \.*(?:\*\*\*| +)(Passed|Skipped|Not Run \(Disabled\)|Not Run|Failed|Exception|Timeout)/;

export const ctest: TestRunner = {
  starts: /^ctest(?: |$)/,
  reportEnv: () => ({ CTEST_OUTPUT_ON_FAILURE: "1" }),
  // Its log is read and not its JUnit report, which calls a test skipped when its program is missing.
  read(tally) {
    let counts = noCounts();
    return (line) => {
      const [, name, word = ""] = RESULT.exec(line) ?? [];
      if (name !== undefined && word === "Not Run")
        tally.failedToLoad(`the program of the test ${name} was not built`, 0);
      else if (name !== undefined) {
        const outcome = word === "Passed" ? "passed" : /Skipped|Disabled/.test(word) ? "skipped" : "failed";
        counts[outcome] += 1;
        tally.test(name, outcome);
        if (outcome === "failed") tally.failure.start(`${name} failed:`, 1);
      } else if (line.startsWith("Test project /")) tally.unfinished += 1;
      else if (/^\d+% tests passed(?:, \d+ tests failed)? out of \d+$|^No tests were found!!!$/.test(line)) {
        tally.total(counts);

        counts = noCounts();
      }
    };
  },
};
