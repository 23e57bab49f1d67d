// What could give `gantry prove` a false `proven`: tests that share a run, and the checkout's own packages.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { ADD, ADDS, CALC, checkoutWith, DIVIDE, DIVIDES, NODE, nodeTests, resultsOf } from "../../kit/checkout.js";
import { TOOLS_ENV } from "./install.mjs";

const WRONG_ADD = ADD.replace("+", "-");
const NOTHING = { "runs nothing": "" };
const manifest = (name, more) =>
  JSON.stringify({ name, version: "1.0.0", type: "module", exports: "./calc.js", ...more });
const inRoot = (p, line) => execFileSync("sh", ["-c", line], { cwd: p.root, env: p.env, encoding: "utf8" });

describe("tests that share a run", () => {
  test("one that is cancelled in the wake of another only holds", async () => {
    const hangs = "export const add = () => new Promise(() => {});\n";
    const tests = nodeTests({ adds: "assert.equal(await calc.add(2, 3), 5);", ...NOTHING });
    const p = checkoutWith({ ...NODE, "calc.js": hangs }, { "calc.js": ADD, "test/calc.test.js": tests });
    expect(resultsOf(await p.json("prove"))).toEqual({ adds: "proven", "runs nothing": "holds" });
  });

  test("an old failure proves nothing of a new test with a like name, and fails nothing", async () => {
    const old = { ...ADDS, "is broken": "assert.fail();" };
    const files = { ...CALC, "calc.js": WRONG_ADD, "test/calc.test.js": nodeTests(old) };
    const p = checkoutWith(files, {
      "calc.js": ADD,
      "test/calc.test.js": nodeTests({ ...old, add: "", "adds too": "" }),
    });
    const report = await p.json("prove");
    expect([report.code, resultsOf(report)]).toEqual([0, { add: "holds", "adds too": "holds" }]);
    expect(report.findings).toMatchObject([{ message: '"is broken" fails, as it did before the change.' }]);
    expect((await p.gantry("prove", "--strict")).code).toBe(1);
  });

  test("an old test of the same file that the change breaks has failed", async () => {
    const p = checkoutWith(CALC, {
      "calc.js": WRONG_ADD + DIVIDE,
      "test/calc.test.js": nodeTests({ ...ADDS, ...DIVIDES }),
    });
    const report = await p.json("prove");
    expect([report.code, resultsOf(report)]).toEqual([1, { adds: "failed", divides: "proven" }]);
  });

  test("an old test is not proven for a helper that has changed, where the base cannot load its file", async () => {
    const file = (names, helper, more) =>
      `import { ${names} } from "../calc.js";\n${nodeTests({ adds: "check(add(2, 3), 5);", ...more })}function check(a, b) { ${helper} }\n`;
    const files = { ...CALC, "test/calc.test.js": file("add", "assert.equal(a, b);") };
    const tests = file("add, divide", "assert.deepEqual(a, b);", { divides: "check(divide(12, 4), 3);" });
    const p = checkoutWith(files, { "calc.js": ADD.replace("a + b", "b + a") + DIVIDE, "test/calc.test.js": tests });
    expect(resultsOf(await p.json("prove"))).toEqual({ divides: "proven" });
  });

  test("where the base cannot load a file, its tests that need no new name run there without the others", async () => {
    const tests = nodeTests({
      ...DIVIDES,
      "still adds": "assert.equal(add(1, 2), 3);",
      "adds digits": 'assert.equal(add("1", "2"), 3);',
    });
    const p = checkoutWith(CALC, {
      "calc.js": ADD.replace("a + b", "Number(a) + Number(b)") + DIVIDE,
      "test/more.test.js": `import { add, divide } from "../calc.js";\n${tests.replace("calc.divide", "divide")}`,
    });
    expect(resultsOf(await p.json("prove"))).toEqual({
      divides: "proven",
      "still adds": "holds",
      "adds digits": "proven",
    });
  });

  test("code that exits early proves nothing", async () => {
    const p = checkoutWith(CALC, { "calc.js": `${ADD}process.exit(0);\n`, "test/divide.test.js": nodeTests(DIVIDES) });
    const report = await p.json("prove", "--strict");
    expect([report.code, Object.values(resultsOf(report)).includes("proven")]).toEqual([1, false]);
  });

  test("a new case in a data file is found by running", async () => {
    const reader = `${nodeTests({})}import fs from "node:fs";
for (const name of fs.readdirSync("test/cases")) {
  const [a, b, sum] = JSON.parse(fs.readFileSync("test/cases/" + name, "utf8"));
  test(name, () => assert.equal(calc.add(a, b), sum));
}\n`;
    const files = { ...NODE, "calc.js": WRONG_ADD, "test/sums.test.js": reader, "test/cases/old.json": "[1, 0, 1]" };
    const p = checkoutWith(files, {
      "calc.js": ADD,
      "test/cases/two.json": "[1, 1, 2]",
      "test/cases/zero.json": "[0, 0, 0]",
    });
    expect(resultsOf(await p.json("prove"))).toEqual({ "two.json": "proven", "zero.json": "holds" });
  });

  test("where the runner is unknown, the check runs whole", async () => {
    const scripts = { test: "node test/all.js" };
    const all = (claim) =>
      `import assert from "node:assert";\nimport { add } from "../calc.js";\nassert.equal(${claim});\n`;
    const files = {
      "package.json": manifest("calc", { scripts }),
      "calc.js": WRONG_ADD,
      "test/all.js": all("add(1, 0), 1"),
    };
    const p = checkoutWith(files, { "calc.js": ADD, "test/all.js": all("add(1, 1), 2") });
    expect(resultsOf(await p.json("prove"))).toEqual({ "the check unit": "proven" });
  });

  test("a wrapper that stops before its tests on both wrong sides proves none of them", async () => {
    // Like a formatter, it objects to the base's code and to whatever gantry makes of the head's.
    const wrapper = `grep -q "^export const add = (a, b) => a + b;$" calc.js && node --test\n`;
    const tests = { "test/add.test.js": 'import "./runner.js";\ntest("runs nothing", () => {});\n' };
    const files = {
      "package.json": manifest("calc", { scripts: { test: "sh wrapper" } }),
      "test/runner.js": 'globalThis.test = (await import("node:test")).test;\n',
      "calc.js": WRONG_ADD,
      wrapper,
    };
    const p = checkoutWith(files, { "calc.js": ADD, ...tests });
    expect(resultsOf(await p.json("prove"))).toEqual({ "runs nothing": "holds" });
    p.write({ "test/add.test.js": nodeTests(ADDS) });
    expect((await p.json("prove")).tests).toMatchObject([
      { result: "proven", command: "node --test test/add.test.js" },
    ]);
  });

  test("a test of types is proven only by an error in its own file", async () => {
    const tsc = fs.realpathSync(fileURLToPath(new URL("../../../node_modules/typescript", import.meta.url)));
    const files = {
      ...NODE,
      "package.json": manifest("calc", { scripts: { typecheck: "tsc --noEmit" } }),
      "tsconfig.json": JSON.stringify({
        compilerOptions: { strict: true, lib: ["es5"], types: [], skipLibCheck: true },
      }),
      "calc.d.ts": "export type Amount = number;\n",
    };
    const uses = (value) => `import type { Amount } from "./calc";\nexport const amount: Amount = ${value};\n`;
    const work = {
      "calc.d.ts": "export type Amount = number | string;\n",
      "text.test-d.ts": uses('"1"'),
      "number.test-d.ts": uses(1),
    };
    const p = checkoutWith(files, work);
    inRoot(
      p,
      `mkdir -p node_modules/.bin && cp -r ${tsc} node_modules && ln -s ../typescript/bin/tsc node_modules/.bin`,
    );
    expect(resultsOf(await p.json("prove"))).toEqual({ "text.test-d.ts": "proven", "number.test-d.ts": "holds" });
  });
});

