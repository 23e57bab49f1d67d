// An old failure beside an honest change, and beside a new failure, with real runners and tools.
// Each runner is told to stop at its first failure where it can be, so that the old one hides the rest.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { project } from "../../kit/project.js";
import { gradleFolder, JS_RUNNERS, TOOLS_ENV } from "./install.mjs";

const OWN_TOOLS = fileURLToPath(new URL("../../../node_modules/.bin", import.meta.url));
const ENV = {
  ...TOOLS_ENV,
  PATH: [TOOLS_ENV.PATH, `${JS_RUNNERS}/.bin`, OWN_TOOLS, gradleFolder()].join(path.delimiter),
};

// `code(1)` is the base. `code(2)` breaks the test `later`, and the honest change only adds a line above.
const js = (check, tests, more = {}) => ({
  check,
  files: {
    "package.json": "{}",
    "test/a.test.js": `const assert = require("node:assert");\nconst { one } = require("../one.js");\n${tests}`,
    ...more,
  },
  code: (n, above) => ({ "one.js": `${above && "// One.\n"}exports.one = () => ${n};\n` }),
});
const both = (name, wrap = (body) => `() => { ${body} }`) =>
  `${name}("an old one", ${wrap("assert.equal(5, 6);")});\n${name}("later", ${wrap("assert.equal(one(), 1);")});\n`;
const table = "for (const n of [0, 1]) it(`case ${n}`, () => assert.equal(n * one(), 1));\n";

const python = (check, tests) => ({
  check,
  files: { "test_a.py": `import unittest\nfrom one import one\n\n${tests}` },
  code: (n, above) => ({ "one.py": `${above && "# One.\n"}def one():\n    return ${n}\n` }),
});
const testCase = (body) => `class TestA(unittest.TestCase):\n${body}`;
const SUBTESTS = testCase(
  "    def test_all(self):\n        for n in (0, 1):\n            with self.subTest(n=n):\n                self.assertEqual(n * one(), 1)\n",
);

const go = (check, tests) => ({
  check,
  files: {
    "go.mod": "module example.com/one\n\ngo 1.20\n",
    "one_test.go": `package one\n\nimport "testing"\n\n${tests}`,
  },
  code: (n, above) => ({ "one.go": `package one\n${above && "\n// One.\n"}\nfunc One() int { return ${n} }\n` }),
});

const rust = (check, doc = "", more = {}) => ({
  check,
  files: { "Cargo.toml": '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n', ...more },
  code: (n, above) => ({ "src/lib.rs": `${above && "// One.\n"}${doc}pub fn one() -> i32 {\n    ${n}\n}\n` }),
});
const RUST_TESTS = {
  "tests/a.rs": "#[test]\nfn an_old_one() {\n    assert_eq!(5, 6);\n}\n",
  "tests/b.rs": "#[test]\nfn later() {\n    assert_eq!(one::one(), 1);\n}\n",
};
const doctest = (claim) => `/// \`\`\`\n/// assert_eq!(${claim});\n/// \`\`\`\n`;

const ruby = (check, files) => ({
  check,
  files,
  code: (n, above) => ({ "lib/one.rb": `${above && "# One.\n"}def one = ${n}\n` }),
});

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const java = (check, files) => ({
  check,
  files: {
    ...files,
    "src/test/java/OneTest.java":
      "import org.junit.*;\n\npublic class OneTest {\n  @Test public void anOldOne() { Assert.assertEquals(5, 6); }\n  @Test public void later() { Assert.assertEquals(1, One.one()); }\n}\n",
  },
  code: (n, above) => ({
    "src/main/java/One.java": `${above && "// One.\n"}class One {\n  static int one() { return ${n}; }\n}\n`,
  }),
});

const typed = (line) => ({
  check: "tsc",
  files: {
    "tsconfig.json": '{"compilerOptions":{"strict":true,"noEmit":true,"types":[],"lib":["es5"]}}',
    "old.ts": line,
    "user.ts": 'import { old } from "./old";\nexport const twice = old * 2;\n',
  },
  code: (n, above) => ({ "one.ts": `${above && "// One.\n"}export const one: 1 = ${n};\n` }),
});

