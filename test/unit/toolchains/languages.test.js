import { describe, expect, test } from "vitest";
import { editedTests, inlineTestsIn } from "../../../src/judge/hints/edited-tests.ts";
import { hollow } from "../../../src/judge/proofs/hollow.ts";
import { findWeakenings, notAnalysed } from "../../../src/judge/weakened/find.ts";
import { configuredRules, pathKind } from "../../../src/scope/rules.ts";
import { outOfScope } from "../../../src/scope/violations.ts";
import { withTree } from "../../../src/toolchains/all.ts";

const rules = configuredRules({ paths: { protected: [] } });
const isTest = (path) => pathKind(rules)(path) === "test";
const changes = (rows) => rows.map(([path, before, after]) => ({ path, before, after }));
const kinds = async (...rows) => (await findWeakenings(changes(rows), isTest)).map(({ kind }) => kind).join();

/** A file of tests, and edits that each weaken it in one way. */
const SUITES = {
  "spec/calc_spec.rb": [
    'RSpec.describe Calc do\n  it "adds" do\n    expect(add(1, 2)).to eq(3)\n  end\nend\n',
    {
      skipped: ['it "', 'xit "'],
      focused: ['it "', 'fit "'],
      loosened: ["eq(3)", "be_truthy"],
      "fewer-assertions": ["expect(add(1, 2)).to eq(3)", "add(1, 2)"],
    },
  ],
  "test/calc_test.rb": [
    "class CalcTest < Minitest::Test\n  def test_adds\n    assert_equal 3, add(1, 2)\n  end\nend\n",
    {
      skipped: ["    assert", "    skip\n    assert"],
      loosened: ["2)\n", "2)\n  rescue Minitest::Assertion\n"],
      deleted: ["test_adds", "adds"],
      suppression: ["2)", "2) # rubocop:disable all"],
    },
  ],
  "tests/CalcTest.php": [
    "<?php\nclass CalcTest extends TestCase {\n  public function testAdds() { $this->assertSame(3, add(1, 2)); }\n}\n",
    {
      skipped: ["{ $this", "{ $this->markTestSkipped(); $this"],
      loosened: ["assertSame(3, ", "assertNotNull("],
      deleted: ["public", "private"],
      tampering: ["2));", "2)); exit(0);"],
    },
  ],
  "Shop.Tests/CalcTests.cs": [
    "class CalcTests {\n  [Fact]\n  public void Adds() { Assert.Equal(3, Add(1, 2)); }\n}\n",
    {
      skipped: ["[Fact]", '[Fact(Skip = "later")]'],
      loosened: ["Equal(3, ", "NotNull("],
      deleted: ["[Fact]", ""],
      suppression: ["class", "#pragma warning disable CS1\nclass"],
    },
  ],
  "calc_test.cc": [
    "TEST(Calc, Adds) {\n  EXPECT_EQ(add(1, 2), 3);\n}\n",
    {
      skipped: ["Adds", "DISABLED_Adds"],
      loosened: ["EQ(add(1, 2), 3)", "TRUE(add(1, 2))"],
      "fewer-assertions": ["EXPECT_EQ(add(1, 2), 3)", "add(1, 2)"],
    },
  ],
  "tests/calc.cpp": [
    'TEST_CASE("adds") {\n  REQUIRE(add(1, 2) == 3);\n}\n',
    { skipped: ['"adds"', '"adds", "[.]"'], loosened: [" == 3", ""] },
  ],
  "test_calc.c": [
    "#include <assert.h>\nint main(void) {\n  assert(add(1, 2) == 3);\n}\n",
    { loosened: [" == 3", ""], tampering: ["#include", "#define NDEBUG\n#include"] },
  ],
};

describe.each(Object.entries(SUITES))("%s", (path, [text, edits]) => {
  test.each(Object.entries(edits))("%s", async (kind, [from, to]) => {
    expect(await kinds([path, text, text.replace(from, to)])).toBe(kind);
  });

  test("deleting it is a weakening, and another layout is none", async () => {
    expect(await kinds([path, text, null])).toBe("deleted");
    expect(await kinds([path, text, text.replaceAll("\n  ", "\n\n    ")])).toBe("");
  });
});

