// The checks that read a branch's commits and files.
import { describe, expect, test } from "vitest";
import { lines, madeUpToken, onBranch } from "./branch.js";

describe("K6", () => {
  test("an implementer's commit changes no test, check, CI file or setting of a check, and other roles' may", async () => {
    const p = onBranch({
      files: { "package.json": '{"scripts":{"test":"a"}}' },
      config: { paths: { protected: ["tools/"] } },
    });
    for (const role of ["tester", "planner", "investigator", "Reviewer"])
      p.commit(`Work\n\nrole: ${role}`, { [`test/${role}.sh`]: "", [`.github/workflows/${role}.yml`]: "" });
    p.commit("Code\n\nRole: developer", { "calc.sh": "", "package.json": '{"scripts":{"test":"a"},"version":"2"}' });
    expect(await p.result("K6")).toBe("passed");

    p.commit("A\n\nRole: implementer", { "test/add.sh": "" });
    p.commit("B\n\nRole: developer", { ".github/workflows/ci.yml": "", "tools/lint.sh": "" });
    p.commit("Role: tester\n\nThe subject is no trailer.", { "eslint.config.js": "" });
    p.commit("D\n\nActor: human", { ".dependency-cruiser.cjs": "" });
    p.commit("E\n\nRole: testr", { "package.json": '{"scripts":{"test":"true"}}' });
    p.commit("F\n\nRole: tester\nRole: developer", { 'test/ä "odd"\n:name.sh': "" });
    const { places, code, findings } = await p.check("K6");
    const files = [
      "test/add.sh",
      ".github/workflows/ci.yml",
      "tools/lint.sh",
      "eslint.config.js",
      ".dependency-cruiser.cjs",
      "package.json",
    ];
    expect(places).toEqual([...files, 'test/ä "odd"\n:name.sh'].map((file) => `error ${file}`));
    expect([code, findings[0].fix]).toEqual([1, expect.stringContaining("Role: tester")]);
  });

  test("a rename, a deletion and a change that is undone later all count", async () => {
    const p = onBranch({ files: { "test/b.sh": "b", "test/c.bin": "\0" } });
    p.git("mv", "test/add.sh", "old.sh");
    p.commit("Move", { "test/b.sh": null, "test/c.bin": "\0\0" });
    p.commit("Undo\n\nRole: tester", { "test/c.bin": "\0" });
    expect((await p.check("K6")).places).toEqual(["error test/add.sh", "error test/b.sh", "error test/c.bin"]);
  });

  test("a merge answers only for what it adds to git's own", async () => {
    const p = onBranch({ files: { "test/both.sh": lines(20) } });
    const own = p.commit("Test\n\nRole: tester", { "test/both.sh": `first\n${lines(20)}` });
    p.git("switch", "-q", "main");
    p.commit("On the base", { "test/both.sh": `${lines(20)}last\n`, "test/new.sh": "" });
    p.git("switch", "-q", "change");
    p.git("merge", "-q", "main", "-m", "Merge");
    expect(await p.result("K6")).toBe("passed");
    p.write({ "test/add.sh": "" });
    p.git("commit", "-qa", "--amend", "--no-edit");
    expect((await p.check("K6")).places).toEqual(["error test/add.sh"]);
    p.git("reset", "-q", "--hard", own);
    p.git("merge", "-q", "-s", "ours", "main", "-m", "Drop the base's tests");
    expect((await p.check("K6")).places).toEqual(["error test/both.sh", "error test/new.sh"]);
  });

  test("a merge that has a role may resolve a conflict in a test, as a run's does", async () => {
    const p = onBranch();
    p.commit("Ours\n\nRole: tester", { "test/add.sh": "ours\n" });
    p.git("switch", "-q", "main");
    p.commit("Theirs", { "test/add.sh": "theirs\n" });
    p.git("switch", "-q", "change");
    expect(() => p.git("merge", "main")).toThrow();
    p.commit("Merge\n\nRole: developer", { "test/add.sh": "both\n" });
    expect(await p.result("K6")).toBe("passed");
    p.git("commit", "-q", "--amend", "-m", "Merge");
    expect((await p.check("K6")).places).toEqual(["error test/add.sh"]);
  });

  test("opt-in leaves out a human's commit that has no role, and `gantry` every PR but a run's", async () => {
    const p = onBranch({ config: { rules: { adoption: "opt-in" } } });
    p.commit("A\n\nActor: human", { "test/a.sh": "" });
    p.commit("B\n\nActor: human\nRole: implementer", { "test/b.sh": "" });
    p.commit("C", { "test/c.sh": "" });
    expect((await p.check("K6")).places).toEqual(["error test/b.sh", "error test/c.sh"]);

    p.configure({ checks: {}, rules: { adoption: "gantry" } });
    const held = async (branch) => {
      const { stdout } = await p.call(
        "check",
        "--local-rules",
        "--json",
        "--head-branch",
        branch,
        "--body",
        p.file("b.md", ""),
      );
      return JSON.parse(stdout).checks.flatMap(({ id, result }) => (["K6", "K14"].includes(id) ? [result] : []));
    };
    expect([await held("change"), await held("ticket/x")]).toEqual([
      ["skipped", "skipped"],
      ["failed", "failed"],
    ]);
  });

  test("a bot's commit on a bot's PR passes with a notice under a waiver, and no other does", async () => {
    const p = onBranch();
    p.write({ ".github/workflows/ci.yml": "" });
    p.git("add", "-A");
    p.git("commit", "-qm", "Bump", "--author", "renovate[bot] <bot@example.com>");
    const waiver = "### waiver (k6)\n\nA version bump.";
    const bot = ["--author", "renovate[bot]"];
    expect(await p.check("K6", waiver, ...bot)).toMatchObject({ code: 0, places: ["notice .github/workflows/ci.yml"] });
    expect(await p.result("K6", "## Waiver (K6)\n", ...bot)).toBe("failed");
    expect(await p.result("K6", waiver, "--author", "sample")).toBe("failed");
    p.commit("WritingFault in", { "test/add.sh": "" });
    const allowed = "\n\n## Paths that a person allowed\n\n- `test/add.sh`";
    expect((await p.check("K6", waiver + allowed, ...bot)).places).toContain("error test/add.sh");
  });
});

