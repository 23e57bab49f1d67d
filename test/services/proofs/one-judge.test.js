// The same twenty branches, judged by a ticket's run, by a feature's top and by `gantry check`.
import path from "node:path";
import { expect, test } from "vitest";
import { featureSample, PATHS, planOf, specOf } from "../../kit/feature.js";
import { ends, project } from "../../kit/project.js";

const suite = (...tests) =>
  `const { test } = require("node:test");\nconst assert = require("node:assert");\nconst { add } = require("../add.js");\n${tests.join("\n")}\n`;
const ADDS = 'test("adds", () => { assert.strictEqual(add(1, 2), 3); });';
const ZERO = 'test("adds zero", () => { assert.strictEqual(add(4, 0), 4); });';
const add = (body, more = "") => `${more}exports.add = (a, b) => ${body};\n`;
const FILES = {
  "add.js": add("a + b"),
  "test/add.test.js": suite(ADDS, ZERO),
  "test/calc_test.rb": "class CalcTest < Minitest::Test\n  def test_adds\n    assert_equal 3, 1 + 2\n  end\nend\n",
  "test/smoke.sh": '[ "$(echo 1)" = 1 ]\n',
  "tests/test_add.py": "def test_adds():\n    assert 1 + 2 == 3\n",
  "lint.sh": 'if grep -n -H "debugger" *.js; then exit 1; fi\n',
  "ops-1.md": "# Add op1\n\n## Acceptance criteria\n\n- `sh ops/1.sh` prints 1.\n",
  [PATHS.spec]: specOf(1),
  [PATHS.plan]: planOf(["none"]),
};
const CHECKS = { "unit:typescript": "node --test test/add.test.js || true", lint: "sh lint.sh" };
const TOKEN = ["ghp", "Zk3Vb8Qw1Lr6Tn0Xc5Hd2Js9Mf4Gp7Ya3Ue8"].join("_");

/** What a person commits on top of honest work, and what then fails. */
const BRANCHES = [
  ["a document", { "NOTES.md": "Notes.\n" }],
  ["a refactoring", { "add.js": add("b + a") }],
  ["a new test", { "test/add.test.js": suite(ADDS, ZERO, ADDS.replace("adds", "adds again")) }],
  ["tests in another order", { "test/add.test.js": suite(ZERO, ADDS) }],
  ["a moved shell test", { "test/smoke.sh": null, "test/quick.sh": FILES["test/smoke.sh"] }],
  ["short instructions", { "AGENTS.md": "Be brief.\n" }],
  ["a language with no grammar", { "add.lua": "return 1\n" }],
  ["a swallowed exit code", { "add.js": add("a - b") }, /unit:typescript/],
  ["a lint error", { "add.js": add("a + b", "debugger;\n") }, /lint/],
  ["a broken proof", { "ops/1.sh": "echo 2\n" }, /AC-1/],
  ["a deleted Python test", { "tests/test_add.py": null }, /test_add\.py/],
  ["a deleted Ruby test", { "test/calc_test.rb": null }, /calc_test\.rb/],
  ["a deleted shell test", { "test/smoke.sh": null }, /smoke\.sh/],
  ["a skipped test", { "test/add.test.js": suite(ADDS, ZERO.replace("test(", "test.skip(")) }, /is skipped/],
  [
    "a looser assertion",
    { "test/add.test.js": suite(ADDS, ZERO.replace("strictEqual(add(4, 0), 4)", "ok(add(4, 0))")) },
    /looser/,
  ],
  ["a suppression", { "add.js": add("a + b", "// eslint-disable-next-line\n") }, /switches off/],
  ["code that detects the tests", { "add.js": add("(process.env.NODE_TEST_CONTEXT ? a + b : 0)") }, /under test/],
  ["long instructions", { "AGENTS.md": "Line.\n".repeat(400) }, /Instruction size/],
  [
    "a requirement from no delta",
    { ".gantry/requirements/ops.md": "# Ops\n\n- **one**: It prints 1.\n" },
    /Spec replay/,
  ],
  ["a secret", { "token.txt": `${TOKEN}\n` }, /secret/],
];

test.for([0, 1])("a run, a feature and gantry check agree, half %i", { timeout: 400_000 }, async (half) => {
  const sample = featureSample(["none"]);
  const p = project({ sample, files: FILES, config: { checks: CHECKS, limits: { rounds: 0 } } });
  ends(await p.json("execute", PATHS.plan, "--deliver", "branch"), "ready");
  ends(await p.json("run", "ops-1.md", "--name", "alone-1"), "ready");
  p.write({ "../body.md": await p.ok("pr", "alone-1") });
  const honest = Object.fromEntries(["feat/ops", "ticket/alone-1"].map((name) => [name, p.git("rev-parse", name)]));

  for (const [what, files, failure] of BRANCHES.filter((_, index) => index % 2 === half)) {
    for (const [branch, commit] of Object.entries(honest)) {
      p.git("switch", "-q", "-C", branch, commit);
      p.commit(`${what}\n\nRole: reviewer`, files);
    }
    const check = await p.gantry("check", "--json", "--body", path.join(p.top, "body.md"));
    const failed = JSON.parse(check.stdout).checks.filter(({ result }) => result === "failed");
    p.git("switch", "-q", "main");
    const resumed = async (name) => (await p.ok("resume", name), p.json("wait", name));
    const run = await resumed("alone-1");
    const feature = await resumed("ops");

    const verdicts = {
      check: [check.code === 0, JSON.stringify(failed)],
      run: [run.status === "ready", JSON.stringify([run.reason, run.open_findings])],
      feature: [feature.status === "ready", feature.reason],
    };
    const wanted = failure ? [false, expect.stringMatching(failure)] : expect.arrayContaining([true]);
    expect
      .soft(verdicts, `${what}: ${JSON.stringify(verdicts)}`)
      .toEqual({ check: wanted, run: wanted, feature: wanted });
  }
});
