import type { TestRunner } from "../results/runner.ts";
import { countOf, type Outcome } from "../results/tally.ts";

const MARKS: Record<string, Outcome> = { ".": "passed", F: "failed", E: "failed", S: "skipped" };

/** A spec's methods are numbered by their place, as in test_0002_adds. */
const unnumbered = (name: string): string => name.replace(/^test_\d{4}_/, "");

export const minitest: TestRunner = {
  starts: /^ruby (?:-I ?\S+ )*\S*(?:_test|\btest_\w+)\.rb(?: |$)|^(?:rake|rails) test$/,
  // Only when verbose does it name the tests that pass. Rake passes this on.
  reportEnv: (_folder, env) => ({ TESTOPTS: `${env.TESTOPTS ?? ""} -v`.trim() }),
  reportFlags: (_folder, call) => (call.includes("rake ") ? undefined : "-v"),
  read(tally) {
    let failing = false;
    return (line) => {
      const [, owner = "", method, mark = ""] = /^(.+?)#(test_.*) = [\d.]+ s = ([.FES])$/.exec(line) ?? [];
      const [, failedOwner = "", failed] = (failing ? /^(.+?)#(test_.*?)(?: \[.*\])?:$/.exec(line) : null) ?? [];
      failing = /^ *(?:\d+\) )?(?:Failure|Error):$/.test(line);
      if (method !== undefined) {
        tally.test(
          unnumbered(method),
          MARKS[mark] ?? "failed",
          `${owner}#${unnumbered(method)}`,
          method.replaceAll("_", " "),
        );
      } else if (failed !== undefined) {
        tally.recap(unnumbered(failed), `${failedOwner}#${unnumbered(failed)}`);
        tally.failure.start("", line.includes("[") ? 2 : 1);
      } else if (/^Run options: .*--seed \d+/.test(line)) tally.unfinished += 1;
      else if (/^\d+ (?:runs|tests), \d+ assertions, \d+ failures, \d+ errors/.test(line)) {
        const broken = countOf(line, "failures", "errors");
        const skipped = countOf(line, "skips", "pendings", "omissions");
        tally.total({ passed: countOf(line, "runs", "tests") - broken - skipped, failed: broken, skipped });
      }
    };
  },
};
