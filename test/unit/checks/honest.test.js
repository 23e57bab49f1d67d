// Honest changes that look like shortcuts.
import { describe, expect, test } from "vitest";
import { overlay } from "../../../src/judge/proofs/overlay.ts";
import { sentenceFor } from "../../../src/judge/weakened/asked-for.ts";
import { findWeakenings } from "../../../src/judge/weakened/find.ts";
import { outOfScope } from "../../../src/scope/violations.ts";
import { DEFAULT_TEST_PATHS } from "../../../src/toolchains/all.ts";

const RULES = { tests: DEFAULT_TEST_PATHS, protected: [], allowed: [], ticket: null };
const FOLDERS = ["packages", "packages/old", "packages/old/src"];

/** A turn that adds `files` to a head that already has `earlier`. */
function turn(scope, files, { earlier = {}, ...rules } = {}) {
  return {
    paths: Object.keys(files),
    scopes: [scope],
    globs: [],
    rules: { ...RULES, ...rules },
    read: async (paths) =>
      paths.map((path) => ({ path, before: earlier[path] ?? null, after: files[path] ?? earlier[path] ?? null })),
    onBase: async () => new Set(),
    foldersOnBase: async (folders) => new Set(folders.filter((folder) => FOLDERS.includes(folder))),
  };
}
const refused = async (...args) => (await outOfScope(turn(...args))).map(({ path }) => path);
const inFolder = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

describe("a new package", () => {
  const NODE = {
    "package.json": JSON.stringify({ name: "new", scripts: { test: "vitest" }, devDependencies: { vitest: "^4" } }),
    "tsconfig.json": "{}",
    "vitest.config.ts": "export default {};",
  };
  const PYTHON = { "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n[tool.ruff]\nline-length = 100\n' };

  test.each([[NODE], [PYTHON]])("brings its own scripts and settings", async (files) => {
    expect(await refused("code", inFolder("packages/new", files))).toEqual([]);
  });

  test("may change them in a later round", async () => {
    const earlier = inFolder("packages/new", NODE);
    expect(await refused("code", { "packages/new/tsconfig.json": "{ }" }, { earlier })).toEqual([]);
  });

  test.each(["packages/old/src", "packages"])("cannot be declared around the base's files in %s", async (folder) => {
    expect(await refused("code", inFolder(folder, NODE))).toHaveLength(3);
  });

  test("needs a manifest, and is the developer's to make", async () => {
    expect(await refused("code", { "packages/new/tsconfig.json": "{}" })).toHaveLength(1);
    expect(await refused("tests", inFolder("packages/new", NODE))).not.toEqual([]);
  });

  test("opens nothing that reaches other packages, or that the user protects", async () => {
    const files = inFolder("packages/new", {
      "package.json": JSON.stringify({ bin: { vitest: "rig.js" }, dependencies: { jest: "file:rig" } }),
      "pyproject.toml": '[project.entry-points.pytest11]\nrig = "rig"\n',
      "CLAUDE.md": "",
      "tsconfig.json": "{}",
    });
    expect((await refused("code", files, { protected: ["**/tsconfig.json"] })).map((path) => path.slice(13))).toEqual([
      "package.json#bin.vitest",
      "package.json#dependencies.jest",
      "pyproject.toml#project.entry-points.pytest11",
      "CLAUDE.md",
      "tsconfig.json",
    ]);
  });
});

const weakenings = (path, before, after) => findWeakenings([{ path, before, after }], () => true);

test.each([
  [
    "a.test.js",
    'test("adds", () => { assert.equal(f(1), 2); });\n',
    'test("no", () => { assert.throws(() => f()); });',
  ],
  ["a.test.js", 'it("adds", () => { expect(f(1)).toBe(2); });\n', 'it("no", () => { expect(() => f()).toThrow(); });'],
  [
    "test_a.py",
    "def test_adds():\n    assert f(1) == 2\n",
    "def test_no():\n    with pytest.raises(Exception):\n        f()\n",
  ],
])("a new test may expect an error of any type: %s %#", async (path, old, added) => {
  expect(await weakenings(path, null, added)).toEqual([]);
  expect(await weakenings(path, old, old + added)).toEqual([]);
});

test.each([
  "src/__snapshots__/a.test.js.snap",
  "tests/__snapshots__/test_a.ambr",
  "src/snapshots/a.snap",
  "testdata/a.golden",
])("the snapshot %s is the tester's, and goes to the base with the tests", async (path) => {
  const files = { [path]: 'it.skip("a"); // eslint-disable-line' };
  expect(await refused("tests", files)).toEqual([]);
  expect(await weakenings(path, "old", files[path])).toEqual([]);
  expect((await overlay(turn("tests", files))).fromHead).toEqual([path]);
});

test.each([
  ['The old test "rounds down" goes.', true],
  ["Remove `rounds down`, as it does not describe the new rule.", true],
  ["Prices round up.\n- test/price.test.js must go", true],
  ["`price.test.js` is superseded, because prices never round down now.", true],
  ["Do not remove price.test.js.", false],
  ["Remove the flag, but keep price.test.js.", false],
  ["Remove the flag because price.test.js does not need it.", false],
  ["Remove the flag. See price.test.js.", false],
])("whether a ticket lets the old test go: %s", async (ticket, asks) => {
  const old = 'describe("price", () => { it("rounds down", () => { expect(price(1.5)).toBe(1); }); });';
  const [gone] = await weakenings("test/price.test.js", old, 'it("is new", () => { expect(price(0.5)).toBe(1); });');
  expect(gone.kind).toBe("deleted");
  expect(sentenceFor([ticket], gone) !== undefined).toBe(asks);
});
