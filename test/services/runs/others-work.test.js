// gantry leaves other people's issues, branches, files and runs alone.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { TICKET } from "../../kit/calc.js";
import { PATHS, planOf, specOf } from "../../kit/feature.js";
import { ends, project } from "../../kit/project.js";
import { Checkout } from "../../kit/scratch.js";
import { asks, done } from "../../kit/script.js";

test("no commit message closes an issue, mentions anybody or skips CI", async () => {
  const p = project({
    files: { "tickets/divide.md": TICKET.replace("Division", "Fix #3 for @maintainer [skip ci]") },
    script: { implement: [{ answer: done({ summary: "It closes team/shop#4. ***NO_CI***" }) }] },
  });
  ends(await p.run(), "ready");
  const messages = p.git("log", "--format=%B", `main..${p.branch}`);
  expect(messages).not.toMatch(/#\d|@\w|\[skip ci\]|NO_CI/);
  expect(messages.replaceAll("\u2060", "")).toContain("Fix #3 for @maintainer [skip ci]\n\nIt closes team/shop#4.");
});

test("the branch is not moved under a rebase or a bisection, in any work tree", async () => {
  const p = project({ script: { implement: [{ hold: "go" }] } });
  await p.startUntil("implement");
  const tip = p.git("rev-parse", p.branch);
  const linked = new Checkout(path.join(p.top, "linked"), p.env);
  p.git("worktree", "add", "-q", linked.root, p.branch);
  linked.git("-c", "sequence.editor=echo break >>", "rebase", "-i", "main");
  p.release("go");
  expect(ends(await p.wait(), "blocked").reason).toContain(linked.root);
  linked.git("rebase", "--continue");
  linked.git("switch", "-q", "--detach");

  p.git("switch", "-q", p.branch);
  p.git("bisect", "start");
  p.git("checkout", "-q", "--detach", "main");
  await p.ok("resume", p.name);
  expect(ends(await p.wait(), "blocked").reason).toContain(p.root);
  expect(p.git("rev-parse", p.branch)).toBe(tip);
  p.git("bisect", "reset", "main");
  await p.ok("resume", p.name);
  ends(await p.wait(), "ready");
});

test.each([["clean"], ["run", "tickets/divide.md", "--fresh"]])(
  "%s keeps a side branch and the stashes of a work tree",
  async (...command) => {
    const p = project();
    ends(await p.run(), "ready");
    const work = new Checkout(p.calls("implement")[0].cwd, p.env);
    work.git("switch", "-qc", "side");
    work.write({ "idea.txt": "Mine.\n" });
    work.git("add", "idea.txt");
    work.git("commit", "-qm", "An idea");
    const commits = [work.git("rev-parse", "HEAD")];
    work.git("switch", "-q", "-");
    for (const text of ["older\n", "newer\n"]) {
      work.write({ "test/add.sh": text });
      work.git("stash", "--", "test/add.sh");
      commits.push(work.git("rev-parse", "stash"));
    }
    expect((await p.gantry(...command)).stderr).toContain("is kept as refs/gantry-kept/divide/work-tree-");
    expect(fs.existsSync(path.join(work.root, ".git/refs/heads/side"))).toBe(false);
    const kept = p.git("for-each-ref", "--format=%(objectname)", "refs/gantry-kept/divide/work-tree-*");
    expect(kept.split("\n").sort()).toEqual(commits.toSorted());
    expect([p.git("show", `${commits[0]}:idea.txt`), p.git("show", `${commits[1]}:test/add.sh`)]).toEqual([
      "Mine.",
      "older",
    ]);
  },
);

test("visualize overwrites neither its plan nor that plan's spec", async () => {
  const files = { [PATHS.spec]: specOf(1), [PATHS.plan]: planOf(["none"]) };
  const p = project({ files });
  fs.symlinkSync(".gantry/plans", path.join(p.root, "link"));
  for (const output of [PATHS.plan, "link/ops.md", PATHS.spec]) {
    const { code, stderr } = await p.gantry("visualize", PATHS.plan, "-o", output);
    expect([code, stderr]).toEqual([1, expect.stringContaining("would overwrite")]);
  }
  expect([p.read(PATHS.spec), p.read(PATHS.plan)]).toEqual(Object.values(files));
});

test("a command takes a run by its name, its ticket or its branch, and by no likeness", async () => {
  const p = project({
    files: { "a/v1.md": TICKET, "b/v1.md": TICKET },
    script: { "write-tests": [{ write: {}, answer: asks("Round?") }] },
  });
  ends(await p.json("run", "a/v1.md"), "awaiting_human");
  for (const other of ["b/v1.md", "v1.2", "feature/v1", "gone/v1.md"])
    expect((await p.gantry("cancel", other)).stderr).toContain(`there is no run "${other}"`);
  for (const same of ["v1", "v1.md", "./a/v1.md", path.join(p.root, "a/v1.md"), "ticket/v1"])
    expect(await p.json("status", same)).toMatchObject({ run: "v1", status: "awaiting_human" });

  ends(await p.json("run", "b/v1.md", "--name", "other"), "awaiting_human");
  expect((await p.gantry("cancel", "v1.md")).stderr).toContain("name one of these: other, v1");
  p.cwd = path.join(p.root, "b");
  await p.ok("cancel", "v1.md");
  expect((await p.json("status")).map(({ run, status }) => `${run} ${status}`).sort()).toEqual([
    "other cancelled",
    "v1 awaiting_human",
  ]);
});

test("the longest answer gives a PR's text that fits, and that passes gantry check", async () => {
  const many = (what) => Array.from({ length: 500 }, (_, index) => `${what} ${index}: ${"so it is ".repeat(40)}`);
  const answer = done({ assumptions: many("Guess"), deviations: many("Change") });
  const p = project({ script: { implement: [{ answer }] } });
  ends(await p.run(), "ready");
  const text = await p.ok("pr", p.name);
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/Deviation:\*\* Change 0[^]*\d+ more did not fit here/);

  fs.writeFileSync(path.join(p.top, "body.md"), text);
  p.git("switch", "-q", p.branch);
  expect(await p.ok("check", "--body", path.join(p.top, "body.md"))).toContain("AC-1 proven, AC-2 proven, AC-3 holds");
});

test("the record does not credit a person with a gate that an unattended run passed", async () => {
  const criteria = ["Dividing works.", "Dividing by zero is refused.", "Adding still works."];
  const p = project({ script: { shape: [{ answer: done({ criteria }) }] } });
  ends(await p.json("run", "--text", "Division", "--mode", "unattended"), "ready");
  const record = await p.ok("record", "division");
  expect(record).toContain("no person saw the gate");
  expect(record).not.toContain("a person");
});
