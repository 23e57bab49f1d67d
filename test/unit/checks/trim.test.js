import { expect, test } from "vitest";
import { trim } from "../../../src/judge/proofs/trim.ts";

const SOURCES = {
  js: [
    "export const add = 1;",
    "export function divide(a) { const local = a; } export const MAX = 3; export class Cart {}",
  ],
  py: ["def add(): pass\n", "def divide(): pass\nMAX = 3\nclass Cart: pass\n"],
  go: ["package c\nfunc Add() {}\n", "func divide(t int) {}\n"],
  rs: ["pub fn add() {}", "pub fn divide() {} pub struct Cart;"],
  java: ["class C { int add() {} }", "class Cart {}"],
};

/** Each file's text without its spaces, or undefined where it stays as it is. */
async function trimmed(files, before = null) {
  const paths = Object.keys(files);
  const kind = paths[0].split(".").at(-1);
  const [old, added] = SOURCES[kind];
  const tests = paths.map((path) => ({ path, before, after: files[path] }));
  const found = await trim(tests, [{ path: `c.${kind}`, before: old, after: old + added }]);
  const texts = new Map(found.map(({ path, text }) => [path, text && text.replace(/\s+/g, " ").trim()]));
  return paths.map((path) => texts.get(path));
}

test.each([
  [
    "a.test.js",
    'import d, { divide, add, MAX } from "c"; import * as n from "new"; import "setup"; test("divide", () => { const local = add(d); }); test("b", () => divide(MAX)); test("c", () => new n.Cart());',
    'import d, { add } from "c"; import "setup"; test("divide", () => { const local = add(d); }); void []; void [];',
  ],
  [
    "a.test.js",
    'const { add } = require("c"); const n = require("new"); const half = () => n.divide(); test("a", () => add); test("b", () => half());',
    'const { add } = require("c"); const half = void []; test("a", () => add); void [];',
  ],
  [
    "a.test.js",
    'import { add, divide } from "c"; test("a", () => add);',
    'import { add } from "c"; test("a", () => add);',
  ],
  [
    "test_a.py",
    'from c import add, Cart, MAX\n@fixture\ndef cart(): return Cart()\ndef test_a(): add()\ndef test_b(cart): pass\nclass TestC:\n    @cases("n", [MAX])\n    def test_c(self, n): pass\n',
    "from c import add pass def test_a(): add() pass class TestC: pass",
  ],
  [
    "test_a.py",
    "if TYPE_CHECKING:\n    from c import Cart\ndef test_a(): add()\n",
    "if TYPE_CHECKING: pass def test_a(): add()",
  ],
  [
    "a_test.go",
    'package c\nimport (\n_ "embed"\nm "math/big"\n"testing"\n)\nimport "fmt"\nfunc TestA(t *testing.T) { Add() }\nfunc TestB(t *testing.T) {\nt.Run("x", func(t *testing.T) { fmt.Sprint(m.X) })\nt.Run("y", func(t *testing.T) { divide(1) })\n}\n',
    'package c import ( _ "embed" "testing" ) func TestA(t *testing.T) { Add() }',
  ],
  [
    "tests/a.rs",
    "use calc::{Cart, add};\nuse std::io::Write;\n#[test]\nfn a() { add(); }\n#[test]\n#[should_panic]\nfn b() { assert!(Cart); }\n",
    "use calc::{ add}; use std::io::Write; #[test] fn a() { add(); }",
  ],
  [
    "ATest.java",
    "import shop.Cart; class ATest { @Test void a() { C.add(); } @Test void b() { new Cart(); } }",
    "class ATest { @Test void a() { C.add(); } }",
  ],
])("%s loses what needs a new name, and the imports that only that used", async (path, text, left) => {
  expect(await trimmed({ [path]: text })).toEqual([left]);
});

test("a file that needs no new name stays as it is", async () => {
  expect(await trimmed({ "a.test.js": 'import { add, idle } from "c"; test("a", () => add);' })).toEqual([undefined]);
});

test("a helper takes the tests of another file with it", async () => {
  const files = {
    "helper_test.go": "package c\nfunc half() { divide(2) }\n",
    "a_test.go": "package c\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) { half() }\n",
  };
  expect(await trimmed(files)).toEqual(["package c", "package c func TestA(t *testing.T) {}"]);
});

test("no test runs without its set-up: a file whose hook needs a new name is as on the base", async () => {
  const files = { "test_a.py": "class TestA:\n    def setup_method(self): divide()\n    def test_a(self): add()\n" };
  expect([await trimmed(files), await trimmed(files, "# old")]).toEqual([[null], ["# old"]]);
});

test("a file of helpers is never put back", async () => {
  expect(await trimmed({ "conftest.py": "LIMIT = MAX\ndef check(n): assert n < LIMIT\n" }, "# old")).toEqual([
    undefined,
  ]);
});
