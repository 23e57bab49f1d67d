import { expect, test } from "vitest";
import { exportChanges } from "../../../src/judge/rules/exports.ts";

const changes = async (files) =>
  (await exportChanges(Object.entries(files).map(([path, [before, after]]) => ({ path, before, after })))).map(
    ({ message }) => message,
  );

test.each([
  [
    "a.ts",
    "export function add(a: number) {}\nexport const b = 1;",
    "export function add(a: string) {}",
    ["`add(a: number)` is now `add(a: string)`.", "`b` is gone."],
  ],
  ["a.js", "export function f(a) { return 1 }", "const g = (a) => 2;\nexport { g as f };\nexport const more = 1;", []],
  [
    "a.js",
    "function f(a) {}\nmodule.exports = { f, g() {} };",
    "async function f(a) {}\nmodule.exports = { f };",
    ["`f(a)` is now `async f(a)`.", "`g` is gone."],
  ],
  ["a.js", "export class C { m(a) {} #p() {} _q() {} }", "export class C { m(a, b) {} }", ["`m(a)` is now `m(a, b)`."]],
  ["a.js", "export class C { m() {} }", "", ["`C` is gone."]],
  ["a.js", "export const a = 1;", "export const a = ((;", []],
  [
    "a.py",
    "from os import path\ndef f(a):\n  def inner(): pass\ndef _p(): pass\nclass C:\n  def m(self): pass\n",
    "def f(a, b=1): pass\nclass C: pass\n",
    ["`def f(a)` is now `def f(a, b=1)`.", "`C.m` is gone."],
  ],
  [
    "a.go",
    "package a\nfunc (s *S) M(a int) {}\nfunc low() {}\ntype S struct{ a int }",
    "package a\ntype S struct{ b int }",
    ["`S.M` is gone."],
  ],
  [
    "a.rs",
    "pub struct S;\nimpl S { pub fn m(&self) {} fn p(&self) {} }\npub(crate) fn c() {}",
    "pub struct S;\nimpl S { pub fn m(&mut self) {} }",
    ["`pub fn m(&self)` is now `pub fn m(&mut self)`."],
  ],
  [
    "A.java",
    "public class A { public void m(int a) {} public void m() {} void p() {} }",
    "public class A { public void m() {} }",
    ["`public void m(int a)` is gone."],
  ],
  [
    "A.cs",
    "public class A { public int M(int a) { return a; } }",
    "public class A { private int M(int a) { return a; } }",
    ["`A.M` is gone."],
  ],
  [
    "a.php",
    "<?php class A { function m($a) {} private function p() {} }",
    "<?php class A { function m($a, $b) {} }",
    ["`function m($a)` is now `function m($a, $b)`."],
  ],
  [
    "a.rb",
    "class A\n  def m(a)\n    a\n  end\n  private\n  def p\n    1\n  end\nend\n",
    "class A\n  def n(a)\n    a\n  end\nend\n",
    ["`A.m` is gone."],
  ],
])("%s: %j to %j", async (file, before, after, expected) => {
  expect(await changes({ [file]: [before, after] })).toEqual(expected);
});

test("a name that has moved is reported only if it is no longer offered where it was", async () => {
  const js = "export const f = (a) => a;";
  expect(await changes({ "a.js": [js, ""], "b.js": [null, js] })).toEqual(["`f` has moved to `b.js`."]);
  expect(await changes({ "a.js": [js, 'export * from "./b.js";'], "b.js": [null, js] })).toEqual([]);
  expect(
    await changes({ "a.py": ["def f(): pass\n", "from b import f\n"], "b.py": [null, "def f(): pass\n"] }),
  ).toEqual([]);
  const go = "package a\nfunc F() {}";
  expect(await changes({ "a.go": [go, "package a"], "b.go": [null, go] })).toEqual([]);
});
