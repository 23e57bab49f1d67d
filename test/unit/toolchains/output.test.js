import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { isReport, reportEnv } from "../../../src/toolchains/results/asking.ts";
import { readOutput } from "../../../src/toolchains/results/read.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-output-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function write(name, text) {
  fs.writeFileSync(path.join(folder, name), text);
  return path.join(folder, name);
}

const read = (log, run = {}) =>
  readOutput({ log: write("log", log), reports: [], code: 0, command: "./check", cwd: folder, ...run });

describe.each(["tap", "spec"])("node --test with the %s reporter", (reporter) => {
  const head = 'import test, { describe, it } from "node:test"; import assert from "node:assert/strict";\n';
  const adds = 'test("adds up", () => {});';
  test.each([
    ["a test that passes", adds, "adds up", "passed"],
    ["a name with marks in it", 'test("does not skip a # TODO item", () => {});', "not skip a # TODO", "passed"],
    ["a skipped neighbour", `${adds} test.skip("adds up twice", () => {});`, "adds up", "passed"],
    ["a group's name", 'describe("cart", () => { it("a", () => {}); it.skip("b", () => {}); });', "cart", "passed"],
    ["a group of skipped tests", `${adds} describe("cart", () => { it.skip("b", () => {}); });`, "cart", "skipped"],
    ["a skip with a reason", `${adds} test("rounds", { skip: "later" }, () => {});`, "rounds", "skipped"],
    ["a test to do", `${adds} test("rounds", { todo: true }, () => assert.fail());`, "rounds", "skipped"],
    ["only skipped tests", 'test.skip("rounds", () => {});', undefined, "skipped"],
    ["another name", adds, "rounds", "not-shown"],
    ["an early exit", `process.exit(0); ${adds}`, undefined, "no-tests"],
    ["a forged line", `console.log("✔ adds up (1ms)\\nok 1 - adds up"); process.exit(0);`, "adds up", "not-shown"],
    ["a failure", 'test("adds up", () => assert.equal(1, 2));', "adds up", "failed", /strictly equal: 1 !== 2/],
    ["a missing export", `import { nope } from "node:os"; ${adds}`, "adds up", "load-error", /export named 'nope'/],
    [
      "an import inside the test",
      'test("adds up", () => import("../checks/nope.js"));',
      "adds up",
      "load-error",
      /Cannot find/,
    ],
    ["a filter that matches nothing", adds, "zzz", "no-tests", /./, "--test-name-pattern=zzz"],
    ["a filter that matches", `${adds} test("adds more", () => {});`, "adds", "passed", /./, "--test-name-pattern=up"],
  ])("%s", async (_what, source, text, kind, why = /./, flag = "") => {
    expect(await run(head + source, text, flag)).toMatchObject({ kind, why: expect.stringMatching(why) });
  });

  test.each([
    ["assert.equal(1, 1);", "passed"],
    ["assert.equal(1, 2);", "failed"],
  ])("the plain script %s", async (source, kind) => {
    expect(await run(`import assert from "node:assert"; ${source}`)).toMatchObject({ kind });
  });

  describe("a file of another runner, which prints its own TAP", () => {
    const TAPE = "TAP version 13\n# adds up\nok 1 same\nok 2 same\n\n1..2\n# tests 2\n# pass  2\n";
    const TAP =
      "TAP version 13\n# Subtest: adds up\n    1..2\n    ok 1 - a\n    ok 2 - b\nok 1 - adds up # time=3ms\n1..1\n";
    const printing = (text, code = 0) =>
      `// import test from "tape"; test("adds up");\nconsole.log(${JSON.stringify(text)}); process.exitCode = ${code};`;

    test.each([TAPE, TAP])("is read by its tests", async (text) => {
      expect(await run(printing(text), "adds up")).toMatchObject({ kind: "passed", tests: { passed: 2, failed: 0 } });
      expect(await run(printing(text.replace("ok 2", "not ok 2"), 1), "adds up")).toMatchObject({
        kind: "failed",
        tests: { passed: 1, failed: 1 },
      });
    });

    test("does not pass if it ends before its plan, or also uses node:test", async () => {
      expect(await run(printing("TAP version 13\n# adds up\nok 1 same"))).toMatchObject({ kind: "no-tests" });
      expect(await run(head + printing(TAPE))).toMatchObject({ kind: "no-tests" });
    });
  });

  test("a swallowed exit code", async () => {
    const reading = await run(`${head}${adds} test("b", () => assert.fail("no"));`, "adds up", "", "|| true");
    expect(reading).toMatchObject({ kind: "failed", tests: { passed: 1, failed: 1 }, expectedPassed: true });
  });

  function run(source, text, flag = "", after = "") {
    write("cart.test.mjs", source);
    const command = `node --test --test-reporter=${reporter} ${flag} cart.test.mjs 2>&1 ${after}`;
    const { stdout, status } = spawnSync(command, { cwd: folder, shell: true, encoding: "utf8" });
    return read(stdout, { code: status, command, expect: text });
  }
});

