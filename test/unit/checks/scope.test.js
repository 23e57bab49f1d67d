import { describe, expect, test } from "vitest";
import { isProtected, outOfScope } from "../../../src/scope/violations.ts";
import { overlay } from "../../../src/judge/proofs/overlay.ts";
import { pathKind } from "../../../src/scope/rules.ts";

const RULES = {
  tests: ["**/{test,tests}/**", "**/*.test.js", "**/*_test.go"],
  protected: [],
  allowed: [],
  ticket: "tickets/[a].md",
};

/** `files` maps a path to its two sides. */
function change(files, rules) {
  const read = async (paths) => paths.map((path) => ({ path, before: files[path][0], after: files[path][1] }));
  return { paths: Object.keys(files), rules: { ...RULES, ...rules }, read };
}

async function refused(scopes, files, { globs = [], sinceBase, ...rules } = {}) {
  const onBase = async (paths) => new Set(paths.filter((path) => files[path][0] !== null));
  const found = await outOfScope({ ...change(files, rules), scopes: scopes.split(" "), globs, onBase, sinceBase });
  return found.map((each) => `${isProtected(each) ? "!" : ""}${each.path}`);
}

const MANIFEST = {
  name: "shop",
  scripts: { test: "jest" },
  dependencies: { qs: "1" },
  devDependencies: { jest: "29" },
};
const npm = (keys) => [MANIFEST, { ...MANIFEST, ...keys }].map((each) => JSON.stringify(each));
const added = (text, more) => [text, text + more];
const EDIT = ["a", "b"];
const rust = (value, ...tests) =>
  `pub fn f() -> u8 { ${value} }\n#[cfg(test)]\nmod tests {\n${tests.map((name) => `#[test]\nfn ${name}() {}\n`).join("")}}\n`;
const pom = (dependencies = "", rest = "") =>
  `<project><artifactId>shop</artifactId><dependencies>${dependencies}</dependencies>${rest}</project>`;
const dependency = (name, scope) => `<dependency><artifactId>${name}</artifactId><scope>${scope}</scope></dependency>`;

describe("pathKind", () => {
  const kinds = {
    protected: `tickets/[a].md .gantry/config.yaml .github/workflows/test/ci.yml CLAUDE.md claude.md web/AGENTS.md
      JEST.CONFIG.JS packages/a/vitest.config.mts tsconfig.build.json .eslintignore .npmrc mise.toml .mise.ci.toml .config/mise/config.toml .tool-versions
      .gitattributes pytest.ini
      pytest.py src/sitecustomize.py rig.pth node_modules/a/index.js test/node_modules/chai/index.js .cargo/config.toml`,
    test: "test/a.js src/a.test.js test/fixtures/package.json test/tsconfig.json test/app/node_modules/a/index.js",
    code: `tickets/a.md package.json docs/agents.md src/config.js src/jest.js src/plugins/pytest.py models/net.pth
      src/tsconfig.ts src/ci/run.js .github/ISSUE_TEMPLATE/bug.md vite.config.ts`,
  };
  const cases = Object.entries(kinds).flatMap(([kind, paths]) => paths.split(/\s+/).map((path) => [path, kind]));
  test.each(cases)("%s is %s", (path, kind) => expect(pathKind(RULES)(path)).toBe(kind));

  test("the user's additions, and what a person allows", () => {
    const kindOf = pathKind({ ...RULES, protected: ["db/", "a.json#key"], allowed: ["db/[id].sql", ".npmrc"] });
    expect(["DB/a.sql", "db/[id].sql", ".npmrc", "a.json"].map(kindOf)).toEqual(["protected", "code", "code", "code"]);
  });
});

