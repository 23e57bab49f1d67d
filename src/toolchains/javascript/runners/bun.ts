import { EXCEPTION } from "../../results/excerpt.ts";
import type { TestRunner } from "../../results/runner.ts";
import { type Counts, noCounts } from "../../results/tally.ts";

const WORDS: Record<string, keyof Counts> = { pass: "passed", fail: "failed", skip: "skipped", todo: "skipped" };

export const bun: TestRunner = {
  starts: /^bun test(?: |$)/,
  read(tally) {
    let counts: Counts | undefined;
    let messagesRead = 0;
    let file = "";
    let unhandled = false;
    return (line) => {
      if (line.startsWith("bun test v")) {
        counts = noCounts();
        tally.unfinished += 1;
      }
      if (!counts) return;
      const [, word = "", name = ""] = /^\((\w+)\) (.*?)(?: \[[\d.]+m?s\])?$/.exec(line) ?? [];
      const outcome = WORDS[word];
      const [, count, counted = ""] = /^ +(\d+) (pass|skip|todo)$/.exec(line) ?? [];
      if (outcome) {
        // Its summary lists the failed and skipped tests once more.
        if (file === "") return;
        counts[outcome] += 1;
        const result = tally.test(
          name.split(" > ").at(-1) ?? "",
          outcome,
          `${file} > ${name}`,
          name.replaceAll(" > ", " "),
        );
        // It prints a test's error above its name.
        const said = tally.failure.all.slice(messagesRead).map(({ excerpt }) => excerpt.text);
        if (outcome === "failed") result.failure = said.join("; ");
        messagesRead = tally.failure.all.length;
      } else if (/^\d+ tests? (?:failed|skipped|todo):$/.test(line)) file = "";
      else if (/^\S+\.\w+:$/.test(line)) file = line.slice(0, -1);
      else if (count !== undefined && counted === "pass") counts.passed = Number(count);
      else if (line === "# Unhandled error between tests") unhandled = true;
      else if (/^error: regex .* matched 0 tests|^No tests found/.test(line)) {
        tally.foundNothing = line;
        tally.total({});
      } else if (line.startsWith("error: ") || EXCEPTION.test(line)) {
        if (unhandled) tally.failedToLoad(line, 0, file);
        else tally.failure.start(line, line.includes("expect(") ? 2 : 0);
        unhandled = false;
      } else if (/^Ran \d+ tests? across /.test(line)) tally.total(counts);
      else if (line.startsWith("Bailed out after") && tally.unfinished > 0) tally.total(counts);
    };
  },
};
