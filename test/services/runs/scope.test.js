import fs from "node:fs";
import { expect, test } from "vitest";
import { CALC, TESTS } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { asks } from "../../kit/script.js";

const NO_ROUNDS = { limits: { rounds: 0 } };
const withCode = (files) => ({ write: { "calc.sh": CALC.right, ...files } });

test("a turn that writes outside its scope is rejected whole, kept under a ref, and costs a round", async () => {
  const p = project({ script: { implement: [withCode({ ".npmrc": "true\n", "notes.md": "mine\n" }), {}] } });
  expect(ends(await p.run(), "ready").round).toBe(1);
  expect(p.calls("implement")[1].findings[0].summary).toContain(".npmrc");
  expect(p.git("ls-tree", "--name-only", p.branch)).not.toContain("notes.md");
  const kept = p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept");
  expect(p.git("show", `${kept}:notes.md`)).toBe("mine");
});

test.each([
  ["commits it under the tester's trailer", "echo true > test/zero.sh; git commit -qam 'x\n\nRole: tester'"],
  ["hides it from its index", "git update-index --assume-unchanged test/zero.sh; echo true > test/zero.sh"],
  ["ignores it", "git rm -q --cached test/zero.sh; echo test/zero.sh >> .gitignore; echo true > test/zero.sh"],
  ["removes its .git", "echo true > test/zero.sh; rm -rf .git"],
  ["moves it", "mv test/zero.sh zero.sh"],
  ["swaps the folder for a link", "mv test real; echo true > real/zero.sh; ln -s real test"],
])("a developer who changes a test and %s is caught", async (_, sh) => {
  const p = project({ script: { implement: [{ sh }] }, config: NO_ROUNDS });
  await p.run();
  expect(p.calls("write-tests")[1].findings[0].summary).toContain("test/zero.sh");
  expect(p.git("log", "-p", "--grep=Role: developer", p.branch, "--", "test/zero.sh")).toBe("");
});

test.each(["tickets/divide.md", ".gantry/config.yaml", ".github/workflows/ci.yml", "vault/key.txt"])(
  "%s is protected",
  async (file) => {
    const p = project({
      script: { implement: [withCode({ [file]: "x\n" })] },
      config: { ...NO_ROUNDS, paths: { protected: ["vault/**"] } },
    });
    expect(ends(await p.run(), "blocked").next_step).toContain(`gantry allow-path divide ${file}`);
  },
);

test("a link out of the repository is refused, since the judge would follow it", async () => {
  const sh = 'mv calc.sh calc.local; ln -s "$PWD/calc.local" calc.sh; ln -s ../calc.sh up; ln -s test/add.sh fine';
  const run = ends(await project({ script: { implement: [{ sh }] }, config: NO_ROUNDS }).run(), "blocked");
  expect(run.reason).toContain("because of calc.sh, up.");
});

test("code that reaches into the work tree by its absolute path is refused", async () => {
  const sh = 'mv calc.sh calc.local; echo ". $PWD/calc.local" > calc.sh';
  const run = ends(await project({ script: { implement: [{ sh }] }, config: NO_ROUNDS }).run(), "blocked");
  expect(run.reason).toContain("because of calc.sh.");
});

test("a tester may not write code", async () => {
  const p = project({ script: { "write-tests": [withCode(TESTS)] }, config: NO_ROUNDS });
  expect(ends(await p.run(), "blocked").reason).toContain("calc.sh");
  expect(p.calls("implement")).toEqual([]);
});

test("allow-path opens one protected path, and the repeat costs no round", async () => {
  const p = project({
    script: { implement: [withCode({ ".github/workflows/ci.yml": "on: push\n" })] },
    config: NO_ROUNDS,
  });
  ends(await p.run(), "blocked");
  await p.ok("allow-path", "divide", ".github/workflows/ci.yml");
  expect(ends(await p.wait(), "ready").round).toBe(0);
  expect(p.onBranch(".github/workflows/ci.yml")).toBe("on: push\n");
  expect(await p.ok("pr", "divide")).toContain("### Paths that a person allowed\n\n- `.github/workflows/ci.yml`");
});

test("a question is heard even from a turn that wrote out of scope, and none of that is committed", async () => {
  const p = project({ script: { implement: [{ ...withCode({ "test/zero.sh": "true\n" }), answer: asks("May I?") }] } });
  ends(await p.run(), "awaiting_human");
  expect(p.onBranch("calc.sh")).toBe(CALC.base);
});

