// `gantry prove` with no configuration and each language's real runner. One test is real, and one runs nothing.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { ADD, checkoutWith, DIVIDE, resultsOf } from "../../kit/checkout.js";
import { JS_RUNNERS, TOOLS_ENV } from "./install.mjs";
import { COMMON, OTHERS } from "./stacks.js";

const OWN_MODULES = fileURLToPath(new URL("../../../node_modules", import.meta.url));

/** `declare` writes one test from its title and its claim. */
function javascript(script, header, declare, modules = JS_RUNNERS) {
  const isModule = header.includes("import ");
  const file = (...more) =>
    `${header}\n${isModule ? 'import * as calc from "../calc.js";' : 'const calc = require("../calc.js");'}\n${[["adds", "calc.add(2, 3), 5"], ...more].map((each) => `${declare(...each)}\n`).join("")}`;
  const code = (text) => ({ "calc.js": isModule ? text : text.replaceAll("export const ", "exports.") });
  const manifest = { name: "calc", type: isModule ? "module" : "commonjs", scripts: { test: script } };
  return {
    files: {
      ".gitignore": "node_modules\n",
      "package.json": JSON.stringify(manifest),
      "test/calc.test.js": file(),
      ...code(ADD),
    },
    work: {
      "test/calc.test.js": file(["divides", "calc.divide(12, 4), 3"], ["exists", "1, 1"]),
      ...code(ADD + DIVIDE),
    },
    names: ["divides", "exists"],
    modules,
  };
}

const ASSERT = 'const assert = require("node:assert");';
const asserting = (word) => (title, claim) => `${word}("${title}", () => assert.equal(${claim}));`;
const python = (header, declare) => ({
  files: {
    "calc.py": "def add(a, b):\n    return a + b\n",
    "tests/__init__.py": "",
    "tests/test_calc.py": header + declare("adds", "calc.add(2, 3) == 5"),
  },
  work: {
    "calc.py": "def add(a, b):\n    return a + b\n\ndef divide(a, b):\n    return a / b\n",
    "tests/test_calc.py":
      header +
      declare("adds", "calc.add(2, 3) == 5") +
      declare("divides", "calc.divide(12, 4) == 3") +
      declare("exists", "True"),
  },
});

const fromStack = ({ files, tests, code, names }) => ({
  files: { ...files, ...code() },
  work: { ...tests, ...code("/") },
  names,
});

const PROJECTS = {
  jest: javascript("jest", ASSERT, asserting("test")),
  mocha: javascript("mocha --reporter dot --recursive test", ASSERT, asserting("it")),
  vitest: javascript("vitest", 'import { assert, test } from "vitest";', asserting("test"), OWN_MODULES),
  ava: javascript("ava", 'import test from "ava";', (title, claim) => `test("${title}", (t) => t.is(${claim}));`),
  tape: javascript(
    "tape 'test/**/*.js'",
    'const test = require("tape");',
    (title, claim) => `test("${title}", (t) => { t.ok(true); t.equal(${claim}); t.end(); });`,
  ),
  unittest: {
    ...python(
      "import unittest\nimport calc\n\nclass Calc(unittest.TestCase):\n",
      (name, claim) => `    def test_${name}(self):\n        self.assertTrue(${claim})\n`,
    ),
    names: ["test_divides", "test_exists"],
  },
  ...Object.fromEntries(Object.entries({ ...COMMON, ...OTHERS }).map(([name, stack]) => [name, fromStack(stack)])),
};

describe("prove in a checkout, with", () => {
  test.for(Object.keys(PROJECTS))("%s", async (name) => {
    const { files, work, names, modules } = PROJECTS[name];
    const p = checkoutWith(files, work, TOOLS_ENV);
    if (modules) fs.symlinkSync(fs.realpathSync(modules), path.join(p.root, "node_modules"));
    const report = await p.json("prove");
    const own = Object.entries(resultsOf(report)).map(([title, result]) => [title.split(" > ").at(-1), result]);
    const [real, empty] = names.map((each) => each.split("::").at(-1));
    expect(Object.fromEntries(own), JSON.stringify(report, null, 1)).toEqual({ [real]: "proven", [empty]: "holds" });
    expect([report.code, report.borrowed_packages]).toEqual([0, modules !== undefined]);
  });
});
