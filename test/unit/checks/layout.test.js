import { expect, test } from "vitest";
import { Diff } from "../../../src/git/diff.ts";
import { openRepo } from "../../../src/git/repo.ts";
import { editedTests } from "../../../src/judge/hints/edited-tests.ts";
import { findWeakenings } from "../../../src/judge/weakened/find.ts";
import { branchLayout, testLayout } from "../../../src/scope/layout.ts";
import { configuredRules, pathKind } from "../../../src/scope/rules.ts";
import { findSecrets } from "../../../src/secrets/credentials.ts";
import { project } from "../../kit/project.js";

test("what the product imports is code, and what a runner collects is a test", async () => {
  const code = {
    "src/e2e/keys.js": 'import "./salt.js";',
    "src/e2e/salt.js": "",
    "lib/test.js": "",
    "shop/test/client.py": "",
    "internal/e2e/keys.go": "package e2e",
  };
  const tests = {
    "src/e2e/keys.test.js": "",
    "src/fixtures/user.js": "",
    "test/helper.js": "",
    "checks/a.check.js": "",
    "check_a.py": "",
  };
  const p = project({
    files: {
      ...code,
      ...tests,
      "src/index.js": 'import "./e2e/keys.js";\nrequire("../lib/test");\nrequire("../test/helper");',
      "scripts/seed.js": 'require("../src/fixtures/user");',
      "shop/app.py": "from shop.test import client",
      "main.go": 'import (\n\t"example.com/shop/internal/e2e"\n)',
      "package.json": JSON.stringify({ scripts: { test: "mocha src" }, ava: { files: ["checks/*.check.js"] } }),
      "pytest.ini": "[pytest]\npython_files = check_*.py *.py\n",
    },
  });
  const config = { paths: { protected: [] } };
  const { git } = await openRepo(p.root, p.env);
  const kindOf = pathKind(configuredRules(config, await testLayout(git, "HEAD", configuredRules(config).tests)));
  expect(
    [...Object.keys(code), "src/e2e/new.js", "src/index.js", "shop/app.py"].filter((path) => kindOf(path) !== "code"),
  ).toEqual([]);
  expect([...Object.keys(tests), "src/e2e/new.test.js"].filter((path) => kindOf(path) !== "test")).toEqual([]);
});

test("a new file that the product imports or reads is code, whatever its name", async () => {
  const code = {
    "src/fixtures/rates.js": 'import "./deep.js";',
    "src/fixtures/deep.js": "",
    "src/fixtures/rates.json": "{}",
    "src/split.test.js": "",
    "shop/ab_test.py": "",
    "shop/fixtures/__init__.py": "",
    "lib/speed_test.rb": "",
    "src/load_test.rs": "",
  };
  const tests = { "src/a.test.js": "", "src/fixtures/user.js": "", "shop/conftest.py": "", "src/more_tests.rs": "" };
  const p = project({ files: { "shop/app.py": "" } });
  p.commit("A change", {
    ...code,
    ...tests,
    "src/index.js": `import "./fixtures/rates.js";\nimport "./split.test.js";\nread("src/fixtures/rates.json");\n// "./fixtures/user.js"\nrun("src/a.test.js");`,
    "shop/app.py": "from shop import ab_test, conftest, fixtures",
    "lib/shop.rb": 'require_relative "speed_test"',
    "src/lib.rs": "mod load_test;\n#[cfg(test)]\nmod more_tests;\n",
  });
  const config = { paths: { protected: [] } };
  const diff = new Diff(await openRepo(p.root, p.env), "HEAD~1", "HEAD");
  const kindOf = pathKind(configuredRules(config, await branchLayout(diff, configuredRules(config).tests)));
  expect(Object.keys(code).filter((path) => kindOf(path) !== "code")).toEqual([]);
  expect(Object.keys(tests).filter((path) => kindOf(path) === "code")).toEqual([]);
});

test.each([
  ["http://user:pass@example.com", 0],
  ["https://alice:wonder1and@shop.example.org/a", 0],
  [`https://deploy:${["Zk3Vb8Qw1Lr6", "Tn0Xc5Hd2"].join("")}@example.com`, 1],
  [`https://deploy:${["w0nder", "1and"].join("")}@shop.io`, 1],
])("%s holds %i secrets", async (url, count) => {
  expect(await findSecrets(`const url = "${url}";`, "a.test.js")).toHaveLength(count);
});

test("an assertion that is no longer repeated is not lost", async () => {
  const suite = (...lines) => `test("a", () => {\n${lines.join("\n")}\n});\n`;
  const one = "assert.equal(f(1), 1);";
  const two = "assert.equal(f(2), 2);";
  const kinds = async (after) =>
    (await findWeakenings([{ path: "a.test.js", before: suite(one, two, one), after }], () => true)).map(
      ({ kind }) => kind,
    );
  expect([await kinds(suite(two, one)), await kinds(suite(one, one))]).toEqual([[], ["fewer-assertions"]]);
});

test("a note for reviewers quotes no import, docstring or line that was only laid out anew", () => {
  const before = 'from a import (\n    b as c,\n)\n\ndef test_a():\n    """Old words."""\n    assert f(1, 2) == 3\n';
  const after =
    'from a import d\n\ndef test_a():\n    """New words."""\n    assert f(\n        1,\n        2,\n    ) == 3\n';
  const notes = (text) => editedTests([{ path: "test_a.py", before, after: text }]).map(({ message }) => message);
  expect([notes(after), notes(after.replace("== 3", "== 4"))]).toEqual([
    [],
    [expect.stringMatching(/: assert f\(1, 2\) == 3$/)],
  ]);
});