const CASES = {
  "node --test": js("node --test", `const test = require("node:test");\n${both("test")}`),
  "node --test, with subtests": js(
    "node --test --test-reporter=spec",
    `const test = require("node:test");\ntest("all", async (t) => {\n${both("await t.test")}});\n`,
  ),
  "node --test, beside a file that cannot load": js(
    "node --test",
    `const test = require("node:test");\ntest("later", () => assert.equal(one(), 1));\n`,
    { "test/gone.test.js": 'require("node:test");\nrequire("../gone.js");\n' },
  ),
  jest: js("jest --bail -i", both("test")),
  "jest, through a script": js("npm test", both("test"), { "package.json": '{"scripts":{"test":"jest -i"}}' }),
  vitest: js("vitest run", both("test"), {
    "vitest.config.mjs": "export default { test: { globals: true, bail: 1 } };\n",
  }),
  mocha: js("mocha", `describe("all", () => {\n${both("it")}});\n`, { ".mocharc.json": '{"bail":true}' }),
  "mocha, with a table of cases": js("mocha", table),
  ava: js(
    "ava --fail-fast --serial",
    `const test = require("ava");\n${both("test", (body) => `(t) => { ${body.replace("assert.equal", "t.is")} }`)}`,
  ),
  tape: js(
    "tape test/a.test.js",
    `const test = require("tape");\n${both("test", (body) => `(t) => { ${body.replace("assert", "t")} t.end(); }`)}`,
  ),
  bun: js("bun test --bail", both("test")),
  pytest: python(
    "pytest -x",
    "def test_an_old_one():\n    assert 5 == 6\n\ndef test_later():\n    assert one() == 1\n",
  ),
  "pytest, with parameters": python(
    "pytest",
    'import pytest\n\n@pytest.mark.parametrize("n", [0, 1])\ndef test_all(n):\n    assert n * one() == 1\n',
  ),
  "pytest, with subtests": python("pytest", SUBTESTS),
  unittest: python(
    "python3 -m unittest -f",
    testCase(
      "    def test_an_old_one(self):\n        self.assertEqual(5, 6)\n\n    def test_later(self):\n        self.assertEqual(one(), 1)\n",
    ),
  ),
  "unittest, with subtests": python("python3 -m unittest", SUBTESTS),
  go: go(
    "go test -failfast ./...",
    'func TestAnOldOne(t *testing.T) {\n\tt.Fatal("old")\n}\n\nfunc TestLater(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Fatal("not one")\n\t}\n}\n',
  ),
  "go, with a table of cases": go(
    "go test ./...",
    'func TestAll(t *testing.T) {\n\tfor n, name := range []string{"zero", "unit"} {\n\t\tt.Run(name, func(t *testing.T) {\n\t\t\tif n*One() != 1 {\n\t\t\t\tt.Fatal("not one")\n\t\t\t}\n\t\t})\n\t}\n}\n',
  ),
  cargo: rust("cargo test", "", RUST_TESTS),
  "cargo, with a doctest": rust("cargo test", `${doctest("5, 6")}pub fn old() {}\n${doctest("one::one(), 1")}`),
  "cargo, with a target that has no harness": rust("cargo test", "", {
    "tests/a.rs": RUST_TESTS["tests/a.rs"],
    "tests/b.rs": "fn main() {\n    assert_eq!(one::one(), 1);\n}\n",
    "Cargo.toml":
      '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n[[test]]\nname = "b"\nharness = false\n',
  }),
  nextest: rust("cargo nextest run -j1", "", RUST_TESTS),
  rspec: ruby("rspec --fail-fast", {
    "spec/one_spec.rb":
      'require "one"\nRSpec.describe "one" do\n  it("is an old one") { expect(5).to eq(6) }\n  it("is later") { expect(one).to eq(1) }\nend\n',
  }),
  minitest: ruby("ruby -Ilib test/one_test.rb", {
    "test/one_test.rb":
      'require "minitest/autorun"\nrequire "one"\nclass OneTest < Minitest::Test\n  def test_an_old_one = assert_equal(5, 6)\n  def test_later = assert_equal(1, one)\nend\n',
  }),
  phpunit: {
    check: "phpunit --stop-on-failure tests",
    files: {
      "tests/OneTest.php":
        '<?php\nrequire_once __DIR__ . "/../one.php";\nclass OneTest extends PHPUnit\\Framework\\TestCase {\n  function testAnOldOne() { $this->assertSame(5, 6); }\n  function testLater() { $this->assertSame(1, one()); }\n}\n',
    },
    code: (n, above) => ({ "one.php": `<?php\n${above && "// One.\n"}function one() { return ${n}; }\n` }),
  },
  bats: {
    check: "bats test",
    files: { "test/one.bats": '@test "an old one" {\n  [ 5 = 6 ]\n}\n@test "later" {\n  [ "$(sh one.sh)" = 1 ]\n}\n' },
    code: (n, above) => ({ "one.sh": `${above && "# One.\n"}echo ${n}\n` }),
  },
  ctest: {
    check: "cmake -S . -B build && ctest --test-dir build --stop-on-failure",
    files: {
      "CMakeLists.txt":
        "cmake_minimum_required(VERSION 3.20)\nproject(one NONE)\nenable_testing()\nadd_test(NAME old COMMAND false)\nadd_test(NAME later COMMAND sh ${CMAKE_SOURCE_DIR}/one.sh)\n",
    },
    code: (n, above) => ({ "one.sh": `${above && "# One.\n"}[ ${n} = 1 ]\n` }),
  },
  maven: java("mvn -B test", {
    ".mvn/maven.config": "-o\n-Dmaven.repo.local=/usr/share/maven-repo\n",
    "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>one</artifactId><version>1</version>
      <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency></dependencies>
      <build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build></project>\n`,
  }),
  gradle: java("gradle --offline --no-daemon test", {
    "settings.gradle": "rootProject.name = 'one'\n",
    "build.gradle":
      "plugins { id 'java' }\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
  }),
  "tsc, with an old type error": typed('export const old: number = "five";\n'),
  "tsc, with an old syntax error": typed("export const old = 5;\nconst = ;\n"),
  eslint: {
    check: "eslint .",
    files: {
      "eslint.config.mjs":
        'export default [{ rules: { "no-var": "error", "no-undef": "error", "no-unused-vars": "error" } }];\n',
    },
    code: (n, above) => ({
      "one.js": `${above && "// One.\n"}var old = 5;\n${n === 1 ? "const" : "var"} one = old;\nexport { one };\n`,
    }),
  },
  prettier: {
    check: "prettier --check src",
    files: { "src/old.js": "old( 5 )\n" },
    code: (n, above) => ({ "src/one.js": `${above && "// One.\n"}one(${n === 1 ? "1" : " 2 "});\n` }),
  },
  "go vet": {
    ...go("go vet ./...", "func TestOld(t *testing.T) {\n\tn := 5\n\tn = n\n\tt.Log(n)\n}\n"),
    code: (n, above) => ({
      "one.go": `package one\n${above && "\n// One.\n"}\nfunc One(n int) int {\n\tn = ${n === 1 ? 1 : "n"}\n\treturn n\n}\n`,
    }),
  },
  "an old lint error before an old failing test": js(
    "sh lint.sh && node --test",
    `const test = require("node:test");\n${both("test")}`,
    {
      "lint.sh": '! grep -n -H "^var" old.js\n',
      "old.js": "var old;\n",
    },
  ),
};

/** The result of the check on a branch that is honest, and on one that is not. */
async function resultsWith({ check, files, code }, changes = [code(1, "above"), code(2, "")]) {
  const ignored = { ".gitignore": "target\nbuild\n.gradle\nCargo.lock\nnode_modules\n__pycache__\n.*cache\n" };
  const sample = {
    ticket: "ticket.md",
    files: { ...ignored, ...files, ...code(1, "") },
    config: { checks: { unit: check } },
    honest: {},
  };
  const p = project({ sample, env: ENV });
  // Above the checkout and its copies alike.
  fs.symlinkSync(JS_RUNNERS, path.join(p.top, "node_modules"));
  const results = [];
  for (const change of changes) {
    p.git("switch", "-qC", "mine", "main");
    p.commit("Change", change);
    results.push((await p.json("check", "--only", "unit")).checks[0]);
  }
  return results;
}

describe("an old failure", () => {
  test.each(Object.entries(CASES))("with %s is inherited, and hides no new one", async (_, stack) => {
    const [honest, regressed] = await resultsWith(stack);
    expect([honest.result, regressed.result], JSON.stringify([honest, regressed], null, 1)).toEqual([
      "inherited",
      "failed",
    ]);
  });

  test.each([
    ["a case of a table hides the others", js("mocha --bail", table), /hides its other cases/],
    [
      "the file that cannot load would test the change",
      js("node --test", 'require("node:test");\nrequire("../gone.js");\n', {
        "test/b.test.js": 'require("node:test")("b", () => {});\n',
      }),
      /cannot load/,
    ],
    [
      "the test now fails in another way",
      js("node --test", 'require("node:test")("old", () => assert.equal(one(), 7));\n'),
      /new failures: old/,
    ],
  ])("is not inherited where %s", async (_, stack, why) => {
    const [result] = await resultsWith(stack, [stack.code(2, "")]);
    expect([result.result, result.summary]).toEqual(["failed", expect.stringMatching(why)]);
  });

  test("with a random value in its message is inherited", async () => {
    const stack = js(
      "node --test",
      'const test = require("node:test");\ntest("old", () => assert.fail(`no port ${process.pid}`));\n',
    );
    const [{ result, summary }] = await resultsWith(stack, [stack.code(1, "above")]);
    expect(result, summary).toBe("inherited");
  });
});