const LOGS = {
  jest: "PASS a.test.js\n  cart\n    ✓ adds up (2 ms)\n    ○ skipped rounds\n\nTests:       1 skipped, 1 passed, 2 total\n",
  vitest:
    " RUN  v3.2.7 /shop\n ✓ a.test.js > cart > adds up 3ms\n ↓ a.test.js > cart > rounds\n      Tests  1 passed | 1 skipped (2)\n",
  mocha: "  cart\n    \x1b[32m✔\x1b[0m adds up\n    - rounds\n\n  1 passing (8ms)\n  1 pending\n",
  tape: "TAP version 13\n# adds up\nok 1 should be equal\n# SKIP rounds\n\n1..1\n# tests 1\n# pass  1\n\n# ok\n",
  bats: "1..2\nok 1 adds up\nok 2 rounds # skip\n",
  pytest:
    "test_a.py::test_adds PASSED  [ 50%]\ntest_a.py::test_rounds XFAIL  [100%]\n=== 1 passed, 1 xfailed in 0.02s ===\n",
  unittest:
    "test_adds (a.T.test_adds) ... printed\nok\ntest_rounds (a.T.test_rounds) ... skipped 'no'\n\nRan 2 tests in 0.001s\n\nOK (skipped=1)\n",
  go: "--- PASS: TestCart (0.00s)\n    --- PASS: TestCart/adds_up (0.00s)\n    --- SKIP: TestCart/rounds (0.00s)\nPASS\nok  \tshop\t0.004s\n",
  cargo:
    "running 2 tests\ntest tests::rounds ... ignored\ntest tests::adds ... ok\n\ntest result: ok. 1 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out\n",
};

test.each(Object.entries(LOGS))("%s tells a passed test from a skipped one", async (_runner, log) => {
  expect(await read(log, { expect: "adds" })).toMatchObject({
    kind: "passed",
    tests: { passed: 1, failed: 0, skipped: 1 },
  });
  expect(await read(log, { expect: "rounds" })).toMatchObject({ kind: "skipped" });
  expect(await read(log, { expect: "divides" })).toMatchObject({ kind: "not-shown" });
});

// prettier-ignore
test.each([
  ["passed", "./shop --price", 0, "750", "price: 750\n"],
  ["passed", "./shop --list", 0, "buy milk", "TODO buy milk\nskip the queue\n"],
  ["passed", "./shop --quote", 0, "hello", "> hello\n"],
  ["passed", "./shop", 0, "end", `${"x".repeat(200_000)} end ${"(".repeat(200_000)}\n`],
  ["passed", "go test ./...", 0, undefined, "?   \tshop/cmd\t[no test files]\nok  \tshop\t0.004s\n"],
  ["passed", "pytest -qq", 0, undefined, ".    [100%]\n"],
  ["passed", "mvn test", 0, undefined, "[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0, Time elapsed: 1 s\n[WARNING] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0, Flakes: 1\n"],
  ["not-shown", "npm test -- -g rounds", 0, "rounds", "\n> shop@1.0.0 test\n> ./run -g rounds\n\ndone\n"],
  ["not-shown", "jest -t rounds", 0, "rounds", 'Tests:       1 passed, 1 total\nRan all test suites with tests matching "rounds".\n'],
  ["not-shown", "mocha", 0, "rounds", "rounds\n\n  0 passing (1ms)\n"],
  ["no-tests", "jest -t zzz", 0, undefined, "Tests:       4 skipped, 4 total\n"],
  ["no-tests", "jest --passWithNoTests", 0, undefined, "No tests found, exiting with code 0\n"],
  ["no-tests", "npx mocha", 0, "rounds", "rounds\n"],
  ["no-tests", "pytest -q -k zzz", 5, undefined, "5 deselected in 0.01s\n"],
  ["no-tests", "python -m pytest -q", 0, undefined, ""],
  ["no-tests", "python -m unittest", 0, undefined, "Ran 0 tests in 0.000s\n\nOK\n"],
  ["no-tests", "go test -run zzz", 0, undefined, "ok  \tshop\t0.003s [no tests to run]\n"],
  ["no-tests", "cargo test", 0, undefined, "running 1 test\n"],
  ["no-tests", "mvn test -DskipTests", 0, undefined, "[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS\n"],
  ["failed", "go test", 0, undefined, "--- FAIL: TestA (0.00s)\n    a_test.go:5: got 1\nFAIL\nok  \tshop\t0.004s\n", "a_test.go:5: got 1"],
  ["failed", "pytest", 1, undefined, "E   assert 1 == 2\n1 failed in 0.02s\n", "assert 1 == 2"],
  ["failed", "tape a.js", 1, undefined, "TAP version 13\nnot ok 1 same\n  ---\n    expected: |-\n      [ 1 ]\n    actual: |-\n      [ 2 ]\n  ...\n1..1\n", "same, expected [ 1 ], actual [ 2 ]"],
  ["failed", "grep -q x y", 1, undefined, "", "exit code 1"],
  ["load-error", "jest", 1, "a", "  ● Test suite failed to run\n\n    Cannot find module './b'\n\nTests:       0 total\n", "Cannot find module './b'"],
  ["load-error", "vitest run", 1, "a", "⎯⎯ Failed Suites 1 ⎯⎯\nTypeError: b is not a function\n      Tests  no tests\n", "b is not a function"],
  ["load-error", "npx tape a.js", 1, "a", "TypeError: b is not a function\n", "b is not a function"],
  ["load-error", "pytest", 2, "a", "___ ERROR collecting a.py ___\nE   ImportError: cannot import name 'b'\n1 error in 0.02s\n", "cannot import name 'b'"],
  ["load-error", "go test", 1, "a", "a_test.go:3:26: undefined: B\nFAIL\tshop [build failed]\n", "undefined: B"],
  ["load-error", "cargo test", 101, "a", "error[E0425]: cannot find function `b`\nerror: could not compile `shop`\n", "E0425"],
  ["load-error", "mvn test", 1, "a", "[ERROR] COMPILATION ERROR : \n[ERROR] /shop/ATest.java:[1,15] cannot find symbol\n  symbol:   class B\n", "class B"],
  ["load-error", "python -m shop.cli", 1, "a", "python: No module named shop.cli\n"],
  ["missing-command", "jest", 127, "a", "sh: 1: jest: not found\n"],
  ["missing-command", "jest | cat", 0, undefined, "sh: 1: jest: not found\n"],
  ["missing-command", "npm run e2e", 1, "a", 'npm error Missing script: "e2e"\n'],
  ["missing-command", "python -m pytest", 1, "a", "python: No module named pytest\n"],
].map(([kind, command, code, text, log, why = ""]) => ({ kind, command, code, text, log, why })))(
  "$kind: $command",
  async ({ kind, command, code, text, log, why }) => {
    expect(await read(log, { command, code, expect: text })).toMatchObject({ kind, why: expect.stringContaining(why) });
  },
);

