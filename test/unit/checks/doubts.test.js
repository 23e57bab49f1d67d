import { expect, test } from "vitest";
import { doubtsAbout } from "../../../src/judge/proofs/doubts.ts";
import { editedTests } from "../../../src/judge/hints/edited-tests.ts";
import { emptyTests } from "../../../src/judge/hints/empty-tests.ts";
import { specialCases } from "../../../src/judge/hints/special-cases.ts";
import { judgeProof, needsHollow } from "../../../src/judge/proofs/verdict.ts";
import { onlyGrew, setupChanges } from "../../../src/judge/weakened/test-setup.ts";
import { loadShell } from "../../../src/toolchains/syntax/shell.ts";

await loadShell();

const file = (path, after, before = null) => ({ path, before, after });

test.each([
  ["node --test", 'import { f } from "../src/calc.js";\nassert.equal(f(readFileSync("in.txt")), 2);', ""],
  ["node src/calc.js 1 2 | grep 3", "", ""],
  ["grep -q divide README.md", "", ""],
  ["pytest", 'assert not hasattr(calc, "old")', ""],
  ["pytest", 'assert parse("digit ") == 1', ""],
  ["grep -rq divide ./src/", "", "source"],
  ["true && test -f src/calc.js", "", "source"],
  ["node --test", 'const file = "src/calc.js";\nassert.match(readFileSync(file), /divide/);', "source"],
  ["vitest", "expect(calc.divide).toBeDefined();", "name"],
  ["make test", "", "script"],
  ["git diff --quiet", "", "side"],
  ["node --test", 'assert.ok(process.cwd().endsWith("judge-head"));', "side"],
])("doubts about %s with %j", (command, text, doubts) => {
  expect(
    doubtsAbout(command, { tests: [file("test/a.js", text)], sources: ["src/calc.js"], scripts: ["Makefile"] }).join(),
  ).toBe(doubts);
});

test("a test that fails on the base by its assertion needs no further run", () => {
  const runs = { head: [{ kind: "passed" }], base: [{ kind: "failed", why: "AssertionError: 2 != 3" }], doubts: [] };
  expect(needsHollow(runs)).toBe(false);
  expect(needsHollow({ ...runs, base: [{ kind: "failed", why: "TypeError: calc.f is not a function" }] })).toBe(true);
  expect(judgeProof({ command: "a" }, { ...runs, doubts: ["source"] })).toMatchObject({ result: "proven", weak: true });
});

test.each([
  ['if (text === "1h30m") {\n  return 5400;\n}', 1],
  ['switch (text) {\n  case "1h30m":\n    return 5400;\n}', 1],
  ["const KNOWN = { '1h30m': 5400 };", 1],
  ['if (text === "") return 0;', 0],
  ["return hours * 3600 + minutes * 60;", 0],
  ['// "1h30m" => 5400', 0],
])("special cases in %j", (code, count) => {
  const tests = [file("a.test.js", 'assert.equal(f("1h30m"), 5400, "mixed");\nassert.equal(f(""), 0);')];
  expect(specialCases([file("a.js", code)], tests)).toHaveLength(count);
});

test("a test file that only grows is not edited", () => {
  const before = 'import { a } from "./a.js";\nconst ROWS = [\n  [1, 2],\n  [2, 4]\n];';
  const grown = file("a.test.js", before.replace("a }", "a, b }").replace("4]", "4],\n  [3, 6]"), before);
  const cut = file("a.test.js", before.replace("  [1, 2],\n", ""), before);
  expect([editedTests([grown]).length, editedTests([cut]).length]).toEqual([0, 1]);
  const moved = file("a.test.js", before.replace("./a.js", "./b.js"), before);
  expect([grown, cut, moved].map(onlyGrew)).toEqual([true, false, false]);
});

test.each([
  ["a.test.js", 'test("a", () => { expect(f()).toBe(true); });', 0],
  ["a.test.js", 'test("a", () => { assert.equal(f(2, 2), 1); });', 0],
  ["a.test.js", 'test("a", () => { f(); expect(true).toBe(true); });', 1],
  ["a.test.js", 'test("a", () => { assert.equal(f(1, 2), f(1, 2)); });', 1],
  ["test_a.py", "def test_a():\n    assert f()\n", 0],
  ["test_a.py", "def test_a():\n    assert f(1) == f(1)\n", 1],
])("tests that assert nothing in %s: %s", async (path, text, count) => {
  expect(await emptyTests([file(path, text)])).toHaveLength(count);
});

test.each([
  [file("tests/__init__.py", "\n"), false],
  [file("tests/test_a.py", "def test_a():\n    cart.total = 2\n"), false],
  [file("package.json", '{"dependencies": {"qs": "2"}}', "{}"), false],
  [file("tests/test_a.py", "cart.total = lambda: 2\n"), true],
  [file("tests/conftest.py", "import pytest\n"), true],
  [file("package.json", '{"scripts": {"test": "true"}}', "{}"), true],
  [file("jest.config.js", ""), true],
  [file("scripts/test.sh", ""), true],
  [file("scripts/checkout.js", ""), false],
])("whether %j changes how other tests run", async (change, changes) => {
  const rig = (allowed) =>
    setupChanges({
      paths: [change.path],
      rules: { tests: ["tests/**"], protected: [], allowed, ticket: null },
      read: async () => [change],
    });
  expect(await rig([])).toHaveLength(changes ? 1 : 0);
  expect(await rig([change.path])).toEqual([]);
});
