import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { Diff } from "../../../src/git/diff.ts";
import { openRepo } from "../../../src/git/repo.ts";
import { isInert } from "../../../src/judge/inert.ts";
import { configuredRules } from "../../../src/scope/rules.ts";
import { project } from "../../kit/project.js";

async function judged(files, change, prepare) {
  const p = project({ files });
  prepare?.(p);
  p.commit("A change", change);
  return isInert(
    new Diff(await openRepo(p.root, p.env), "HEAD~1", "HEAD"),
    configuredRules({ paths: { protected: [] } }),
  );
}

test.for([
  ["a.js", "f(`Bearer ${a}`);", "f(`Bearer${a}`);", false],
  ["a.js", "f(`a = 'b'`);", 'f(`a = "b"`);', false],
  ["a.js", `f("a = 'b'");`, `f('a = "b"');`, false],
  ["a.js", "f([a,,]);", "f([a,]);", false],
  ["a.js", "function f() { return /* a */ 1; }", "function f() { return // a\n 1; }", false],
  ["a.jsx", "f(<b>a <i /></b>);", "f(<b>a<i /></b>);", false],
  ["a.py", "a = (1,)\n", "a = (1)\n", false],
  ["a.py", 'a = f"{b} {c}"\n', 'a = f"{b}{c}"\n', false],
  ["a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n", false],
  ["a.rb", "a = <<~X\n  b #{c}\nX\n", "a = <<~X\n  b#{c}\nX\n", false],
  ["a.rs", "fn f() -> u8 { g() }", "fn f() -> u8 { g(); }", false],
  ["a.rs", "#[derive(Parser)]\n/// Old help.\nstruct A;", "#[derive(Parser)]\n/// New help.\nstruct A;", false],
  ["a.c", "#define A(b) b\n", "#define A (b) b\n", false],
  ["a.cs", 'class A { string b = $"{c} {d}"; }', 'class A { string b = $"{c}{d}"; }', false],
  ["a.php", '<?php $a = "$b $c";', '<?php $a = "$b$c";', false],
  ["a.js", "f(1); // Old.\n", "// Né.\n\nf(\n  1\n); /* New. */\n", true],
  ["a.py", "def f():\n    return 1\n", "# New.\ndef f():\n    # New.\n    return 1  # New.\n", true],
  ["a.go", "package a\nfunc f() { g() }\n", "package a\n\n// New.\nfunc f() {\n\tg()\n}\n", true],
])("%s from %j to %j changes only comments: %s", async ([file, before, after, expected]) => {
  expect(await judged({ [file]: before }, { [file]: after })).toBe(expected);
});

const PROSE = "These are new words.\n";

test.for([
  ["docs/change-password.md", { "src/a.js": 'read("docs/change-password.md");' }, false],
  ["README.md", { "src/a.js": 'read("README.md");' }, false],
  ["docs/mail/welcome.md", { "src/a.js": "read(`docs/mail/${name}.md`);" }, false],
  ["docs/welcome.md", { "a.py": 'os.listdir(root / "docs")' }, false],
  ["welcome.md", { "src/a.js": 'read(name + ".md");' }, false],
  ["docs/help.md", { "bin/help": "#!/bin/sh\ncat docs/help.md" }, false],
  ["docs/help.md", { "settings.yaml": "help: docs/help.md" }, false],
  ["docs/help.md", { "a.go": "package a\n//go:embed docs\nvar a embed.FS\n" }, false],
  ["docs/part.rst", { "HELP.rst": ".. include:: docs/part.rst", "a.py": 'open("HELP.rst")' }, false],
  ["src/authors/list.json", {}, false],
  ["src/pages/docs/a.md", {}, false],
  ["src/fixtures/rates.json", { "src/a.js": 'read(join("fixtures", name));' }, false],
  ["shop/ab_test.py", { "shop/app.py": "from shop import ab_test" }, false],
  ["README.md", { "package.json": '{"files":["README.md"]}', "a.js": "// See README.md.\n" }, true],
  [
    "docs/guide.md",
    { "a.js": 'read("docs/other.md");\nf("https://a.example/docs/guide.md");', "README.md": "[a](docs/guide.md)" },
    true,
  ],
  ["docs/notes.txt", {}, true],
  ["packages/a/README.md", { "package.json": '{"workspaces":["packages/*"]}', "packages/a/package.json": "{}" }, true],
  ["test/a.test.js", { "package.json": '{"scripts":{"test":"node test/a.test.js"}}' }, true],
])("a change of %s beside %j leaves the product alone: %s", async ([file, files, expected]) => {
  expect(await judged({ ...files, [file]: "Old.\n" }, { [file]: PROSE })).toBe(expected);
});

test.for([
  ["docs/requirements.txt", "sphinx==8\n"],
  ["docs/a.md", "---\nredirect: /b\n---\nWords.\n"],
])("%s is no prose with %j", async ([file, text]) => {
  expect(await judged({}, { [file]: text })).toBe(false);
});

test("a document that a link brings among the sources may be read", async () => {
  const link = (p) => {
    fs.symlinkSync("docs/mail.md", path.join(p.root, "template.md"));
    p.commit("A link");
  };
  expect(await judged({ "docs/mail.md": "Old.\n" }, { "docs/mail.md": PROSE }, link)).toBe(false);
});