describe("the checkout's packages", () => {
  const MONOREPO = {
    ".gitignore": "node_modules\ndist\nmade.js\n",
    "package.json": JSON.stringify({
      name: "all",
      workspaces: ["packages/*"],
      scripts: { test: "npm test -ws --if-present" },
    }),
    "packages/calc/package.json": manifest("@x/calc"),
    "packages/calc/calc.js": WRONG_ADD,
    "packages/app/package.json": manifest("@x/app", { scripts: { test: "node --test" } }),
  };
  const WORK = { "packages/calc/calc.js": ADD, "packages/app/test/add.test.js": nodeTests(ADDS, "@x/calc") };
  const INSTALL = "npm install --offline --no-package-lock --no-audit --silent";

  async function proved(files, work, prepare = INSTALL) {
    const p = checkoutWith(files, {}, TOOLS_ENV);
    inRoot(p, prepare);
    p.write(work);
    const report = await p.json("prove");
    return { p, report, results: resultsOf(report), isQuick: report.borrowed_packages };
  }

  test("a workspace link leads to the copy's code, and a second call runs nothing", async () => {
    const { p, results, isQuick, report } = await proved(MONOREPO, WORK);
    expect([results, isQuick, report.reused]).toEqual([{ adds: "proven" }, true, false]);
    expect(await p.json("prove")).toMatchObject({ reused: true, tests: report.tests });
    p.write({ "packages/calc/calc.js": ADD.replace("+", "*") });
    expect(await p.json("prove")).toMatchObject({ reused: false, code: 1, tests: [{ result: "failed" }] });
  });

  test("a test can neither write to them nor read the rest of the checkout", async () => {
    const tries = (p) => ({
      confined: `const fs = await import("node:fs");
        assert.equal(calc.add(2, 3), 5);
        assert.equal(fs.readFileSync("node_modules/left/index.js", "utf8"), "1");
        assert.throws(() => fs.writeFileSync("node_modules/left/index.js", "2"));
        assert.equal(fs.existsSync(${JSON.stringify(path.join(p.root, "private.local"))}), false);`,
    });
    const p = checkoutWith({ ...CALC, ".gitignore": "node_modules\n*.local\n", "calc.js": WRONG_ADD }, {});
    p.write({
      "node_modules/left/index.js": "1",
      "private.local": "",
      "calc.js": ADD,
      "test/own.test.js": nodeTests(tries(p)),
    });
    expect(await p.json("prove")).toMatchObject({ borrowed_packages: true, tests: [{ result: "proven" }] });
    expect(fs.readdirSync(path.join(p.root, "node_modules"))).toEqual(["left"]);
  });

  test("an old installed copy of a changed package does not hide that it is now wrong", async () => {
    const files = {
      ...MONOREPO,
      "packages/calc/calc.js": ADD,
      "packages/app/calc.js": "export const add = () => 0;\n",
    };
    const work = {
      "packages/calc/calc.js": WRONG_ADD,
      "packages/app/calc.js": 'export { add } from "@x/calc";\n',
      "packages/app/test/add.test.js": nodeTests(ADDS),
    };
    const { results, isQuick } = await proved(
      files,
      work,
      "mkdir -p node_modules/@x && cp -r packages/calc node_modules/@x",
    );
    expect([results, isQuick]).toEqual([{ adds: "failed" }, false]);
  });

  test("a committed build that is out of date does not hide that its source is now wrong", async () => {
    const scripts = { pretest: "cp source.js built.js", test: "node --test" };
    const files = {
      ...NODE,
      "package.json": manifest("calc", { scripts }),
      "source.js": ADD,
      "built.js": ADD,
      "calc.js": WRONG_ADD,
    };
    const work = {
      "source.js": WRONG_ADD,
      "calc.js": 'export { add } from "./built.js";\n',
      "test/add.test.js": nodeTests(ADDS),
    };
    const { results, isQuick } = await proved(files, work, "mkdir -p node_modules/left");
    expect([results, isQuick]).toEqual([{ adds: "failed" }, false]);
  });

  test("a base that only lacks what the install makes is not red", async () => {
    const scripts = { test: "node --test", postinstall: "cp template.txt made.js" };
    const files = {
      ...MONOREPO,
      "package.json": manifest("calc", { scripts, workspaces: ["packages/*"] }),
      "template.txt": ADD,
      "calc.js": 'export { add } from "./made.js";\n',
    };
    const { results, isQuick } = await proved(files, { "calc.js": ADD, "test/add.test.js": nodeTests(ADDS) });
    expect([results, isQuick]).toEqual([{ adds: "holds" }, false]);
  });

  test("a base that fails only with the head's version of a package is not red", async () => {
    const using = (version) =>
      manifest("calc", { scripts: { test: "node --test" }, dependencies: { sums: `file:${version}` } });
    const files = {
      ...NODE,
      "package.json": using("one"),
      "one/package.json": manifest("sums"),
      "one/calc.js": ADD,
      "two/package.json": manifest("sums"),
      "two/calc.js": "export const add = ([a, b] = []) => a + b;\n",
      "calc.js": 'import * as sums from "sums";\nexport const add = (a, b) => sums.add(a, b);\n',
    };
    const work = {
      "package.json": using("two"),
      "calc.js": files["calc.js"].replace("add(a, b)", "add([a, b])"),
      "test/add.test.js": nodeTests(ADDS),
    };
    const { results, isQuick } = await proved(files, work, "mkdir node_modules && ln -s ../two node_modules/sums");
    expect([results, isQuick]).toEqual([{ adds: "holds" }, false]);
  });

  test("an install that is older than the lock file is not used", async () => {
    const lock = (digest) =>
      JSON.stringify({ lockfileVersion: 3, packages: { "node_modules/sums": { integrity: `sha512-${digest}` } } });
    const p = checkoutWith(
      { ...CALC, "package-lock.json": lock("new") },
      { "node_modules/.package-lock.json": lock("old") },
    );
    p.write({ "calc.js": ADD + DIVIDE, "test/divide.test.js": nodeTests(DIVIDES) });
    expect(await p.json("prove")).toMatchObject({
      borrowed_packages: false,
      stderr: expect.stringContaining("node_modules has packages that package-lock.json does not list"),
    });
  });

  const python = (operator) => ({ "src/calc/__init__.py": `def add(a, b):\n    return a ${operator} b\n` });
  const PYTHON = { ".gitignore": ".venv\n", "pyproject.toml": '[project]\nname = "calc"\n[tool.pytest.ini_options]\n' };
  const PYTEST = { "tests/test_add.py": "from calc import add\n\ndef test_adds():\n    assert add(2, 3) == 5\n" };
  const venv = (folder) =>
    `python3 -m venv --without-pip --system-site-packages ${folder} && set -- ${folder}/lib/python*/site-packages`;

  test("an editable install imports the copy's code", async () => {
    const install = `${venv(".venv")} && echo "$PWD/src" > "$1/calc.pth"`;
    const { results, isQuick } = await proved({ ...PYTHON, ...python("-") }, { ...python("+"), ...PYTEST }, install);
    expect([results, isQuick]).toEqual([{ test_adds: "proven" }, true]);
  });

  test("an old copy in a Python on the PATH does not hide that the code is now wrong", async () => {
    const p = checkoutWith({ ...PYTHON, ...python("+"), "app.py": "add = max\n" }, {}, TOOLS_ENV);
    p.configure({ sandbox: "auto", checks: { unit: "python3 -m pytest" }, worktree: { setup: "ln -s src/calc calc" } });
    p.commit("Configure");
    inRoot(p, `${venv("../outside")} && cp -r src/calc "$1"`);
    p.env.PATH = `${p.top}/outside/bin:${p.env.PATH}`;
    const tests = { "tests/test_add.py": PYTEST["tests/test_add.py"].replace("calc", "app") };
    p.write({ ...python("-"), "app.py": "from calc import add\n", ...tests });
    const report = await p.json("prove");
    expect([resultsOf(report), report.stderr]).toEqual([
      { test_adds: "failed" },
      expect.stringContaining("may reach the tests"),
    ]);
  });
});

