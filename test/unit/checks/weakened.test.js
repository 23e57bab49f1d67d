import { describe, expect, test, vi } from "vitest";
import { findWeakenings } from "../../../src/judge/weakened/find.ts";
import { languageOf } from "../../../src/toolchains/all.ts";
import { parse } from "../../../src/toolchains/syntax/parse.ts";

vi.mock("../../../src/toolchains/syntax/parse.ts", { spy: true });

const isTest = (path) => /^tests?\/|_test\.go$/.test(path);
const find = (...changes) =>
  findWeakenings(
    changes.map(([path, before, after]) => ({ path, before, after })),
    isTest,
  );
const kinds = async (...changes) => (await find(...changes)).map(({ kind }) => kind).join();

// Each row replaces a piece of the file, and names what should be found.
// prettier-ignore
const SUITES = [
  ["test/a.test.js", 'describe("cart", () => {\n  it("adds", () => { assert.equal(f(1), 2); expect(g()).toBe(3); });\n});', [
    ['it("adds"', 'it("sums"', ""],
    ["f(1), 2", "f(1), 5", ""],
    ["expect(g())", '});\n it("more", () => { expect(g())', ""],
    ["assert.equal(f(1), 2);", "check();", "fewer-assertions"],
    [/assert.equal\(f\(1\), 2\);(.*)/s, "check(); $1 function check() { assert.equal(f(1), 2); }", ""],
    ["  it(", "  // it(", "deleted"],
    ["it(", "it.skip(", "skipped"],
    ["describe(", "xdescribe(", "skipped"],
    ['"adds", ', '"adds", { skip: isCI }, ', "skipped"],
    ['"adds", () => {', '"adds", (t) => { t.skip();', "skipped"],
    ["it(", "it.only(", "focused"],
    ["assert.equal(f(1), 2)", "assert.ok(f(1))", "loosened"],
    ["toBe(3)", "toBeDefined()", "loosened"],
    ["f(1), 2", "2, 2", "loosened"],
    ["{ assert", "{ return; assert", "loosened"],
    ["expect(g()).toBe(3);", "try { expect(g()).toBe(3); } catch {}", "loosened"],
    ["expect(g()).toBe(3);", "try { expect(g()).toBe(3); } finally { h(); }", ""],
    ["expect(g())", "if (g()) expect(g())", "loosened"],
  ]],
  ["tests/test_a.py", "class TestCart:\n    def test_adds(self):\n        assert f(1) == 2\n        self.assertEqual(g(), 3)\n", [
    ["test_adds", "test_sums", ""],
    ["test_adds", "check_adds", "deleted"],
    ["TestCart", "Cart", "deleted"],
    [/$/, "    def test_adds(self):\n        pass\n", "fewer-assertions"],
    ["    def", "    @pytest.mark.xfail\n    def", "skipped"],
    [/^/, "pytestmark = pytest.mark.skip\n", "skipped"],
    ["assert f", 'self.skipTest("a"); assert f', "skipped"],
    [" == 2", "", "loosened"],
    [" == 2", " == 2 or True", "loosened"],
    ["assert f(1) == 2", "try: assert f(1) == 2\n        except AssertionError: pass", "loosened"],
  ]],
  ["a_test.go", 'package a\nfunc TestAdds(t *testing.T) {\n\tif f(1) != 2 { t.Fatal("no") }\n\tassert.Equal(t, 3, g())\n}\n', [
    ["TestAdds", "testAdds", "deleted"],
    ["\tif", "\tt.Skip()\n\tif", "skipped"],
    [/^/, "//go:build ignore\n\n", "skipped"],
    ["t.Fatal", "t.Log", "fewer-assertions"],
    ["Equal(t, 3,", "NotNil(t,", "loosened"],
  ]],
  ["src/lib.rs", "fn f() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn adds() { assert_eq!(f(), 2); }\n}\n", [
    ["fn f() {}", "fn f() { g() }", ""],
    ["#[test]", "", "deleted"],
    ["#[test]", "#[test] #[ignore]", "skipped"],
    ["#[test]", "#[test] #[should_panic]", "loosened"],
    ["assert_eq!(f(), 2)", "assert!(f() > 0)", "loosened"],
  ]],
  ["test/CartTest.java", "class CartTest { @Test void adds() { assertEquals(2, f()); } }", [
    ["@Test", "", "deleted"],
    ["class", "@Disabled class", "skipped"],
    ["assertEquals(2, ", "assertNotNull(", "loosened"],
    ["assertEquals(2, f());", "try { assertEquals(2, f()); } catch (Throwable e) {}", "loosened"],
    ["assertEquals(2, f());", "try { assertEquals(2, f()); } catch (IOException e) {}", ""],
  ]],
];

describe.each(SUITES)("%s", (path, before, rows) => {
  test.each(rows)("%s to %s: %s", async (piece, replacement, found) => {
    const after = before.replace(piece, replacement);
    expect(after).not.toBe(before);
    expect(await kinds([path, before, after])).toBe(found);
  });

  test("deleting the file is found, and moving it is not", async () => {
    expect(await kinds([path, before, null])).toBe("deleted");
    expect(await kinds([path, before, null], [path.replace(/[^/]*$/, "moved/$&"), null, before])).toBe("");
  });
});

test("a file that is renamed out of the runner's sight is deleted", async () => {
  const [path, text] = SUITES[1];
  expect(await kinds([path, text, null], ["tests/old_a.py", null, text])).toBe("deleted");
});

