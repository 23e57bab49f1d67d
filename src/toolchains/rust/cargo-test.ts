import type { TestRunner } from "../results/runner.ts";
import { countOf, type Outcome } from "../results/tally.ts";

const WORDS: Record<string, Outcome> = { ok: "passed", FAILED: "failed", ignored: "skipped" };
/** A doctest's name holds its line, which moves with every edit above it. */
const DOCTEST = /^(\S+\.rs) - .*?( \(line (\d+)\))/;

const read: TestRunner["read"] = (tally) => (line) => {
  const [, name, word = ""] = /^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b/.exec(line) ?? [];
  if (name !== undefined) {
    const [, file, place = "", number] = DOCTEST.exec(name) ?? [];
    const result = tally.test(name.split("::").at(-1) ?? "", WORDS[word] ?? "failed", name.replace(place, ""), name);
    if (file !== undefined) Object.assign(result, { file, line: Number(number) });
  } else if (/^---- .+ stdout ----$/.test(line)) {
    const recapped = line.slice(5, -12);
    if (!DOCTEST.test(recapped)) tally.recap(recapped.split("::").at(-1) ?? "", recapped);
  } else if (/^running \d+ tests?$/.test(line)) tally.unfinished += 1;
  else if (/^test result: \w+\. \d+ passed;/.test(line)) {
    tally.total({
      passed: countOf(line, "passed"),
      failed: countOf(line, "failed"),
      skipped: countOf(line, "ignored"),
    });
  } else if (/^thread '.* panicked at /.test(line)) tally.failure.start("", 3);
  else if (/^error: could not compile|^error: failed to (?:parse|load) manifest/.test(line))
    tally.failedToLoad(line, 0);
  else if (line.startsWith("error: no test target named")) tally.foundNothing = line;
  else if (/^error(?:\[E\d+\])?: (?!(?:doc)?test failed|test run failed)/.test(line)) tally.loadError.start(line, 0);
};

export const cargoTest: TestRunner = { starts: /^cargo (?:\+\S+ )?test\b/, read };

const NEXTEST_RESULT = /^ +(?:TRY \d+ )?(PASS|FAIL|SIG[A-Z]+|TIMEOUT) \[ *[\d.]+s\] (?:\(.*?\) )?(\S+) (\S+)$/;

export const nextest: TestRunner = {
  starts: /^cargo (?:\+\S+ )?nextest run\b/,
  read(tally) {
    let isSummed = false;
    return (line) => {
      const [, word, binary = "", name = ""] = NEXTEST_RESULT.exec(line) ?? [];
      const title = name.split("::").at(-1) ?? "";
      if (word === "PASS") tally.test(title, "passed", `${binary} ${name}`);
      // A test that is tried again fails more than once before the summary.
      else if (word !== undefined && isSummed) tally.recap(title, `${binary} ${name}`);
      else if (/^ +Starting \d+ tests? across /.test(line)) {
        isSummed = false;
        tally.unfinished += 1;
      } else if (/^ +Summary \[.*\] [\d/]+ tests? run: /.test(line)) {
        isSummed = true;
        const failed = countOf(line, "failed", "timed");
        tally.total({ passed: countOf(line, "passed"), failed, skipped: countOf(line, "skipped") });
      } else if (/^ *thread '.* panicked at /.test(line)) tally.failure.start("", 3);
    };
  },
};
