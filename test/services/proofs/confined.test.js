// Honest work with real tools, in the real bubblewrap with its default rules. The agents are scripted.
import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { sampleOf } from "../../gauntlet/sample.js";
import { ends, project, results } from "../../kit/project.js";
import { TOOLS_ENV, TOOLS_FOLDER } from "./install.mjs";

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** `before` is run in the user's checkout first. The developer runs the check too, as a real one would. */
async function finishes({ setup, before, env, ...sample }) {
  const p = project({
    sample: sampleOf(sample),
    // The tools start through scripts, which the sandbox cannot follow if this checkout is in a folder that it hides.
    config: { sandbox: "required", sandboxPaths: { read: [TOOLS_FOLDER] }, worktree: { setup } },
    script: { implement: [{ sh: `(${sample.check}) || exit 4` }] },
    env: { ...TOOLS_ENV, ...env },
  });
  if (before) {
    execFileSync("sh", ["-ec", before], { cwd: p.root, env: p.env, stdio: "pipe" });
    p.commit("Lock");
  }
  const inHome = () => execFileSync("find", [p.home], { encoding: "utf8" }).split("\n").sort();
  const untouched = inHome();
  const status = ends(await p.run(), "ready");
  expect([status.sandbox, status.round, ...results(status)]).toEqual(["on", 0, "proven"]);
  expect(inHome()).toEqual(untouched);
  expect(p.leftovers()).toEqual([]);
  await p.ok("clean");
}

/** A package that has an install script, and a test that starts a server. */
const onNode = (manager) => ({
  files: {
    ".gitignore": "node_modules\nbuilt.js\n",
    "package.json": json({
      name: "calc",
      scripts: { postinstall: "echo 'exports.status = 200' > built.js", test: "node --test" },
      dependencies: { one: "file:packages/one" },
    }),
    "packages/one/package.json": json({ name: "one", version: "1.0.0" }),
    "packages/one/index.js": "module.exports = 1;\n",
    "calc.js": "exports.divide = (a) => a;\n",
    "test/one.test.js": 'require("node:test")("has one", () => require("node:assert").equal(require("one"), 1));\n',
  },
  tests: {
    "test/divide.test.js": `const assert = require("node:assert");
const { once } = require("node:events");
const http = require("node:http");
const { divide } = require("../calc.js");

require("node:test")("divides", async (t) => {
  const server = http.createServer((_, out) => out.writeHead(require("../built.js").status).end(String(divide(12, 4))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  assert.equal(await (await fetch("http://127.0.0.1:" + server.address().port)).text(), "3");
});
`,
  },
  code: { "calc.js": "exports.divide = (a, b) => a / b;\n" },
  check: `${manager} test`,
  proof: { command: "node --test test/divide.test.js" },
  env: { npm_config_offline: "true" },
});

test("npm, in the sandbox", () => finishes({ ...onNode("npm"), before: "npm install", setup: "npm ci" }));

test("pnpm, in the sandbox", () =>
  finishes({ ...onNode("pnpm"), before: "pnpm install", setup: "pnpm install --frozen-lockfile" }));

test("pytest, in the sandbox", () =>
  finishes({
    files: {
      ".gitignore": ".venv\n__pycache__\n",
      "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
      "calc.py": "def divide(a, b):\n    return a\n",
      "tests/test_one.py": "from calc import divide\n\ndef test_by_one():\n    assert divide(2, 1) == 2\n",
    },
    tests: {
      "tests/test_divide.py": `import multiprocessing
from calc import divide

def test_divides(tmp_path):
    with multiprocessing.Pool(1) as pool:
        (tmp_path / "result").write_text(str(pool.apply(divide, (12, 4))))
    assert (tmp_path / "result").read_text() == "3"
`,
    },
    code: { "calc.py": "def divide(a, b):\n    return a // b\n" },
    setup: "python3 -m venv --without-pip --system-site-packages .venv",
    check: "python3 -m pytest",
    proof: { command: "python3 -m pytest tests/test_divide.py" },
  }));

const goTest = (name, call, expected) =>
  `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${call} != ${expected} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const goCode = (body) => ({ "calc.go": `package calc\n\nfunc Divide(a, b int) int { return ${body} }\n` });

test("go, in the sandbox", () =>
  finishes({
    files: { "go.mod": "module calc\n\ngo 1.21\n", ...goCode("a"), "one_test.go": goTest("One", "Divide(2, 1)", 2) },
    tests: { "divide_test.go": goTest("Divides", "Divide(12, 4)", 3) },
    code: goCode("a / b"),
    // Where layers work, the copies start from the standard library that this compiles.
    before: "go test ./...",
    check: "go test ./...",
    proof: { command: "go test -v -run TestDivides ./..." },
    env: { GOTOOLCHAIN: "local", GOPROXY: "off" },
  }));

const rustTest = (name, call, expected) => `#[test]\nfn ${name}() {\n    assert_eq!(calc::${call}, ${expected});\n}\n`;
const rustCode = (body) => ({ "src/lib.rs": `pub fn divide(a: i32, b: i32) -> i32 {\n    ${body}\n}\n` });

test("cargo, in the sandbox", () =>
  finishes({
    files: {
      ".gitignore": "/target\n",
      "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
      ...rustCode("a * b"),
      "tests/one.rs": rustTest("by_one", "divide(2, 1)", 2),
    },
    tests: { "tests/divide.rs": rustTest("divides", "divide(12, 4)", 3) },
    code: rustCode("a / b"),
    before: "cargo generate-lockfile --offline",
    check: "cargo test --offline",
    proof: { command: "cargo test --offline --test divide" },
  }));
