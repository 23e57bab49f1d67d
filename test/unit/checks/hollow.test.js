import { expect, test } from "vitest";
import { hollow } from "../../../src/judge/proofs/hollow.ts";
import { HOLLOW_MARK } from "../../../src/toolchains/syntax/hollowing.ts";

const hollowed = async (path, after, before = null) => (await hollow([{ path, before, after }]))[0]?.text;
const load = async (after, before) =>
  import(
    /* @vite-ignore */ `data:text/javascript;base64,${Buffer.from(await hollowed("a.js", after, before)).toString("base64")}`
  );

test("added and changed functions fail, and the others work", async () => {
  const before = "export const same = (a) => a + 1;\nexport function changed() { return 1; }";
  const module = await load(
    `// é😀
    export const same = (a) =>
      a + 1 // Laid out anew.
    export function changed() { "use strict"; return 2; }
    export const curried = (a) => (b) => ({ a, b });
    export class Cart extends Array { constructor() { super() } static get size() { return 1; } }
    export async function* stream() { yield 1; }`,
    before,
  );
  expect(module.same(1)).toBe(2);
  for (const call of [module.changed, module.curried, () => new module.Cart(), () => module.Cart.size]) {
    expect(call).toThrow(HOLLOW_MARK);
  }
  await expect(module.stream().next()).rejects.toThrow(HOLLOW_MARK);
});

test("a function that the module calls while it loads fails only afterwards", async () => {
  const module = await load("export const double = (n) => n * 2;\nexport const TABLE = [1, 2].map(double);");
  expect(module.TABLE).toEqual([2, 4]);
  expect(() => module.double(1)).toThrow(HOLLOW_MARK);
});

test("a change in an inner function leaves the outer one alone", async () => {
  const shop = (price) => `export const shop = () => ({ name: () => "a", price: () => ${price} });`;
  const { name, price } = (await load(shop(2), shop(1))).shop();
  expect(name()).toBe("a");
  expect(price).toThrow(HOLLOW_MARK);
});

test("a program fails when it runs", async () => {
  await expect(load("function main() {}\nmain();")).rejects.toThrow(HOLLOW_MARK);
});

test.each([
  ["a.js", "export const RATE = 2;"],
  ["a.js", "export const SQUARES = [1, 2].map((n) => n * n);"],
  ["a.js", "function build() { return 1; }\nexport const ONE = build();"],
  ["a.ts", "export interface Cart { total(): number }\nexport declare function f(): void;"],
  ["a.py", "class Cart(Protocol):\n    def total(self): ...\nNAMES = sorted(ALL, key=lambda a: a.name)\n"],
  ["a.go", "package a\nfunc init() { rate = 2 }\n"],
  [
    "a.rs",
    "const fn two() -> u8 { 2 }\nconst TWO: u8 = two();\n#[cfg(test)]\nmod tests { fn helper() {} }\n#[test]\nfn a() {}",
  ],
  ["A.java", "interface A { int total(); }"],
  ["a.lua", "def total; 1; end"],
])("nothing to hollow in %s: %s", async (path, text) => expect(await hollowed(path, text)).toBeUndefined());

test.each([
  ["a.tsx", "export const A = <T,>(p: T) => <b>{p}</b>;", /=> \{ if \(gantryLoaded\) throw .* return \(<b>/],
  ["a.py", 'def f():\n    """Doc."""\n    yield 1\n', /"""Doc."""; \(__name__/],
  ["a.py", "class A:\n\tdef f(self):\n\t\tif 1: pass\n", /\n\t\t\(__name__.*\n\t\tif 1/],
  ["a.go", "package a\nfunc (c Cart) Total() int { return 1 }\n", /int \{ if gantryLoaded\w+ \{ panic/],
  ["a.rs", "fn f() -> impl Copy { #![allow(unused)] 1 }", /unused\)\] assert!\(false/],
  ["A.java", "class A extends B { A() { super(1); x = 1; } }", /super\(1\); if \(true\) throw/],
])("the failure's place in %s: %s", async (path, text, place) => expect(await hollowed(path, text)).toMatch(place));

test("in Python, moving a line out of a block is a change", async () => {
  const f = (indent) => `def f(a):\n    if a:\n        g()\n${indent}h()\n`;
  expect(await hollowed("a.py", f("    "), f("        "))).toContain(HOLLOW_MARK);
});