// prettier-ignore
test.each([
  ["code", { "src/a.js": EDIT, "test/a.js": EDIT, ".npmrc": EDIT }, ["test/a.js", "!.npmrc"]],
  ["tests", { "src/a.js": EDIT, "test/a.js": EDIT, "test/package.json": ["{}", "{"] }, ["src/a.js"]],
  ["code new-tests", { "test/old.js": EDIT, "test/new.js": [null, "a"] }, ["test/old.js"]],
  ["tests", { "docs/a.md": EDIT, "CLAUDE.md": EDIT }, ["!CLAUDE.md"], { globs: ["**/*.md"] }],
  ["code", { ".npmrc": EDIT, "test/a.js": EDIT }, [], { allowed: [".npmrc", "test/**"] }],
  ["code", { "web/package.json": npm({ scripts: { test: "true" } }) }, ["!web/package.json#scripts"]],
  ["code", { "package.json": npm({ scripts: { test: "jest", build: "tsc" } }) }, [], { allowed: ["package.json#scripts.build"] }],
  ["code", { "package.json": npm({ devDependencies: { jest: "file:rig" } }) }, ["!package.json#devDependencies.jest"]],
  ["code", { "package.json": npm({ dependencies: { qs: "2" }, devDependencies: { jest: "29", a: "1" } }) }, []],
  ["code", { "package.json": npm({ name: "b" }) }, ["!package.json#name"], { protected: ["package.json#name"] }],
  ["code", { "app.yaml": ["a: {b: 1, c: 1}", "a: {b: 1, c: 2}"] }, [], { protected: ["app.yaml#a.b"] }],
  ["code", { "package.json": ["{}", "{"] }, ["package.json"]],
  ["code", { "package.json": [npm()[0], null] }, ["!package.json#scripts", "!package.json#devDependencies.jest"]],
  ["tests", { "package.json": npm({ devDependencies: { jest: "29", chai: "^5" } }), "package-lock.json": EDIT }, []],
  ["tests", { "package.json": npm({ dependencies: { qs: "2" } }) }, ["package.json#dependencies"]],
  ["tests", { "package-lock.json": EDIT }, ["package-lock.json"]],
  ["code", { "pyproject.toml": added("", "[tool.pytest.ini_options]\n") }, ["!pyproject.toml#tool.pytest"]],
  ["tests", { "pyproject.toml": added("", '[dependency-groups]\ntest = ["a"]\n'), "uv.lock": EDIT, "requirements-dev.txt": EDIT }, []],
  ["tests", { "requirements-dev.txt": ["pytest", "pytest @ file:rig"] }, ["!requirements-dev.txt#pytest"]],
  ["code", { "setup.cfg": added("[tool:pytest]\naddopts =\n  -q\n", "  -k a\n") }, ["!setup.cfg#tool:pytest"]],
  ["code", { "setup.cfg": added("[options]\ninstall_requires =\n  a\n", "  b>=1\n") }, []],
  ["code", { "Cargo.toml": added("[lib]\n", "test = false\n") }, ["!Cargo.toml#lib.test"]],
  ["tests", { "Cargo.toml": added("", '[dev-dependencies]\na = "1"\n'), "Cargo.lock": EDIT }, []],
  ["tests", { "go.mod": added("module a\n", "require (\n\tb v1.0.0 // indirect\n)\n"), "go.sum": EDIT }, []],
  ["tests", { "pom.xml": [pom(), pom(dependency("a", "test") + dependency("b", "compile"))] }, ["pom.xml#dependencies.b.artifactId", "pom.xml#dependencies.b.scope"]],
  ["code", { "pom.xml": [pom(), pom("", "<properties><skipTests>true</skipTests></properties>")] }, ["!pom.xml#properties.skipTests"]],
  ["code", { "pom.xml": [pom(), pom("<dependency>")] }, ["pom.xml"]],
  ["code", { "vite.config.js": ["export default { test: {} }", "export default { base: 'a', test: {} }"] }, []],
  ["code", { "vite.config.js": ["export default {}", "export default { test: { include: [] } }"] }, ["!vite.config.js#test"]],
  ["tests", { "src/lib.rs": [rust(1, "a"), rust(1, "b")] }, []],
  ["tests", { "src/lib.rs": ["pub fn f() -> u8 { 1 }", rust(1, "a")] }, []],
  ["tests", { "src/lib.rs": [rust(1, "a"), rust(2, "a")] }, ["src/lib.rs"]],
  ["tests", { "src/lib.rs": [rust(1, "a"), rust("#[cfg(test)] return 2; 1", "a")] }, ["src/lib.rs"]],
  ["code", { "src/lib.rs": [rust(1, "a"), rust(2, "a").replaceAll("\n", "\n\n")] }, []],
  ["code", { "src/lib.rs": [rust(1, "a"), rust(2)] }, ["src/lib.rs"]],
  ["code", { "src/lib.rs": [rust(1, "a"), `#![cfg(not(test))]\n${rust(1, "a")}`] }, ["src/lib.rs"]],
  ["code new-tests", { "src/lib.rs": [rust(1, "a"), rust(2, "a", "b")] }, []],
  ["code new-tests", { "src/lib.rs": [rust(1, "a"), rust(2, "b")] }, ["src/lib.rs"]],
  ["code new-tests", { "src/lib.rs": [rust(1, "a"), rust(2, "b")] }, [], { sinceBase: async () => [{ before: rust(1) }] }],
].map(([scopes, files, found, rules]) => ({ scopes, files, found, rules, paths: Object.keys(files).join() })))(
  "outOfScope %#: $scopes, $paths",
  async ({ scopes, files, found, rules }) => expect(await refused(scopes, files, rules)).toEqual(found),
);

