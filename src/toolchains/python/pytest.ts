import { EXCEPTION } from "../results/excerpt.ts";
import { inFolder, type TestRunner } from "../results/runner.ts";
import { countOf, type Outcome, type TestResult } from "../results/tally.ts";

const WORDS: Record<string, Outcome> = {
  PASSED: "passed",
  FAILED: "failed",
  ERROR: "failed",
  SKIPPED: "skipped",
  XFAIL: "skipped",
  XPASS: "skipped",
};

const WORD = Object.keys(WORDS).join("|");

const VERBOSE = new RegExp(`^(\\S+\\.py::.*?) (${WORD})\\b`);

// The short summary, and the workers of pytest-xdist, put the word first.
const WORD_FIRST = new RegExp(`^(?:\\[gw\\d+\\] \\[ *\\d+%\\] )?(${WORD}) (\\S+\\.py::\\S+)`);

const SUBTEST = /^SUBFAILED(.*?) (\S+\.py::\S+)/;
const TOTALS = /^(?:=+ )?(?:no tests ran|\d+ [a-z]+(?: passed)?(?:, \d+ [a-z]+(?: passed)?)*) in \d+\.\d\ds\b/;

const COUNTED = /\b(?:ran|passed|failed|skipped|deselected|xfailed|xpassed|errors?|warnings?) in /;

const read: TestRunner["read"] = (tally) => {
  let collecting = false;
  const test = (id: string, word: string): TestResult =>
    tally.test(id.split("::").at(-1) ?? "", WORDS[word] ?? "failed", id);

  return (line) => {
    const [, id, word = ""] = VERBOSE.exec(line) ?? [];
    const [, firstWord = "", laterId] = WORD_FIRST.exec(line) ?? [];
    if (id !== undefined) test(id, word);
    else if (laterId !== undefined && WORDS[firstWord] === "failed")
      tally.recap(laterId.split("::").at(-1) ?? "", laterId);
    else if (laterId !== undefined) test(laterId, firstWord);
    else if (SUBTEST.test(line)) {
      const [, parameters, owner = ""] = SUBTEST.exec(line) ?? [];
      tally.recap(owner.split("::").at(-1) ?? "", `${owner} ${parameters ?? ""}`);
    } else if (TOTALS.test(line) && COUNTED.test(line)) {
      tally.total({
        passed: countOf(line, "passed"),
        failed: countOf(line, "failed") + (tally.cannotLoad ? 0 : countOf(line, "error", "errors")),
        skipped: countOf(line, "skipped", "xfailed", "xpassed"),
      });
    } else if (/^_+ ERROR collecting |^ImportError while loading conftest/.test(line)) {
      collecting = true;
      tally.unloaded += 1;
      const file = /collecting (\S+\.py) /.exec(line)?.[1];
      if (file !== undefined) tally.nameUnloaded(file);
    } else if (/^=+ FAILURES =/.test(line)) collecting = false;
    else if (line.startsWith("E  ")) {
      const text = line.slice(1).trim();
      if (!collecting) tally.failure.start(text, 0);
      else if (EXCEPTION.test(text)) tally.loadError.start(text, 0);
    } else if (/^ERROR: (?:file or directory )?not found: /.test(line)) tally.foundNothing = line;
  };
};

export const pytest: TestRunner = {
  starts: /^(?:(?:python[\d.]*|coverage run) (?:-\w+ )*?-m )?py\.?test(?: |$)/,
  read,
  reportEnv: (folder, env) => ({
    PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} --junitxml=${inFolder(folder, "pytest.xml")}`.trim(),
  }),
  // With -qq, it ends with its progress line.
  isCutShort: ({ last }) => !last.endsWith("[100%]"),
};
