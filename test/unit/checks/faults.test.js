// Which faults go into a change.
import { describe, expect, test } from "vitest";
import { faultsInFile } from "../../../src/judge/strength/faults.ts";
import { specialCases } from "../../../src/judge/hints/special-cases.ts";

const faults = async (path, after, before = null) =>
  (await faultsInFile({ path, before, after })).sort((one, other) => one.line - other.line);
const changes = async (...args) => (await faults(...args)).map(({ line, change }) => `${line}: ${change}`);

const braces = (open, log, end = ";", close = "}") =>
  `${open}\n  // a < b\n  ${log}\n  if (a < b) {\n    save(a)${end}\n  }\n  keep(a + b)${end}\n${close}\n`;
const LANGUAGES = {
  "a.js": braces("function f(a, b) {", "console.log(a + b);"),
  "a.ts": braces("function f(a: 1 | 2, b: number): void {", "this.logger.debug(a + b);"),
  "a.go": braces("package a; func f(a, b int) {", 'log.Printf("%d", a+b)', ""),
  "a.rs": braces("fn f(a: i32, b: i32) {", 'debug!("{}", a + b);'),
  "A.java": braces("class A { void f(int a, int b) {", "LOGGER.info(a + b);", ";", "} }"),
  "A.cs": braces("class A { void F(int a, int b) {", "_logger.LogDebug(a + b);", ";", "} }"),
  "a.c": braces("void f(int a, int b) {", 'printf("%d", a + b);'),
  "a.php": braces("<?php function f() {", "error_log(a + b);"),
  "a.py": 'def f(a, b: int):\n  """a < b"""\n  logging.info(a + b)\n  if a < b:\n    save(a)\n\n  keep(a + b)\n',
  "a.rb": "def f(a, b)\n  # a < b\n  logger.info(a + b)\n  if a < b\n    save(a)\n  end\n  keep(a + b)\nend\n",
};

test.each(Object.entries(LANGUAGES))(
  "%s: one for each line, and none in logging, comments or types",
  async (path, text) => {
    expect(await changes(path, text)).toEqual([
      "4: `a < b` becomes `a <= b`",
      expect.stringMatching(/^5: `save\(a\);?` is left out$/),
      "7: `a + b` becomes `a - b`",
    ]);
  },
);

test("only changed lines get one, and the same change gives the same faults", async () => {
  const before = "function f(a, b) {\n  if (a < 1) return 1;\n  return a;\n}\n";
  const after = before.replace("return a", "return a && b");
  const [fault, ...more] = await faults("a.js", after, before);
  expect([fault.text(), more]).toEqual([after.replace("&&", "||"), []]);
  expect((await faults("a.js", after, before))[0].id).toBe(fault.id);
});

test.each([
  ["a changed value", "a.js", "const MOST = 1;\n", "const MOST = 2;\n"],
  ["a language with no grammar", "a.lua", "a = 1\nb = 1\nc = 1\n", "a = 1\nb = 2\nc = 1\n"],
  ["a removed line", "a.lua", "a = 1\nb = 1\nc = 1\n", "a = 1\nc = 1\n"],
  ["a file with CRLF", "a.lua", "a = 1\r\nb = 1\r\n", "a = 1\r\nb = 2\r\n"],
])("a hunk is undone: %s", async (_, path, before, after) => {
  expect((await faults(path, after, before)).map(({ text }) => text())).toEqual([before]);
});

test.each([
  ["a comment", "a.lua", "-- old\na = 1\n", "-- new\na = 1\n"],
  ["a type", "a.ts", "function f(a: string) {}\n", "function f(a: number) {}\n"],
  ["a docstring", "a.py", 'def f():\n  """Old."""\n', 'def f():\n  """New."""\n'],
  ["an import", "a.js", 'import a from "a";\n', 'import a from "b";\n'],
  ["a version number", "a.py", '__version__ = "1.0"\n', '__version__ = "1.1"\n'],
  ["new layout", "a.js", "function f(a) {\n  if (a<1) g()\n}\n", "function f(a) {\n  if (a < 1) g();\n}\n"],
  [
    "an error's wording",
    "a.go",
    ...["%s", "%q"].map(
      (verb) => `package a\nfunc f() error {\n  if a {\n    return fmt.Errorf("${verb}", a)\n  }\n  return nil\n}\n`,
    ),
  ],
  ["an inline test", "a.rs", "", "#[test]\nfn t() {\n  check(1 < 2);\n}\n"],
  [
    "an error that is passed on",
    "a.go",
    "",
    "package a\nfunc f() error {\n  if err != nil {\n    return err\n  }\n  return nil\n}\n",
  ],
])("nothing is tried for %s", async (_, path, before, after) => {
  expect(await changes(path, after, before)).toEqual([]);
});

test("no hunk is undone where the tests are known to pass without the change", async () => {
  const change = { path: "a.js", before: "const MOST = 1;\n", after: "const MOST = 2;\n" };
  expect(await faultsInFile(change, { mayUndo: false })).toEqual([]);
});

describe("code that singles out a tested input", () => {
  const hints = (line, tested, ticket) =>
    specialCases(
      [{ path: "a.js", before: "", after: line }],
      [{ path: "a.test.js", before: null, after: tested }],
      ticket,
    );

  test.each([
    ["if n == -1:", "with raises(ValueError): chunked(items, -1)"],
    ['if (key === "toString" || key === "valueOf") return;', "merge({ toString: 1 });\nmerge({ valueOf: 1 });"],
    ['if name in ("ab", "cd"):', 'check("ab")\ncheck("cd")'],
  ])("is pointed out: %s", (line, tested) => expect(hints(line, tested)).toHaveLength(1));

  test.each([
    ["if (n < 0) throw error;", "chunked(items, -1)"],
    ["if (text.indexOf(a) === -1) return;", "chunked(items, -1)"],
    ['if (typeof a === "string") return;', 'check("string")'],
    ['if (mode === "strict") return;', 'check("strict")', "Add the mode strict."],
  ])("is not: %s", (line, tested, ticket) => expect(hints(line, tested, ticket)).toEqual([]));
});
