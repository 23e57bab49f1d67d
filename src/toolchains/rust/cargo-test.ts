import type { TestRunner } from "../results/runner.ts";
import { countOf, type Outcome } from "../results/tally.ts";

const WORDS: Record<string, Outcome> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

const read: TestRunner["read"] =
  (tally, { command }) =>
  (line) => {
    const [, name, word = ""] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
    if (name !== undefined) tally.test(name.split("::").at(-1) ?? "", WORDS[word] ?? "failed", name);
    else if (/^---- .+ stdout ----$/.test(line))
      tally.recap(line.slice(5, -12).split("::").at(-1) ?? "", line.slice(5, -12));
    else if (/^running \d+ tests?$/.test(line)) tally.unfinished += 1;
    else if (/^test result: \w+\. \d+ passed;/.test(line)) {
      tally.total({
        passed: countOf(line, "passed"),
        failed: countOf(line, "failed"),
        skipped: countOf(line, "ignored"),
      });
    } else if (/^thread '.* panicked at /.test(line)) tally.failure.start("", 3);
    else if (/^error: could not compile|^error: failed to (?:parse|load) manifest/.test(line)) {
      tally.failedToLoad(line, 0);
    } else if (/^error: (?:doc)?test failed, to rerun/.test(line))
      tally.stoppedEarly = !command.includes("--no-fail-fast");
    else if (line.startsWith("error: no test target named")) tally.foundNothing = line;
    else if (/^error(?:\[E\d+\])?: /.test(line)) tally.loadError.start(line, 0);
  };

export const cargoTest: TestRunner = {
  starts: /^cargo (?:\+\S+ )?test\b/,
  read,
  // Otherwise it leaves out every later target after one that fails.
  reportFlags: (_folder, call) => (call.includes("--no-fail-fast") ? undefined : "--no-fail-fast"),
};
