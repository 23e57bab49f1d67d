import { expect, test } from "vitest";
import { newDependencies } from "../../src/judge/dependencies.ts";

const json = (data) => JSON.stringify(data, null, 2);

test.each([
  [
    "package.json",
    json({ dependencies: { a: "1.0.0" } }),
    json({ main: "new.js", dependencies: { a: "2.0.0-beta", "left-pad": "1.3.0" } }),
    ['"left-pad": "1.3.0"'],
  ],
  ["web/package.json", null, json({ name: "web", devDependencies: { "@x/y": "1" } }), ['"@x/y": "1"']],
  ["requirements.txt", "flask==2.0\n", "flask==3.0\r\n# Dates\r\narrow>=1\r\n", ["arrow>=1"]],
  [
    "pyproject.toml",
    '[project]\nname = "a"\n',
    '[project]\nname = "a"\ndependencies = [\n  "httpx",\n]\n',
    ['"httpx"'],
  ],
  ["Cargo.toml", '[package]\nname = "a"\n', '[package]\nname = "a"\n[dependencies]\nserde = "1"\n', ['serde = "1"']],
  [
    "go.mod",
    "module a\nrequire x.io/b v1.0.0\n",
    "module a\nrequire x.io/b v1.1.0\nrequire x.io/c v2\n",
    ["require x.io/c v2"],
  ],
  ["Gemfile", 'gem "rake"\n', 'gem "rake"\ngem "pg"\n', ['gem "pg"']],
  ["package-lock.json", "{}", '{ "left-pad": 1 }', []],
])("the new dependencies in %s", async (path, before, after, lines) => {
  expect(await newDependencies({ path, before, after })).toEqual(lines);
});