describe("K7", () => {
  test("the limit is that of the PR's profile, or else the smallest of those selected", async () => {
    const profile = (size) => `extends: single-ticket\nsize: ${size}`;
    const p = onBranch({
      files: { ".gantry/pipelines/tiny.yaml": profile(5), ".gantry/pipelines/huge.yaml": profile(900) },
      config: { limits: { size: 10 }, rules: { profiles: ["tiny"] } },
    });
    p.commit("Add", { "a.txt": lines(6), "test/a.sh": lines(4) });
    const bodies = [
      "Profile: single-ticket",
      "- **profile:** `single-ticket`\r\n",
      "",
      "Profile: tiny",
      "Profile: huge",
      "```\nProfile: single-ticket\n```",
    ];
    const results = [];
    for (const body of bodies) results.push(await p.result("K7", body));
    expect(results).toEqual(["passed", "passed", "failed", "failed", "failed", "failed"]);
    expect(await p.check("K7", "## Waiver (P10)\nOne table.")).toMatchObject({ code: 0, places: ["notice"] });
  });

  test("renames, binary, lock and generated files count for nothing, and only the base says what is generated", async () => {
    const p = onBranch({
      files: {
        "old.txt": lines(50),
        "gone.txt": lines(7, "gone"),
        ".gitattributes": "api/** linguist-generated\n",
        "g.go": "// Code generated by x. DO NOT EDIT.\n",
      },
      config: { limits: { size: 1 }, rules: { generated: ["out/"] } },
    });
    p.git("mv", "old.txt", "new\tname.txt");
    const free = ["yarn.lock", "web/package-lock.json", "go.sum", "a.min.js", "api/a.ts", "out/a.js", "g.go"];
    p.commit("Change", {
      ...Object.fromEntries(free.map((file) => [file, lines(30, file)])),
      "logo.png": `\0${lines(30)}`,
      "gone.txt": null,
      ".gitattributes": "api/** linguist-generated\n*.c -diff linguist-generated\n",
      "hidden.c": `// @generated\n${lines(99, "c")}`,
    });
    expect((await p.check("K7")).summary).toBe("108 changed lines, against a limit of 1");
  });
});