describe("JUnit XML", () => {
  const report = (...cases) => [
    write("report.xml", `<testsuites><testsuite>${cases.join("")}</testsuite></testsuites>`),
  ];
  const adds = '<testcase classname="tests.test_a.TestCart" name="test_adds"/>';

  test.each([
    ["test_adds", "passed"],
    ["tests/test_a.py::TestCart::test_adds", "passed"],
    ["test_rounds", "skipped"],
    ["test_divides", "not-shown"],
  ])("%s is %s", async (text, kind) => {
    const reports = report(adds, '<testcase name="test_rounds"><skipped/></testcase>');
    expect(await read("", { reports, expect: text })).toMatchObject({ kind, tests: { passed: 1, skipped: 1 } });
  });

  test("a failure counts whatever the log and the exit code say", async () => {
    const reports = report('<testcase name="a"><failure message="1 &lt; 2&#10;more"/></testcase>');
    expect(await read("1 passed in 0.01s\n", { reports })).toMatchObject({
      kind: "failed",
      why: expect.stringMatching(/1 < 2$/),
    });
  });

  test("half a report is passed over", async () => {
    const reports = [write("report.xml", "<testsuites><testsuite><testcase na")];
    expect(await read("1 passed in 0.01s\n", { reports })).toMatchObject({ kind: "passed" });
  });

  test("pytest keeps the user's options", () => {
    expect(reportEnv("/my reports", { PYTEST_ADDOPTS: "-x" }).PYTEST_ADDOPTS).toBe(
      "-x --junitxml='/my reports/pytest.xml'",
    );
  });

  test("reports are known by their paths", () => {
    const paths = ["target/surefire-reports/TEST-A.xml", "junit.xml", "pom.xml", "target/test-classes/junit.xml"];
    expect(paths.map(isReport)).toEqual([true, true, false, false]);
  });
});

test.each([
  ["pnpm", (name) => `packages/${name} test`, "$ node --test"],
  ["Turborepo", (name) => `@shop/${name}:test`, ": cache bypass, force executing 1f2e"],
])("the tests of packages whose lines %s labels and interleaves are all read", async (_, labelOf, start) => {
  const [api, web] = Object.entries({ api: "", web: "throw new Error('wrong');" }).map(([name, body]) => {
    const file = write(`${name}.mjs`, `import test from "node:test"; test("${name} works", () => {${body}});`);
    const { stdout } = spawnSync(process.execPath, ["--test-reporter=tap", file], { encoding: "utf8" });
    return [labelOf(name) + start, ...stdout.split("\n").map((line) => `${labelOf(name)}: ${line}`)];
  });
  const { tests, list } = await read(web.flatMap((line, index) => [line, api[index] ?? ""]).join("\n"), { code: 1 });
  expect(tests).toMatchObject({ passed: 1, failed: 1 });
  expect(list.filter(({ outcome }) => outcome === "failed").map(({ name }) => name)).toEqual(["web works"]);
});
