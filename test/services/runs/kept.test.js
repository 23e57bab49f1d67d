// What a turn writes reaches the branch, or is kept and named. What it was not given, it cannot read.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { CALC, shellTest } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { approves, asks, validates } from "../../kit/script.js";

const onBranch = (p) => p.git("ls-tree", "-r", "--name-only", p.branch).split("\n");

/** The content of a file in the commit that the PR names for it. */
async function kept(p, file) {
  const section = (await p.ok("pr", "divide")).split("## Left out of the branch")[1] ?? "";
  const line = section.split("\n").find((each) => each.includes(`\`${file}\``)) ?? "";
  const [, commit] = /kept in `(\w+)`/.exec(line) ?? [];
  expect(p.git("for-each-ref", "--points-at", commit, "refs/gantry-kept")).not.toBe("");
  return p.git("show", `${commit}:${file}`);
}

test("a file is left out only if git ignores it or the project's commands write it, and is then kept and named", async () => {
  const check =
    "mkdir -p docs && echo 1 >docs/report.txt && if [ -e notes.md ]; then echo 2 >docs/notes.html; mkdir -p TestResults; echo 4 >TestResults/a.trx; fi";
  const work = {
    "notes.md": "Mine.\n",
    "docs/division.md": "Mine.\n",
    "src/TestResults/index.js": "// Mine.\n",
    "generated/mine.txt": "Mine.\n",
    "src/app.js": 'import "./fixtures/rates.js";\n',
    "src/fixtures/rates.js": "// Mine.\n",
  };
  const p = project({
    files: { ".gitignore": "lib/\n" },
    config: {
      checks: { unit: check },
      worktree: { setup: "mkdir -p generated && cd generated && touch $(seq 120)" },
    },
    script: {
      "write-tests": [{ sh: `${check}; echo 3 >docs/$$.tmp` }],
      implement: [
        {
          write: { "calc.sh": CALC.right, ...work, "src/lib/mine.js": "// Ignored.\n", "inner/mine.txt": "Inside.\n" },
          sh: check,
        },
      ],
    },
  });
  p.git("update-index", "--add", "--cacheinfo", `160000,${p.git("rev-parse", "HEAD")},inner`);
  p.git("commit", "-qm", "A submodule that .gitmodules does not list");
  expect(ends(await p.run(), "ready").round).toBe(0);
  expect(p.calls("write-tests")).toHaveLength(1);
  expect(onBranch(p)).toEqual(expect.arrayContaining(Object.keys(work)));
  expect(onBranch(p).filter((file) => /^(docs|generated)\//.test(file))).toHaveLength(2);
  await p.ok("clean");
  expect(await kept(p, "docs/report.txt")).toBe("1");
  expect(await kept(p, "docs/notes.html")).toBe("2");
  expect(await kept(p, "TestResults/a.trx")).toBe("4");
  expect(await kept(p, "src/lib/mine.js")).toBe("// Ignored.");
  expect(await kept(p, "inner/mine.txt")).toBe("Inside.");
});

test("a tracked manifest that the build rewrites costs the tester no turn, and stays off the branch", async () => {
  const manifest = (version) => `${JSON.stringify({ version, devDependencies: { ruler: version } })}\n`;
  const build = "cp package.json dist/";
  const p = project({
    files: { "package.json": manifest("2.0.0"), "dist/package.json": manifest("1.0.0") },
    config: { checks: { unit: build }, worktree: { setup: "true" } },
    script: { "write-tests": [{ sh: build }] },
  });
  ends(await p.run(), "ready");
  expect([p.calls("write-tests").length, p.onBranch("dist/package.json")]).toEqual([1, manifest("1.0.0")]);
  expect(await kept(p, "dist/package.json")).toBe(manifest("2.0.0").trim());
});

test("a validator's refused test is kept and named", async () => {
  const write = { "more.sh": shellTest("more", "divide 6 2", 3), "test/local.sh": "true\n" };
  const tests = Object.keys(write).map((file) => ({ files: [file], command: `sh ${file}` }));
  const answer = approves({ ...validates("AC-1", "AC-2", "AC-3").handoff, tests });
  const p = project({ files: { ".gitignore": "local.sh\n" }, script: { validate: [{ write, answer }] } });
  ends(await p.run(), "ready");
  expect(onBranch(p)).not.toContain("more.sh");
  expect(await kept(p, "more.sh")).toContain("divide 6 2");
  expect(await kept(p, "test/local.sh")).toBe("true");
});

test.skipIf(!which.sync("bwrap", { nothrow: true }))(
  "an agent can run a version manager's tools, and reads none of its keys",
  async () => {
    const keys = [
      ".nvm/.npmrc",
      ".nvm/versions/node/v20/etc/npmrc",
      ".pyenv/versions/3.12/pip.conf",
      ".rbenv/vars",
      ".sdkman/candidates/maven/3.9/conf/settings.xml",
      ".asdf/plugins/shop/.git/config",
      ".local/share/mise/installs/node/20/etc/npmrc",
      ".config/mise/age.txt",
      ".dotnet/corefx/cryptography/x509stores/my/a.pfx",
      "conda/.condarc",
      "conda/conda-meta/state",
    ];
    const tools = [
      ".nvm/versions/node/v20/bin/a",
      ".pyenv/versions/3.12/bin/b",
      ".sdkman/candidates/maven/3.9/bin/c",
      "conda/bin/d",
    ];
    const p = project({ config: { sandbox: "required" } });
    for (const file of [...keys, ...tools]) {
      fs.mkdirSync(path.dirname(path.join(p.home, file)), { recursive: true });
      const isTool = tools.includes(file);
      fs.writeFileSync(path.join(p.home, file), isTool ? "#!/bin/sh\necho ran\n" : "DUMMY\n", {
        mode: isTool ? 0o755 : 0o600,
      });
    }
    Object.assign(p.env, {
      NVM_DIR: `${p.home}/.nvm`,
      PYENV_ROOT: `${p.home}/.pyenv`,
      PATH: `${p.env.PATH}:${p.home}/conda/bin:${p.home}/.dotnet`,
    });
    const sh = `(cd ~; grep -rl DUMMY .; ${tools.map((tool) => `./${tool}`).join("; ")}) >"$folder/seen"`;
    p.script({ "write-tests": [{ sh, answer: asks("Is that all?") }] });
    ends(await p.run(), "awaiting_human");
    expect(fs.readFileSync(`${p.agent}/seen`, "utf8")).toBe("ran\n".repeat(tools.length));
  },
);
