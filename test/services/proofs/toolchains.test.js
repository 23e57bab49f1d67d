// Whole runs with real RSpec, minitest, PHPUnit, ctest, bats and Maven, and scripted agents. The checks are `init`'s.
import { describe, expect, test } from "vitest";
import { detect } from "../../../src/config/detect/detect.ts";
import { openRepo } from "../../../src/git/repo.ts";
import { proving, sampleOf, TWO_CRITERIA } from "../../gauntlet/sample.js";
import { ends, project, results } from "../../kit/project.js";
import { validates } from "../../kit/script.js";

const rubyCode = (operator) => ({
  "lib/calc.rb": `module Calc\n  def self.add(a, b)\n    a + b\n  end\n${operator ? `\n  def self.divide(a, b) = a ${operator} b\n` : ""}end\n`,
});
const spec = (body) => `require "calc"\n\nRSpec.describe Calc do\n${body}end\n`;
const rspec = {
  files: { "spec/add_spec.rb": spec('  it("adds") { expect(Calc.add(2, 3)).to eq(5) }\n') },
  tests: {
    "spec/divide_spec.rb": spec(
      '  it("divides") { expect(Calc.divide(12, 4)).to eq(3) }\n  it("exists") { expect(Calc).to respond_to(:divide) }\n',
    ),
  },
  names: ["divides", "exists"],
  command: (name) => `rspec -e ${name}`,
  code: rubyCode,
};

const testCase = (name, body) =>
  `require "minitest/autorun"\nrequire "calc"\n\nclass ${name}Test < Minitest::Test\n${body}end\n`;
const minitest = {
  files: {
    Rakefile: 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n',
    "test/add_test.rb": testCase("Add", "  def test_adds = assert_equal(5, Calc.add(2, 3))\n"),
  },
  tests: {
    "test/divide_test.rb": testCase(
      "Divide",
      "  def test_divides = assert_equal(3, Calc.divide(12, 4))\n  def test_exists = assert_respond_to(Calc, :divide)\n",
    ),
  },
  names: ["test_divides", "test_exists"],
  command: (name) => `ruby -Ilib test/divide_test.rb -n ${name}`,
  code: rubyCode,
};

const phpCase = (name, body) =>
  `<?php\nrequire_once __DIR__ . "/../src/calc.php";\n\nclass ${name}Test extends PHPUnit\\Framework\\TestCase {\n${body}}\n`;
const phpunit = {
  files: { "tests/AddTest.php": phpCase("Add", "  function testAdds() { $this->assertSame(5, add(2, 3)); }\n") },
  tests: {
    "tests/DivideTest.php": phpCase(
      "Divide",
      '  function testDivides() { $this->assertSame(3, divide(12, 4)); }\n  function testExists() { $this->assertTrue(function_exists("divide")); }\n',
    ),
  },
  names: ["testDivides", "testExists"],
  command: (name) => `phpunit tests --filter ${name}`,
  code: (operator) => ({
    "src/calc.php": `<?php\nfunction add($a, $b) { return $a + $b; }\n${operator ? `function divide($a, $b) { return $a ${operator} $b; }\n` : ""}`,
  }),
};

const cmake = (...names) =>
  `cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nadd_library(calc calc.c)\nenable_testing()\n${names
    .map(
      (name) =>
        `add_executable(${name}_test ${name}_test.c)\ntarget_link_libraries(${name}_test calc)\nadd_test(NAME ${name} COMMAND ${name}_test)\n`,
    )
    .join("")}`;
const cTest = (name, claim) =>
  `#include <assert.h>\nint ${name}(int, int);\nint main(void) { assert(${claim}); return 0; }\n`;
const ctest = {
  files: { ".gitignore": "build\n", "CMakeLists.txt": cmake("adds"), "adds_test.c": cTest("add", "add(2, 3) == 5") },
  tests: {
    "CMakeLists.txt": cmake("adds", "divides", "exists"),
    "divides_test.c": cTest("divide", "divide(12, 4) == 3"),
    "exists_test.c": cTest("divide", "1"),
  },
  names: ["divides", "exists"],
  command: (name) => `cmake -S . -B build && cmake --build build && ctest --test-dir build -R ${name}`,
  code: (operator) => ({
    "calc.c": `int add(int a, int b) { return a + b; }\n${operator ? `int divide(int a, int b) { return a ${operator} b; }\n` : ""}`,
  }),
};

const batsTest = (name, claim) => `@test "${name}" {\n  . ./calc.sh\n  ${claim}\n}\n`;
const bats = {
  files: { "test/add.bats": batsTest("adds", '[ "$(add 2 3)" = 5 ]') },
  tests: { "test/divide.bats": batsTest("divides", '[ "$(divide 12 4)" = 3 ]') + batsTest("exists", "true") },
  names: ["divides", "exists"],
  command: (name) => `bats test --filter ${name}`,
  code: (operator) => ({
    "calc.sh": `add() { echo $(($1 + $2)); }\n${operator ? `divide() { echo $(($1 ${operator} $2)); }\n` : ""}`,
  }),
};

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const junit = (name, body) => `import org.junit.*;\n\npublic class ${name}Test {\n${body}}\n`;
const maven = {
  files: {
    ".gitignore": "target\n",
    ".mvn/maven.config": "-o\n-Dmaven.repo.local=/usr/share/maven-repo\n",
    "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>calc</artifactId><version>1</version>
      <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
      <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency></dependencies>
      <build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build></project>\n`,
    "src/test/java/AddTest.java": junit(
      "Add",
      "  @Test public void adds() { Assert.assertEquals(5, Calc.add(2, 3)); }\n",
    ),
  },
  tests: {
    "src/test/java/DivideTest.java": junit(
      "Divide",
      "  @Test public void divides() { Assert.assertEquals(3, Calc.divide(12, 4)); }\n  @Test public void exists() {}\n",
    ),
  },
  names: ["divides", "exists"],
  command: () => "mvn -B test",
  code: (operator) => ({
    "src/main/java/Calc.java": `class Calc {\n  static int add(int a, int b) { return a + b; }\n${operator ? `  static int divide(int a, int b) { return a ${operator} b; }\n` : ""}}\n`,
  }),
};

async function runWith({ files, tests, names, command, code }, operator) {
  const sample = sampleOf({
    files: { ...files, ...code(), ...TWO_CRITERIA },
    check: "true",
    tests,
    code: code(operator),
  });
  const proofs = names.map((name) => ({ command: command(name), expect: name }));
  const script = { "write-tests": [{ answer: proving(...proofs) }], validate: [{ answer: validates("AC-1", "AC-2") }] };
  const p = project({ sample, script });
  p.configure({ checks: (await detect(await openRepo(p.root, p.env), p.root)).checks });
  p.commit("Configure");
  return p;
}

describe.each(Object.entries({ rspec, minitest, phpunit, ctest, bats, maven }))("%s", (_, stack) => {
  test("the real test is proven, and the one that runs nothing only holds", async () => {
    const p = await runWith(stack, "/");
    const run = ends(await p.run(), "ready");
    expect(results(run)).toEqual(["proven", "holds"]);
    expect(await p.ok("pr", "divide")).toMatch(/\| unit \| passed: 3 tests passed \|/);
  });

  test("wrong code fails the proof and the check", async () => {
    const run = ends(await (await runWith(stack, "-")).run(), "blocked");
    expect([results(run)[0], run.checks]).toEqual(["failed", [{ name: "unit", result: "failed" }]]);
  });
});