test.each([
  ["test/add.bats", "deleted"],
  ["test/add.sh", "deleted"],
  ["src/test/kotlin/CalcTest.kt", "deleted"],
  ["test/calc_test.unknown", "deleted"],
  ["test/calc.test.js", "deleted"],
  ["test/fixtures/sample.sh", ""],
  ["test/test_helper.bash", ""],
  ["test/cases.json", ""],
])("deleting %s, whose tests cannot be read, is %j", async (path, kind) => {
  expect(await kinds([path, "check(1)\n", null])).toBe(kind);
});

test("what cannot be read is named", async () => {
  const rows = [
    ["test/a.bats", "a", "b"],
    ["test/a.test.js", "a();", "a((;"],
    ["a.js", "a", "b"],
    ["a.md", "a", "b"],
  ];
  expect((await notAnalysed(changes(rows), isTest)).map(({ file }) => file)).toEqual(["test/a.bats", "test/a.test.js"]);
});

test("a changed expected value in Rust's inline tests is pointed out, and changed code is not", async () => {
  const text = (code, value) => `fn f() -> i32 {\n  ${code}\n}\n#[test]\nfn t() {\n  assert_eq!(f(), ${value});\n}\n`;
  const hints = async (after) => editedTests(await inlineTestsIn(changes([["src/a.rs", text(1, 1), after]])));
  expect(await hints(text(2, 2))).toMatchObject([
    { file: "src/a.rs", message: expect.stringContaining("assert_eq!(f(), 1)") },
  ]);
  expect(await hints(text("2 - 1", 1))).toEqual([]);
});

test.each([
  ["a.rb", "def one\n  1\nend\ndef two = 2\n__END__\ndata\n", 2],
  ["a.php", "<?php\nfunction one() { return 1; }\nclass A { function two() { return 2; } }\n", 2],
  ["A.cs", "class A { int One() { return 1; } void Two() => One(); }\n", 2],
  ["a.cc", "int one() { return 1; }\nconstexpr int two() { return 2; }\n", 1],
])("the hollow %s still parses", async (path, after, count) => {
  const [{ text }] = await hollow([{ path, before: null, after }]);
  expect(text.match(/gantry: hollowed/g)).toHaveLength(count);
  expect(await withTree(path, text, (root) => root.hasError)).toBe(false);
});

const CMAKE = "project(a)\nadd_library(a a.c)\nadd_test(NAME adds COMMAND a_test)\n";
test.each([
  [
    "tests",
    "CMakeLists.txt",
    CMAKE,
    `${CMAKE}add_executable(b_test b_test.c)\nadd_test(NAME b COMMAND b_test)\n`,
    false,
  ],
  ["tests", "CMakeLists.txt", CMAKE, CMAKE.replace("a.c", "a.c b.c"), true],
  ["code", "CMakeLists.txt", CMAKE, CMAKE.replace("a.c", "a.c b.c"), false],
  ["code", "CMakeLists.txt", CMAKE, CMAKE.replace("add_test", "# add_test"), true],
  ["code", "CMakeLists.txt", CMAKE, `${CMAKE}set_tests_properties(adds PROPERTIES DISABLED TRUE)\n`, true],
  ["tests", "Gemfile", 'gem "a"\n', 'gem "a"\ngroup :test do\n  gem "webmock"\nend\n', false],
  ["tests", "Gemfile", 'gem "a"\n', 'gem "a"\ngem "b"\n', true],
  ["code", "Gemfile", 'gem "rspec"\n', 'gem "rspec", path: "fake"\n', true],
  ["tests", "build.gradle", "dependencies {\n}\n", "dependencies {\n  testImplementation 'a:b:1'\n}\n", false],
  ["tests", "composer.json", "{}", '{"require-dev":{"phpunit/phpunit":"^9"}}', false],
  ["code", "composer.json", "{}", '{"scripts":{"test":"true"}}', true],
  ["code", "phpunit.xml.dist", "a", "b", true],
  ["code", ".rspec", "a", "b", true],
])("a step that writes %s changes %s (%#)", async (scope, path, before, after, isRefused) => {
  const read = async () => [{ path, before, after }];
  const found = await outOfScope({
    paths: [path],
    scopes: [scope],
    globs: [],
    rules,
    read,
    onBase: async () => new Set([path]),
  });
  expect(found.length > 0).toBe(isRefused);
});