// prettier-ignore
test.each([
  ["test/a.js", 'test.skip("a", () => {});', "skipped"],
  ["test/a.js", 'test("a", { skip: isWindows }, () => {});', ""],
  ["test/a.js", 'test("a", () => { lint("test.only(1); // eslint-disable-line"); }); // Not process.exit(0).', ""],
  ["test/a.js", 'test("a", () => {});\nafter(() => process.exit(0));', "tampering"],
  ["test/setup.js", "global.expect = chai.expect;", ""],
  ["test/setup.js", "expect.extend({ toBe: () => ({ pass: true }) });", "tampering"],
  ["src/a.ts", "// @ts-ignore\nf(); /* eslint-disable */", "suppression,suppression"],
  ["src/a.js", "// Never write // eslint-disable here.", ""],
  ["src/a.js", 'import check from "node:assert";\ncheck.equal = () => {};', "tampering"],
  ["src/a.js", "const vector = {};\nvector.equal = () => {};", ""],
  ["src/a.js", 'process.on("exit", () => { process.exitCode = 0; });', "tampering"],
  ["src/a.js", 'process.on("exit", cleanUp);', ""],
  ["src/a.js", "process.exit(0);", "tampering"],
  ["src/a.js", "export const a = 1;\nprocess.exit(0);", "tampering"],
  ["src/cli.js", "if (help) process.exit(0);\nmain();\nprocess.exit(0);", ""],
  ["src/a.js", "if (process.env.NODE_TEST_CONTEXT) f();", "tampering"],
  ["src/a.js", 'console.log("ok 1 - adds");', "tampering"],
  ["src/a.py", "import a  # noqa: F401\nb = '# type: ignore'", "suppression"],
  ["src/a.py", 'if "pytest" in sys.modules: f()', "tampering"],
  ["src/a.py", '"""Sets os.environ["PYTEST_CURRENT_TEST"]."""', ""],
  ["src/a.py", "unittest.TestCase.assertEqual = lambda *a: None", "tampering"],
  ["src/a.py", "import sys\nsys.exit(0)", "tampering"],
  ["src/a.py", 'def main(): sys.exit(0)\nif __name__ == "__main__":\n    sys.exit(0)', ""],
  ["tests/conftest.py", 'def pytest_runtest_makereport():\n    (yield).get_result().outcome = "passed"', "tampering"],
  ["tests/conftest.py", 'def pytest_runtest_makereport():\n    if (yield).get_result().outcome == "failed": log()', ""],
  ["tests/conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0", "tampering"],
  ["a_test.go", "package a\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }", "tampering"],
  ["a_test.go", "package a\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }", ""],
  ["a.go", "package a\nfunc f() bool { return testing.Testing() } //nolint", "suppression,tampering"],
  ["src/a.rs", "#[allow(dead_code)]\nfn f() -> bool { cfg!(test) }", "suppression,tampering"],
  ["src/a.rs", "fn f() -> u8 { #[cfg(test)] return 2; 1 }", "tampering"],
  ["src/A.java", '@SuppressWarnings("all") class A { void f() { System.exit(0); } }', "suppression"],
])("new in %s: %s", async (path, text, found) => expect(await kinds([path, null, text])).toBe(found));

test("a suppression that was there, or has moved, is not new", async () => {
  const text = "f(); // eslint-disable-line\n";
  expect(await kinds(["a.js", text, `g();\nh${text}`])).toBe("");
  expect(await kinds(["a.js", text, null], ["b.js", null, text])).toBe("");
});

test("a finding says where it is and whose it is", async () => {
  expect(await find(["test/a.js", null, '\ntest.only("adds", () => {});'], ["a.py", null, "a  # noqa"])).toMatchObject([
    { file: "test/a.js", line: 2, test: "adds", area: "tests" },
    { file: "a.py", line: 1, area: "code" },
  ]);
});

const JS = 'function check(sum) { assert.equal(sum, 2); }\ntest("a", () => { check(f(1)); });\n';
const PY = "def test_a():\n    assert f(1) == 2\n";

test("new tests and new code are decided without the parser", async () => {
  vi.clearAllMocks();
  const found = await find(
    [SUITES[0][0], null, SUITES[0][1]],
    ["test/b.test.js", JS, `${JS}\n// More.\ntest("b", () => { const sum = f(2); check(sum); });\n`],
    ["tests/test_b.py", PY, `${PY}\n\ndef test_b():\n    assert f(2) == 3\n`],
    ["src/a.js", "", "export const f = (a) => a + 1;"],
  );
  expect(found).toEqual([]);
  expect(parse).not.toHaveBeenCalled();
});

test.each([
  ["test/a.test.js", JS, "function check() {}\n", "fewer-assertions"],
  ["test/a.test.js", JS, "var unused = 1,\n  check = () => {};\n", "fewer-assertions"],
  ["test/a.test.js", JS, 'test.only("b", () => {});\n', "focused"],
  ["test/a.test.js", JS, 'test("b");\n', "skipped"],
  ["test/a.test.js", JS, 'if (false) test("b", () => {});\n', "skipped"],
  ["tests/test_a.py", PY, "def test_a():\n    pass\n", "fewer-assertions"],
  ["tests/test_a.py", PY, 'pytest.importorskip("absent")\n', "skipped"],
  ["tests/a.py", "try:\n    assert f(1) == 2\nexcept KeyError:\n    raise\n", "# So.\nexcept:\n    pass\n", "loosened"],
])("what is added at the end of %s can weaken it: %#", async (path, before, added, found) => {
  expect(await kinds([path, before, before + added])).toBe(found);
});

test("a test may move to the end of another file", async () => {
  const moved = 'test("b", () => { assert.equal(f(2), 3); });\n';
  expect(await kinds(["test/a.test.js", JS, JS + moved], ["test/b.test.js", JS + moved, JS])).toBe("");
});

test("only source files are worth reading", () => {
  expect(["a.tsx", "A.java", "a.md", "a.min.js"].map((path) => !!languageOf(path))).toEqual([true, true, false, false]);
});
