import path from "node:path";
import { EXCEPTION } from "../../results/excerpt.ts";
import { printedNothing, type TestRunner } from "../../results/runner.ts";
import { countOf } from "../../results/tally.ts";
import { MARKS, outline, untimed } from "./outline.ts";

const read: TestRunner["read"] = (tally) => {
  const groupsOf = outline();
  let summed = false;
  let unlisted = 0;
  let failing: string[] | undefined;
  return (line) => {
    const groups = groupsOf(line);
    const [, mark, name = ""] = /^ {2,}([✔✓√-]|\d+\)) (.*)$/.exec(line) ?? [];
    if (/^ {2}\d+ passing \(\d+\w+\)$/.test(line)) {
      summed = true;
      failing = undefined;
      tally.total({ passed: countOf(line, "passing") });
    } else if (summed && /^ {2}\d+ (?:pending|failing)$/.test(line)) {
      unlisted += countOf(line, "failing");
      tally.total({ skipped: countOf(line, "pending"), failed: countOf(line, "failing") });
    } else if (failing ?? (unlisted > 0 && mark?.endsWith(")"))) {
      // The summary gives a failed test's groups on a line each, and ends its title with a colon.
      failing = [...(failing ?? []), failing ? line.trim() : name];
      if (!line.endsWith(":") && failing.length < 20) return;
      tally.recap(failing.at(-1)?.slice(0, -1) ?? "", failing.join(" ").slice(0, -1));
      failing = undefined;
      unlisted -= 1;
    } else if (mark !== undefined) {
      tally.test(untimed(name), MARKS[mark] ?? "failed", [...groups, untimed(name)].join(" "));
    } else if (summed && EXCEPTION.test(line)) tally.failure.start(line);
    else if (line.startsWith("Error: No test files found")) tally.foundNothing = line;
    else if (line.startsWith(" Exception during run: ")) {
      tally.failedToLoad(line.replace("Exception during run: ", ""), undefined, /imported from (\S+)$/.exec(line)?.[1]);
    }
  };
};

export const mocha: TestRunner = {
  starts: /^_?mocha(?: |$)/,
  read,
  // This acts only in a project that uses mocha-junit-reporter.
  reportEnv: (folder) => ({ MOCHA_FILE: path.join(folder, "mocha.xml") }),
  isCutShort: printedNothing,
};
