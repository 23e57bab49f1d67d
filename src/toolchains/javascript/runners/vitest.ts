import { EXCEPTION } from "../../results/excerpt.ts";
import { inFolder, printedNothing, type TestRunner } from "../../results/runner.ts";
import { MARKS, totalsIn, untimed } from "./outline.ts";

const read: TestRunner["read"] = (tally) => {
  let section: "suites" | "tests" | undefined;
  return (line) => {
    const [, mark = "", name = ""] = /^ +([✓×↓□]) (.*)$/.exec(line) ?? [];
    const outcome = MARKS[mark];
    if (outcome && !/\(\d+ tests?\b/.test(name)) {
      const full = untimed(name);
      tally.test(full.split(" > ").at(-1) ?? "", outcome, full, full.replaceAll(" > ", " "));
    } else if (/^ RUN +v\d/.test(line)) tally.unfinished += 1;
    else if (/^ +Tests {2}(?:no tests|\d.*\(\d+\))$/.test(line)) tally.total(totalsIn(line));
    else if (/^ +Errors {2}\d+ errors?$/.test(line)) tally.total({ failed: 1 });
    else if (line.startsWith("No test files found")) tally.foundNothing = line;
    else if (line.includes("⎯ Failed Suites ")) {
      section = "suites";
      tally.unloaded += Number(/\d+/.exec(line)?.[0] ?? 1);
    } else if (line.includes("⎯ Failed Tests ")) section = "tests";
    else if (section === "suites" && /^ FAIL .* \[ \S+ \]$/.test(line))
      tally.nameUnloaded(line.split(" ").at(-2) ?? "");
    else if (section === "tests" && line.startsWith(" FAIL "))
      tally.recap(line.split(" > ").at(-1) ?? "", line.slice(6).trim());
    else if (section && EXCEPTION.test(line)) (section === "suites" ? tally.loadError : tally.failure).start(line);
  };
};

export const vitest: TestRunner = {
  starts: /^vitest(?: |$)/,
  read,
  reportFlags: (folder, call) =>
    / --(?:reporter|outputFile)/.test(call)
      ? undefined
      : `--reporter=default --reporter=junit --outputFile.junit=${inFolder(folder, "vitest.xml")}`,
  isCutShort: printedNothing,
};
