import { EXCEPTION } from "../results/excerpt.ts";
import type { TestRunner } from "../results/runner.ts";
import { countOf, type Outcome } from "../results/tally.ts";

const ENDINGS: [RegExp, Outcome][] = [
  [/(?:^| \.\.\. )ok$/, "passed"],
  [/(?:^| \.\.\. )(?:FAIL|ERROR)$/, "failed"],
  [/(?:^| \.\.\. )(?:skipped ['"].*|expected failure|unexpected success)$/, "skipped"],
];

const read: TestRunner["read"] = (tally) => {
  // A docstring, or what the test prints, puts the result on a later line than the name.
  let running: { name: string; id: string } | undefined;
  let ran: number | undefined;
  let section: "load" | "test" | undefined;

  return (line) => {
    const [, name, id = ""] = /^(\w+) \(([\w.]+)\)(?: \.\.\. |$)/.exec(line) ?? [];
    if (name !== undefined) running = { name, id };
    const outcome = running && ENDINGS.find(([ending]) => ending.test(line))?.[1];
    if (running && outcome) {
      if (!running.id.includes("_FailedTest")) tally.test(running.name, outcome, running.id, line);
      running = undefined;
      return;
    }
    const [, failed, failedId = "", subtest = ""] = /^(?:FAIL|ERROR): ([\w.]+) \(([\w.]+)\)(.*)/.exec(line) ?? [];
    if (failed !== undefined) {
      section = failedId.includes("_FailedTest") ? "load" : "test";
      if (section === "load") {
        tally.unloaded += 1;
        tally.nameUnloaded(`${failed.replaceAll(".", "/")}.py`);
      } else tally.recap(failed, (failedId.endsWith(`.${failed}`) ? failedId : `${failedId}.${failed}`) + subtest);
    } else if (/^Ran \d+ tests? in [\d.]+s$/.test(line)) ran = countOf(line, "test", "tests");
    else if (ran !== undefined && /^(?:OK|FAILED|NO TESTS RAN)\b/.test(line)) {
      const count = (label: string): number => Number(new RegExp(`(?:\\(|, )${label}=(\\d+)`).exec(line)?.[1] ?? 0);
      const broken = count("failures") + count("errors") + count("unexpected successes");
      const skipped = count("skipped") + count("expected failures");
      tally.total({ passed: Math.max(0, ran - broken - skipped), failed: broken, skipped });
      ran = undefined;
    } else if (section && EXCEPTION.test(line) && !line.includes("Failed to import test module")) {
      (section === "load" ? tally.loadError : tally.failure).start(line, 0);
    }
  };
};

export const unittest: TestRunner = {
  starts: /^(?:python[\d.]*|coverage run) (?:-\w+ )*?-m unittest(?: |$)/,
  read,
  reportFlags: (_folder, call) => (/ (?:-[vq]|--verbose|--quiet)\b/.test(call) ? undefined : "-v"),
  isCutShort: () => true,
};
