// Gives each failed test its own message and file. Runners print those under a line that names the test.
import fs from "node:fs";
import path from "node:path";
import { asPattern } from "../../system/text.ts";
import { languageOf } from "../all.ts";
import { mismatchIn } from "./mismatch.ts";
import type { TestRun } from "./runner.ts";
import { linesOf } from "./scan.ts";
import { Tally, type TestResult } from "./tally.ts";

const MOST_TESTS = 1000;
const LONGEST_SECTION = 120;
const PATH = /[\w@./~+-]+\.[a-z]{1,5}\b/g;

/** By title: the lines from each that names the test up to one that names another, with their numbers. */
function sectionsOf(log: string, titles: string[]): Map<string, Map<number, string>> {
  const sections = new Map(titles.map((title) => [title, new Map<number, string>()]));
  const choices = titles.toSorted((one, other) => other.length - one.length).map(asPattern);
  const naming = new RegExp(`(?<![a-zA-Z\\d])(?:${choices.join("|")})(?!\\w)`, "g");
  let section: Map<number, string> | undefined;
  let number = 0;
  let namedAt = 0;
  for (const whole of linesOf(log)) {
    number += 1;
    const line = whole.slice(0, 1000);
    const title = line.match(naming)?.at(-1);
    if (title !== undefined) {
      section = sections.get(title);
      namedAt = number;
    }
    if (section && section.size < 10 * LONGEST_SECTION && number - namedAt < LONGEST_SECTION) section.set(number, line);
  }
  return sections;
}

/** The first test file that `text` names, as an absolute path. */
function testFileIn(text: string, cwd: string): string | undefined {
  return text
    .replaceAll("file://", "")
    .match(PATH)
    ?.filter((name) => !name.includes("node_modules/") && languageOf(name)?.tests.isCollected(name))
    .map((name) => path.resolve(cwd, name))
    .find((file) => fs.existsSync(file));
}

/** `tallies` are those of the log. What a report has said of a test stays. */
export function attributeFailures(tests: readonly TestResult[], tallies: readonly Tally[], run: TestRun): void {
  const failed = tests.filter(({ outcome, title }) => outcome === "failed" && title !== "").slice(0, MOST_TESTS);
  if (failed.length === 0) return;
  const sections = sectionsOf(run.log, [...new Set(failed.map(({ title }) => title))]);
  const messages = tallies.flatMap(({ failure }) => failure.all);
  for (const test of failed) {
    const section = sections.get(test.title) ?? new Map<number, string>();
    const text = [...section.values()].join("\n");
    test.values = mismatchIn(test.failure ?? text);
    const said = messages.flatMap(({ at, excerpt }) => (section.has(at) ? excerpt.text : []));
    test.failure ??= [...new Set(said)].join("; ");
    const isSharedTitle = failed.some((other) => other !== test && other.title === test.title);
    if (run.cwd !== undefined) test.file ??= testFileIn(isSharedTitle ? test.name : `${test.name}\n${text}`, run.cwd);
  }
}
