// `gantry check --only strength` with each language's real tools. The first function is tested, and the second is not.
import { expect, test } from "vitest";
import { project } from "../../kit/project.js";
import { TOOLS_ENV } from "./install.mjs";

const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>calc</artifactId><version>1</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope></dependency></dependencies>
  <build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build></project>\n`;

const STACKS = {
  javascript: {
    check: "node --test",
    "calc.js": "exports.add = (a, b) => a + b;\nexports.sub = (a, b) => a - b;\n",
    "test/calc.test.js":
      'require("node:test")("adds", () => require("assert").equal(require("../calc.js").add(2, 3), 5));\n',
  },
  python: {
    check: "python3 -m unittest",
    "calc.py": "def add(a, b): return a + b\ndef sub(a, b): return a - b\n",
    "test_calc.py":
      "import calc, unittest\nclass T(unittest.TestCase):\n  def test_adds(self): self.assertEqual(calc.add(2, 3), 5)\n",
  },
  go: {
    check: "go test ./...",
    "calc.go": "package calc; func Add(a, b int) int { return a + b }\nfunc Sub(a, b int) int { return a - b }\n",
    "go.mod": "module calc\n\ngo 1.19\n",
    "calc_test.go":
      'package calc\nimport "testing"\nfunc TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fatal("wrong") } }\n',
  },
  rust: {
    check: "cargo test --offline",
    "src/lib.rs":
      "pub fn add(a: i32, b: i32) -> i32 { a + b }\npub fn sub(a: i32, b: i32) -> i32 { a - b }\n#[test]\nfn adds() { assert_eq!(add(2, 3), 5); }\n",
    "Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\n',
  },
  java: {
    check: "mvn -B -o -Dmaven.repo.local=/usr/share/maven-repo test",
    "src/main/java/Calc.java":
      "class Calc { static int add(int a, int b) { return a + b; }\n  static int sub(int a, int b) { return a - b; } }\n",
    "pom.xml": POM,
    "src/test/java/CalcTest.java":
      "import org.junit.*;\npublic class CalcTest { @Test public void adds() { Assert.assertEquals(5, Calc.add(2, 3)); } }\n",
  },
  ruby: {
    check: "rspec",
    "lib/calc.rb": "def add(a, b) = a + b\ndef sub(a, b) = a - b\n",
    "spec/calc_spec.rb": 'require "calc"\nRSpec.describe("add") { it("adds") { expect(add(2, 3)).to eq(5) } }\n',
  },
  php: {
    check: "phpunit tests",
    "src/calc.php": "<?php function add($a, $b) { return $a + $b; }\nfunction sub($a, $b) { return $a - $b; }\n",
    "tests/CalcTest.php":
      '<?php\nrequire_once __DIR__ . "/../src/calc.php";\nclass CalcTest extends PHPUnit\\Framework\\TestCase { function testAdds() { $this->assertSame(5, add(2, 3)); } }\n',
  },
  c: {
    check: "cmake -S . -B build && cmake --build build && ctest --test-dir build",
    "calc.c": "int add(int a, int b) { return a + b; }\nint sub(int a, int b) { return a - b; }\n",
    "CMakeLists.txt":
      "cmake_minimum_required(VERSION 3.20)\nproject(calc C)\nenable_testing()\nadd_executable(adds calc_test.c calc.c)\nadd_test(NAME adds COMMAND adds)\n",
    "calc_test.c": "int add(int, int);\nint main(void) { return add(2, 3) != 5; }\n",
  },
};

test.each(Object.entries(STACKS))("%s", async (_, { check, ...files }) => {
  const p = project({
    files: { ".gitignore": "target\nbuild\nCargo.lock\n" },
    config: { checks: { unit: check } },
    env: TOOLS_ENV,
  });
  p.git("switch", "-qc", "mine");
  p.commit("Add the calculator", files);
  const [result] = (await p.json("check", "--only", "strength")).checks;
  expect(result).toMatchObject({
    summary: "the tests caught 1 of 2 faults in the changed lines",
    findings: [
      { file: Object.keys(files)[0], line: 2, message: expect.stringMatching(/`\$?a - \$?b` becomes `\$?a \+ \$?b`/) },
    ],
  });
});
