// Every reader, on output that the real program wrote.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, test } from "vitest";
import { withReportFlags } from "../../../src/toolchains/results/asking.ts";
import { readDiagnostics } from "../../../src/toolchains/results/diagnostics.ts";
import { readOutput } from "../../../src/toolchains/results/read.ts";
import { scan } from "../../../src/toolchains/results/scan.ts";

const home = fileURLToPath(new URL("../../fixtures/output/", import.meta.url));
const index = JSON.parse(fs.readFileSync(`${home}index.json`, "utf8"));
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "gantry-runners-")));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

/** Each log of a case, with the reports that the same command wrote. */
const runsOf = (name) =>
  index
    .filter(({ file }) => new RegExp(`^tests/.*/${name}\\.(?!build\\.|json\\.log).*log$`).test(file))
    .map(({ file, command, exitCode: code }) => {
      const stem = file.slice(0, file.lastIndexOf(name) + name.length);
      const reports = index.filter(
        (each) => each.command === command && [".xml", ".json"].some((end) => each.file === stem + end),
      );
      return { file, command, code, log: home + file, reports: reports.map((each) => home + each.file) };
    });
const named = (list, outcome) => list.filter((each) => each.outcome === outcome).map(({ name }) => name.toLowerCase());

describe("test runners", () => {
  test.each(runsOf("pass"))("$file passes", async (run) => {
    const { kind, tests, list } = await readOutput(run);
    expect(kind).toBe("passed");
    // Without -v, go test counts packages.
    if (run.command !== "go test ./...") expect(tests).toEqual({ passed: 3, failed: 0, skipped: 0 });
    if (run.reports.length > 0) expect(named(list, "passed")).toHaveLength(3);
    expect((await scan(run)).runners.length).toBeLessThanOrEqual(1);
  });

  test.each(runsOf("mixed"))("$file has one failure, even with exit code 0", async (run) => {
    const { kind, list, why } = await readOutput({ ...run, code: 0 });
    expect(kind).toBe("failed");
    expect(named(list, "failed")).toContainEqual(expect.stringContaining("subtracts"));
    expect(named(list, "failed").join()).not.toMatch(/adds|multiplies/);
    expect(why).not.toMatch(/a test failed$/);
    expect((await scan(run)).runners).toHaveLength(1);
  });

  test.each(runsOf("mixed").filter(({ reports }) => reports.length > 0))("$file tells its tests apart", async (run) => {
    const { list } = await readOutput(run);
    expect(named(list, "passed")).toEqual([expect.stringContaining("adds")]);
    expect(named(list, "skipped")).toEqual([expect.stringContaining("multiplies")]);
  });

  test.each(runsOf("load-error"))("$file could not load", async (run) => {
    expect((await readOutput(run)).kind).toBe("load-error");
  });

  test.each(runsOf("missing-function"))("$file is red", async (run) => {
    expect((await readOutput(run)).kind).toMatch(/^(failed|load-error)$/);
  });

  test.each(runsOf("none"))("$file ran nothing", async (run) => {
    expect((await readOutput(run)).kind).toMatch(/^(no-tests|skipped)$/);
  });

  test.each(runsOf("bail"))("$file fails", async (run) => {
    expect((await readOutput(run)).kind).toBe("failed");
  });
});

describe("formats with no real sample, written from their documentation", () => {
  const write = (name, text) => (fs.writeFileSync(path.join(scratch, name), text), path.join(scratch, name));

  test("TRX", async () => {
    const results = `<UnitTestResult testName="Shop.CalcTests.Adds" outcome="Passed" />
      <UnitTestResult testName="Shop.CalcTests.Subtracts" outcome="Failed">
        <Output><ErrorInfo><Message>Expected: 1\nActual: 5</Message></ErrorInfo></Output></UnitTestResult>
      <UnitTestResult testName="Shop.CalcTests.Multiplies" outcome="NotExecuted" />`;
    const reports = [write("a.trx", `\ufeff<?xml version="1.0"?><TestRun><Results>${results}</Results></TestRun>`)];
    const run = { log: write("log", ""), reports, code: 1, command: "dotnet test", expect: "Adds" };
    const tests = { passed: 1, failed: 1, skipped: 1 };
    expect(await readOutput(run)).toMatchObject({
      kind: "failed",
      why: "Expected: 1 Actual: 5",
      tests,
      expectedPassed: true,
    });
  });

  test("dotnet test's summary", async () => {
    const log = write(
      "log",
      "  Failed Shop.A.B [3 ms]\nFailed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3\n",
    );
    const { tests, list } = await readOutput({ log, reports: [], code: 1, command: "dotnet test" });
    expect([tests, list]).toMatchObject([
      { passed: 2, failed: 1, skipped: 0 },
      [{ name: "Shop.A.B", outcome: "failed" }],
    ]);
  });

  test("the buffered subtests of node-tap 16", async () => {
    const inner = "    # Subtest: adds\n        ok 1 - equal\n        1..1\n    ok 1 - adds # time=1ms\n    1..1\n";
    const log = write("log", `TAP version 13\nok 1 - test/a.js # time=9ms {\n${inner}}\n\n1..1\n# time=20ms\n`);
    const { kind, tests } = await readOutput({ log, reports: [], code: 0, command: "tap", expect: "adds" });
    expect([kind, tests.passed]).toEqual(["passed", 1]);
  });
});

test.each([
  ["vendor/bin/phpunit --filter 'a|b'", " --log-junit /r/phpunit.xml"],
  ["cd api && CI=1 npx jest a.test.js", " --json --outputFile=/r/jest.json"],
  ["go test ./...", " -v"],
  ["cargo test -- adds", ""],
  ["go test ./... | tail", ""],
  ["jest || true", ""],
  ["jest # all", ""],
  ["sh -c 'true && jest a'", ""],
  ["phpunit --log-junit out.xml", ""],
  ["npm test", ""],
])("%s asks for a report with %j", (command, flags) => {
  expect(withReportFlags(command, "/r")).toBe(command + flags);
});

describe("linters and compilers", () => {
  test.each(index.filter(({ file }) => file.startsWith("diagnostics/")))("$file", ({ file }) => {
    const root = path.join(scratch, path.basename(file));
    const text = fs.readFileSync(home + file, "utf8").replace(/\/tmp\/sample\/[\w.-]+/g, root);
    const sources = [...new Set(text.match(/src\/[\w/]+\.\w+/g))].sort();
    for (const source of sources) fs.mkdirSync(path.dirname(path.join(root, source)), { recursive: true });
    for (const source of sources) fs.writeFileSync(path.join(root, source), "");
    fs.writeFileSync(`${root}.log`, text);

    const found = readDiagnostics(`${root}.log`, root, root);
    expect([...new Set(found.map((each) => each.file))].sort()).toEqual(sources);
    const namesNoLines = /black|gofmt|prettier|php\.log|biome\.check/.test(file);
    for (const { line, message } of found) {
      expect(message).toMatch(/[a-z]{3}/i);
      if (!namesNoLines) expect(line).toBeGreaterThan(0);
    }
  });
});
