import fs from "node:fs";
import { XMLParser } from "fast-xml-parser";
import { parseJson } from "../../system/fenced.ts";
import { sizeOf } from "../../system/files.ts";
import { decode } from "../../system/text.ts";
import { RUNNERS } from "../all.ts";
import { noCounts, type Tally } from "./tally.ts";

// Reads the report files of test runners: JUnit XML, TRX, and a runner's own JSON.

const MAX_REPORT = 32 * 1024 * 1024;

interface Failure {
  $message?: string;
  "#text"?: string;
}

interface TrxResult {
  $testName?: string;
  $outcome?: string;
  Output?: { ErrorInfo?: { Message?: Failure[] }[] }[];
}

interface Element {
  $name?: string;
  $classname?: string;
  $time?: string;
  testsuites?: Element[];
  testsuite?: Element[];
  testcase?: Element[];
  failure?: Failure[];
  error?: Failure[];
  skipped?: Failure[];
  TestRun?: { Results?: { UnitTestResult?: TrxResult[] }[] }[];
}

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "$",
  alwaysCreateTextNode: true,
  parseTagValue: false,
  stopNodes: ["*.system-out", "*.system-err", "*.properties"],
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** Each test case, with the names of the suites around it. */
function cases(element: Element, suites: string[] = []): [Element, string[]][] {
  return [
    ...(element.testcase ?? []).map((each): [Element, string[]] => [each, suites]),
    ...(element.testsuites ?? []).flatMap((each) => cases(each, suites)),
    ...(element.testsuite ?? []).flatMap((each) => cases(each, [...suites, each.$name ?? ""])),
  ];
}

const firstLines = (text = ""): string[] => text.trim().split(/\n|&#10;/);

const messageOf = ({ $message, "#text": text }: Failure): string =>
  firstLines($message ?? text)
    .slice(0, 3)
    .join(" ");

function readJunit(root: Element, tally: Tally): void {
  const counts = noCounts();
  const all = cases(root);
  for (const [index, [element, suites]] of all.entries()) {
    const { $name: name = "", $classname: owner = "", $time: time, failure, error, skipped } = element;
    // pytest-rerunfailures 16 lists each attempt that it repeats as a case that passed.
    const next = all[index + 1]?.[0];
    if (suites[0] === "pytest" && !failure && !error && next?.$name === name && next.$classname === owner) continue;
    const problem = failure?.[0] ?? error?.[0];
    if (problem?.$message === "collection failure") {
      tally.failedToLoad(problem["#text"]?.split("\n").at(-1)?.replace(/^E +/, "") ?? "", 0);
      continue;
    }
    // PHPUnit has no message, and begins the text with the test's name.
    const message = firstLines(problem?.$message ?? problem?.["#text"]).find((line) => !line.endsWith(`::${name}`));
    // A file that cannot be loaded is listed in place of its tests.
    if (
      problem &&
      (name === owner || name === "(unhandled error)") &&
      /\.\w+$|^$/.test(owner) &&
      suites.at(-1)?.endsWith(owner)
    ) {
      tally.failedToLoad(message ?? "", 0);
      continue;
    }
    const outcome = skipped ? "skipped" : problem ? "failed" : "passed";
    counts[outcome] += 1;
    if (outcome === "failed") tally.failure.start(message ?? "", 0);
    const title = name.split(/ [>›] /).at(-1) ?? name;
    const spellings = [".", "#", "::", " "].map((mark) => owner + mark + name);
    const result = tally.test(title, outcome, ...spellings, name.replace(/ [>›] /g, " "), pytestId(owner, name));
    if (time !== undefined) result.ms = Number(time) * 1000;
    if (outcome === "failed") result.failure = [...(failure ?? []), ...(error ?? [])].map(messageOf).join("; ");
  }
  tally.total(counts);
}

function readTrx(results: TrxResult[], tally: Tally): void {
  const counts = noCounts();
  for (const { $testName: name = "", $outcome: word = "", Output } of results) {
    const outcome =
      word === "Passed" ? "passed" : /^(?:NotExecuted|Inconclusive|Pending)$/.test(word) ? "skipped" : "failed";
    counts[outcome] += 1;
    const message = Output?.[0]?.ErrorInfo?.[0]?.Message?.[0]?.["#text"];
    if (outcome === "failed") tally.failure.start(firstLines(message).slice(0, 3).join(" "), 0);
    tally.test(name.replace(/^[\w.+]*\./, ""), outcome, name);
  }
  tally.total(counts);
}

function parsedXml(text: string): Element {
  try {
    return parser.parse(text) as Element;
  } catch {
    // A runner that was killed leaves half a report. The log and the exit code still speak.
    return {};
  }
}

/** Adds one report to `tally`. A file that is none adds nothing. */
export function readReport(file: string, tally: Tally): void {
  // The command under test made this file, so it may be a pipe that never ends.
  if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() || sizeOf(file) > MAX_REPORT) return;
  const text = decode(fs.readFileSync(file));
  if (file.endsWith(".json")) {
    const report = parseJson(text);
    for (const { readJson } of RUNNERS) readJson?.(report, tally);
    return;
  }
  const root = parsedXml(text);
  if (root.TestRun) readTrx(root.TestRun[0]?.Results?.[0]?.UnitTestResult ?? [], tally);
  else if (root.testsuites ?? root.testsuite) readJunit(root, tally);
}

/** pytest writes `tests/test_a.py::TestB::test_c` as the class `tests.test_a.TestB` and the name `test_c`. */
function pytestId(owner: string, name: string): string {
  const parts = owner.split(".");
  const firstClass = parts.findIndex((part) => /^[A-Z]/.test(part));
  const classes = firstClass === -1 ? [] : parts.splice(firstClass);
  return [`${parts.join("/")}.py`, ...classes, name].join("::");
}