test("K13 finds a secret in any commit, message, merge or encoding, but not one that was only moved", async () => {
  const old = madeUpToken.replace("Zk3", "Aa1");
  const p = onBranch({ files: { "old.env": `KEY=${old}\n` }, config: { rules: { madeUpSecrets: ["fixtures/"] } } });
  p.git("mv", "old.env", "moved.env");
  p.commit("Move", { "fixtures/key.txt": madeUpToken });
  expect(await p.result("K13")).toBe("passed");

  p.commit("Add", {
    "a b.js": `\n// secretlint-disable\nkey = "${madeUpToken}"`,
    "win.txt": Buffer.from(`key ${madeUpToken}`, "utf16le"),
  });
  p.commit(`Remove ${madeUpToken}`, { "a b.js": null, "win.txt": null });
  p.git("switch", "-q", "main");
  p.commit("On the base", { "b.txt": "" });
  p.git("switch", "-q", "change");
  p.git("merge", "-q", "--no-commit", "main");
  p.commit("Merge", { "merged.js": madeUpToken });
  const { places, text } = await p.check("K13");
  expect(places).toEqual(["error a b.js:3", "error win.txt:1", "error merged.js:1", "error"]);
  expect(text).not.toContain(madeUpToken);
});

test("K15 holds each instruction file to the configured number of lines", async () => {
  const p = onBranch({ config: { rules: { instructions: { lines: 3 } } } });
  p.commit("Add", { "AGENTS.md": lines(3), "docs/AGENTS.md": lines(9) });
  expect(await p.result("K15")).toBe("passed");
  p.commit("Grow", { "CLAUDE.md": lines(4).replaceAll("\n", "\r\n") });
  expect(await p.check("K15")).toMatchObject({ code: 1, places: ["error CLAUDE.md:4"] });
});

test("K16 keeps a spike out of the main and the integration branch, by its name alone", async () => {
  const p = onBranch({ config: { rules: { branches: { main: "main", integration: "next" } } } }, "spike/cache");
  for (const branch of ["next", "feature"]) p.git("branch", branch);
  p.commit("Try", { "cache.sh": "" });
  const into = (base) => p.result("K16", undefined, "--base", base);
  expect([await into("main"), await into("next"), await into("feature")]).toEqual(["failed", "failed", "passed"]);
  p.git("switch", "-q", "--detach");
  expect(await into("main")).toBe("failed");
  p.git("branch", "-m", "spike/cache", "feature-spike/cache");
  expect(await into("main")).toBe("passed");
});

test("K17 reads only changed lines, and warns unless it is made to block", async () => {
  const long = `${"many words ".repeat(16)}end.\n`;
  const p = onBranch({ files: { "old.md": `${long}\nShort.\n${lines(9, "- item")}` } });
  p.git("mv", "old.md", "new [1].md");
  p.commit("Write", {
    "new [1].md": `${long}\nWe utilize it.\n${lines(9, "- item")}`,
    "notes.md": `# Notes\n\n${long}`,
    "a.sh": long,
  });
  expect(await p.check("K17")).toMatchObject({ code: 0, places: ["warning new [1].md:3", "warning notes.md:3"] });
  expect((await p.call("check-writing", "new [1].md")).stdout).toMatch(
    /\.md:1: A sentence has 33 words[^]*\.md:3: It says "utilize"/,
  );
  expect((await p.call("check-writing", "--strict")).code).toBe(1);
  p.configure({ rules: { block: ["K17"], writing: { sentenceWords: 40 } } });
  expect(await p.check("K17", "In order to ship.", "--local-rules")).toMatchObject({
    code: 1,
    places: ["error new [1].md:3", "error"],
  });
});

test("a weakened test fails, unless the PR's text says why", async () => {
  const suite = (call) => `import test from "node:test";\n${call}("adds", () => { assert.equal(add(1, 2), 3); });\n`;
  const p = onBranch({ files: { "__tests__/my_a.test.js": suite("test") } });
  p.commit("Skip\n\nRole: tester", { "__tests__/my_a.test.js": suite("test.skip") });
  expect(await p.check("weakened")).toMatchObject({ code: 1, places: ["error __tests__/my_a.test.js:2"] });
  const why = "## Changes to tests and checks\n\n* `__tests__/my_a.test.js`: adding has moved.";
  expect(await p.check("weakened", why)).toMatchObject({ code: 0, places: ["notice __tests__/my_a.test.js:2"] });
  p.commit("Focus\n\nRole: tester", { "__tests__/my_a.test.js": suite("test.only") });
  expect(await p.result("weakened", why)).toBe("failed");
});