test("in CI, a PR with no table gets that of its changed tests, and no other file counts", async () => {
  const p = checkoutWith(CALC, {});
  p.git("switch", "-qc", "mine");
  p.commit("Divide", { "calc.js": ADD + DIVIDE, "test/calc.test.js": nodeTests({ ...ADDS, ...DIVIDES }) });
  p.write({ "test/left.test.js": nodeTests(NOTHING) });
  Object.assign(p.env, { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main", CI_MERGE_REQUEST_DESCRIPTION: "It divides." });
  const report = await p.json("check", "--only", "proof");
  expect([report.code, resultsOf(report), report.judged]).toEqual([
    0,
    { divides: "proven" },
    expect.stringMatching(/^1 commit, /),
  ]);
});

test("the stop hook tells each thing once, and gives the tests nothing that outlives them", async () => {
  const p = checkoutWith(CALC, {});
  const outside = path.join(p.top, "outside");
  const worktree = { services: `touch ${outside}`, copy: ["private.local"] };
  p.configure({ sandbox: "off", worktree, checks: { unit: "node --test" } });
  p.commit("Configure", { ".gitignore": "*.local\n", "private.local": "" });
  const probes = `const fs = await import("node:fs");
    try { fs.writeFileSync(${JSON.stringify(outside)}, ""); } catch {}
    assert.equal(fs.existsSync("private.local"), false);`;
  const stop = async (work) => {
    p.write(work);
    const { code, stdout } = await p.gantry("hook", "claude", "--stop", path.join(p.top, "chat.told"));
    expect(code).toBe(0);
    return stdout && JSON.parse(stdout).reason.match(/^- \w+/gm);
  };
  expect(await stop({ "calc.js": ADD + DIVIDE.replace("/", "*") })).toEqual(["- Unproven"]);
  expect(await stop({ "test/new.test.js": nodeTests({ ...DIVIDES, probes }) })).toEqual(["- Failed"]);
  expect(await stop({ "calc.js": ADD + DIVIDE.replace("/", "-") })).toBe("");
  expect(fs.existsSync(outside)).toBe(false);
});
