import type { TestRunner } from "../results/runner.ts";
import type { Outcome } from "../results/tally.ts";

const WORDS: Record<string, Outcome> = { Passed: "passed", Failed: "failed", Skipped: "skipped" };

export const dotnetTest: TestRunner = {
  starts: /^dotnet test(?: |$)/,
  // MSBuild takes its properties from the environment too.
  reportEnv: (folder) => ({ VSTestLogger: "trx", VSTestResultsDirectory: folder }),
  read: (tally) => (line) => {
    const [, word = "", name = ""] = /^ {2}(Passed|Failed|Skipped) (\S.*?)(?: \[[^\]]*\])?$/.exec(line) ?? [];
    const outcome = WORDS[word];
    const count = (label: string): number => Number(new RegExp(`\\b${label}: +(\\d+)`, "i").exec(line)?.[1] ?? 0);
    if (outcome) tally.test(name.replace(/^[\w.+]*\./, ""), outcome, name);
    else if (/^(?:Passed|Failed|Skipped)! +- Failed: +\d|^Test summary: total: \d/.test(line)) {
      tally.total({ passed: count("Passed") + count("succeeded"), failed: count("Failed"), skipped: count("Skipped") });
    } else if (line === "  Error Message:") tally.failure.start("", 3);
    else if (/: error CS\d+: /.test(line)) tally.failedToLoad(line.replace(/^\S*\/| \[.*\]$/g, ""), 0);
    else if (/^No test (?:matches the given testcase filter|is available in )/.test(line)) tally.foundNothing = line;
  },
};
