// A calculator in each language. `code` gives it a division with that operator, or leaves it as the base has it.
// Of `names`, the first is a real test of that, and the second runs none of it. `guard` is a test of the addition.

const PYTHON = "def add(a, b):\n    return a + b\n";
const pytest = {
  files: {
    ".gitignore": "__pycache__\n.pytest_cache\n",
    "calc.py": PYTHON,
    "tests/test_add.py": "from calc import add\n\ndef test_adds():\n    assert add(2, 3) == 5\n",
  },
  check: "python3 -m pytest",
  tests: {
    "tests/test_divide.py":
      "from calc import divide\n\ndef test_divides():\n    assert divide(12, 4) == 3\n\ndef test_zero():\n    pass\n",
  },
  names: ["test_divides", "test_zero"],
  guard: {
    name: "test_still_adds",
    tests: {
      "tests/test_divide.py":
        "from calc import add, divide\n\ndef test_divides():\n    assert divide(12, 4) == 3\n\ndef test_still_adds():\n    assert add(1, 2) == 3\n",
    },
  },
  command: (name) => `python3 -m pytest -v tests/test_divide.py::${name}`,
  code: (operator) => (operator ? { "calc.py": `${PYTHON}\ndef divide(a, b):\n    return a ${operator} b\n` } : {}),
};

const GO = "package calc\n\nfunc Add(a, b int) int { return a + b }\n";
const goTest = (name, wrong) => `func ${name}(t *testing.T) {\n\tif ${wrong} {\n\t\tt.Fatal("wrong result")\n\t}\n}\n`;
const GO_TESTS = 'package calc\n\nimport "testing"\n\n';
const go = {
  files: {
    "go.mod": "module example.com/calc\n\ngo 1.20\n",
    "calc.go": GO,
    "add_test.go": GO_TESTS + goTest("TestAdds", "Add(2, 3) != 5"),
  },
  check: "go test ./...",
  tests: {
    "divide_test.go": `${GO_TESTS + goTest("TestDivides", "Divide(12, 4) != 3")}\nfunc TestZero(t *testing.T) {}\n`,
  },
  names: ["TestDivides", "TestZero"],
  guard: { name: "TestAdds" },
  command: (name) => `go test -v -run '^${name}$' ./...`,
  code: (operator) => (operator ? { "calc.go": `${GO}\nfunc Divide(a, b int) int { return a ${operator} b }\n` } : {}),
};

const rustFn = (name, operator) => `pub fn ${name}(a: i32, b: i32) -> i32 {\n    a ${operator} b\n}\n\n`;
const rustTest = (name, body) => `\n    #[test]\n    fn ${name}() {${body}}\n`;
const rustTests = (more = "") =>
  `#[cfg(test)]\nmod tests {\n    use super::*;\n${rustTest("adds", " assert_eq!(add(2, 3), 5); ")}${more}}\n`;
const RUST_TESTS = rustTests(rustTest("divides", " assert_eq!(divide(12, 4), 3); ") + rustTest("zero", ""));
const cargo = {
  files: {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": rustFn("add", "+") + rustTests(),
  },
  check: "cargo test",
  tests: { "src/lib.rs": rustFn("add", "+") + RUST_TESTS },
  names: ["tests::divides", "tests::zero"],
  guard: { name: "tests::adds" },
  command: (name) => `cargo test --lib ${name}`,
  code: (operator) => (operator ? { "src/lib.rs": rustFn("add", "+") + rustFn("divide", operator) + RUST_TESTS } : {}),
};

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

export const COMMON = { pytest, "go test": go, "cargo test": cargo };
export const OTHERS = { rspec, minitest, phpunit, ctest, bats, maven };