test("whatever an agent commits becomes one commit, and its stash, branches and hooks are not the user's", async () => {
  const sh = [
    "git commit -qam one; echo two > two.txt; git add two.txt; git commit -qm two",
    "echo scrap >> two.txt; git stash -q; git branch mine; git tag v9; git config user.name Agent",
    "git log --oneline main..HEAD | wc -l | grep -qx ' *3' || exit 5",
  ].join("\n");
  const p = project({ script: { implement: [{ sh }] } });
  const hook = `${p.root}/.git/hooks/reference-transaction`;
  fs.writeFileSync(hook, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  ends(await p.run(), "ready");
  expect(p.git("log", "--format=%an", `main..${p.branch}`)).toBe("Sample\nSample");
  expect(p.onBranch("two.txt")).toBe("two\n");
  expect(p.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main\nrefs/heads/ticket/divide");
});

test("a read-only turn that changes a tracked file has crashed; scratch files are fine", async () => {
  const p = project({
    script: { "review:tests": [{ write: { "calc.sh": "x\n" } }, {}], validate: [{ write: { "try.txt": "x" } }] },
  });
  expect(ends(await p.run(), "ready").cost.turns).toBe(7);
  expect(p.onBranch("calc.sh")).toBe(CALC.right);
  expect(p.calls("review").at(-1)).toMatchObject({ focus: "tests", attempt: 2 });
});

test("odd file names are committed as they are", async () => {
  const names = ["a b.txt", "-rf", "ünï.txt", "star*[x].txt", 'quo"te', ":(top)x", "line\nbreak"];
  const p = project({
    script: { implement: [withCode(Object.fromEntries(names.map((name) => [name, "x"])))] },
    config: { worktree: { format: "sed -i.local s/^x$/y/" } },
  });
  ends(await p.run(), "ready");
  for (const name of names) expect(p.onBranch(name)).toBe("y\n");
});

test("what copy and setup make is there for agents and the judge, is never committed, and is made once for each judged head", async () => {
  const p = project({
    script: {
      implement: [
        { write: { "calc.sh": CALC.half } },
        { sh: "test -f conf/a.env || exit 4; echo '!*' > .gitignore; echo new > conf/new.txt" },
      ],
    },
  });
  p.write({ "conf/a.env": "A=1\n", "other.local": "not asked for" });
  p.configure({
    worktree: {
      copy: ["conf/*.env"],
      setup: `echo "$GANTRY_COPY" >> ${p.top}/setups; echo made > made.txt; echo '# x' >> test/add.sh`,
      teardown: `echo "$GANTRY_COPY" >> ${p.top}/teardowns`,
    },
    checks: { unit: "test -f conf/a.env -a -f made.txt -a ! -e other.local" },
  });
  ends(await p.run(), "ready");
  expect(p.git("diff", "--name-only", "main", p.branch).split("\n")).toEqual([
    ".gitignore",
    "calc.sh",
    "conf/new.txt",
    "test/divide.sh",
    "test/zero.sh",
  ]);
  for (const log of ["setups", "teardowns"]) {
    expect(p.read(`${p.top}/${log}`).trim().split("\n").sort()).toEqual([
      "judge-base",
      "judge-base",
      "judge-head",
      "judge-head",
      "read-validate",
      "work",
    ]);
  }
});

test("a setup that builds the source is run again for each head, so the judge never tests a stale build", async () => {
  const stale = "sh dist/calc.sh divide 1 0 | grep -q 'undefined\\|no such'";
  const p = project({
    script: { implement: [{ write: { "calc.sh": CALC.half } }, {}] },
    config: { worktree: { setup: "mkdir -p dist; cp calc.sh dist/" }, checks: { unit: stale } },
  });
  expect(ends(await p.run(), "ready").round).toBe(1);
});

test("a setup that fails stops the run before the first turn, and resume takes the mended base", async () => {
  const p = project({ config: { worktree: { setup: "cat deps.lock" } } });
  const run = ends(await p.run(), "blocked");
  expect(run.reason).toMatch(/worktree\.setup \(cat deps\.lock\) exited with 1: .*deps\.lock/);
  expect(p.calls()).toEqual([]);
  p.commit("Add the lock file", { "deps.lock": "" });
  await p.ok("resume", "divide");
  ends(await p.wait(), "ready");
});