test("ordinary files are judged without being read", async () => {
  const fail = () => expect.unreachable();
  const turn = { paths: ["src/a.js", "test/a.js"], rules: RULES, read: fail };
  expect(await outOfScope({ ...turn, scopes: ["code", "tests"], globs: [], onBase: fail })).toEqual([]);
  expect(await overlay(turn)).toEqual({ fromHead: ["test/a.js"], grafted: [] });
});

describe("overlay", () => {
  const grafted = async (files, rules) => (await overlay(change(files, rules))).grafted[0]?.text;

  test("takes tests and what rigs the runner, unless a person allowed it", async () => {
    const files = {
      "src/a.js": EDIT,
      "test/a.js": ["a", null],
      "jest.config.js": EDIT,
      "pytest.py": EDIT,
      ".eslintrc": EDIT,
    };
    expect((await overlay(change(files))).fromHead).toEqual(["test/a.js", "jest.config.js", "pytest.py"]);
    expect((await overlay(change(files, { allowed: ["jest.config.js"] }))).fromHead).toEqual([
      "test/a.js",
      "pytest.py",
    ]);
  });

  test("grafts scripts and nothing else", async () => {
    const files = {
      "package.json": npm({ name: "b", scripts: { test: "true" }, dependencies: { qs: "2" } }),
      "yarn.lock": EDIT,
    };
    expect(JSON.parse(await grafted(files))).toEqual({ ...MANIFEST, scripts: { test: "true" } });
    expect(await overlay(change(files, { allowed: ["package.json#scripts"] }))).toEqual({ fromHead: [], grafted: [] });
  });

  test("a new test dependency brings the lock file, and every manifest agrees with it", async () => {
    const result = await overlay(
      change({
        "a/package.json": npm({ devDependencies: { jest: "29", nock: "1" }, main: "b.js" }),
        "b/package.json": npm({ dependencies: { qs: "2" } }),
        "package-lock.json": EDIT,
      }),
    );
    expect(result.fromHead).toEqual(["package-lock.json"]);
    expect(result.grafted.map(({ text }) => JSON.parse(text))).toEqual([
      { ...MANIFEST, devDependencies: { jest: "29", nock: "1" } },
      { ...MANIFEST, dependencies: { qs: "2" } },
    ]);
  });

  test("Go's requirements come along only when a test imports a new one", async () => {
    const files = { "go.mod": added("module a\n", "require b.dev/c v1.0.0\n"), "go.sum": ["x\n", "y\n"] };
    expect(await grafted({ ...files, "a_test.go": [null, 'import "testing"'] })).toBeUndefined();
    expect((await overlay(change({ ...files, "a_test.go": [null, 'import "b.dev/c/d"'] }))).grafted).toEqual([
      { path: "go.mod", text: "module a\nrequire b.dev/c v1.0.0\n" },
      { path: "go.sum", text: "x\ny\n" },
    ]);
  });

  test("Maven gets the test-scoped dependencies", async () => {
    const text = await grafted({ "pom.xml": [pom(), pom(dependency("a", "test") + dependency("b", "compile"))] });
    expect(text.replace(/\s/g, "")).toBe(pom(dependency("a", "test")));
  });

  test("Rust gets the head's inline tests around the base's code", async () => {
    const inner = (text) => `mod cart {\n${text}}\n`;
    const text = await grafted({ "src/lib.rs": [inner(rust(1, "old")), inner(rust(2, "new"))] });
    expect(text.replace(/\s/g, "")).toBe(inner(rust(1, "new")).replace(/\s/g, ""));
  });
});
