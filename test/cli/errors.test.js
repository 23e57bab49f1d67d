import fs from "node:fs";
import { expect, test } from "vitest";
import { CALC } from "../kit/calc.js";
import { ends, project } from "../kit/project.js";

const RUN = ["run", "tickets/divide.md"];
const config = (text) => (p) => p.write({ ".gantry/config.yaml": text });

test.each([
  [
    "an unknown key",
    (p) => p.configure({ limits: { round: 2 } }),
    RUN,
    /limits\.round: unknown key; did you mean limits\.rounds\?/,
  ],
  ["a wrong time", (p) => p.configure({ limits: { stepTime: 60 } }), RUN, /limits\.stepTime: expected string/],
  [
    "an unknown key in a check",
    (p) => p.configure({ checks: { unit: { run: "x", dir: "y" } } }),
    RUN,
    /checks\.unit\.dir: unknown key/,
  ],
  ["broken YAML", config("version: 1\nchecks:\n\tunit: x\n"), RUN, /not valid YAML\ncause: line 3/],
  ["a newer configuration", config("version: 2\n"), RUN, /version: expected 1/],
  ["no configuration", config(null), RUN, /gantry init/],
  ["a missing ticket", () => {}, ["run", "tickets/devide.md"], /did you mean tickets\/divide\.md/],
  ["one missing ticket of two", () => {}, [...RUN, "nope.md"], /no ticket nope\.md/],
  ["no ticket", () => {}, ["run"], /--text/],
  ["an unknown profile", () => {}, [...RUN, "--profile", "slow"], /no profile "slow"\nfix: .*quick/],
  [
    "a missing agent program",
    (p) => p.configure({ agents: { reviewer: { harness: "command", command: ["no-such-agent"] } } }),
    RUN,
    /reviewer's agent program, no-such-agent/,
  ],
  [
    "a missing agent script",
    (p) => p.configure({ agents: { tester: { command: ["node", "mine.mjs"] } } }),
    RUN,
    /script mine\.mjs was not found/,
  ],
  [
    "a command harness with no command",
    (p) => p.configure({ agents: { tester: { harness: "command" } } }),
    RUN,
    /agents\.tester\.command: /,
  ],
  ["no repository", (p) => (p.cwd = p.home), RUN, /not in a git repository/],
  ["no commit yet", (p) => p.git("update-ref", "-d", "refs/heads/main"), RUN, /no commit yet/],
  ["a missing base branch", (p) => p.configure({ baseBranch: "trunk" }), RUN, /base branch trunk does not exist/],
  ["a detached HEAD", (p) => p.git("switch", "-q", "--detach"), RUN, /set baseBranch/],
  ["an existing branch", (p) => p.git("branch", "ticket/divide"), RUN, /ticket\/divide already exists\nfix: .*--fresh/],
  ["a branch named ticket", (p) => p.git("branch", "ticket"), RUN, /branchPrefix/],
  ["no identity", (p) => fs.writeFileSync(`${p.home}/.gitconfig`, "[user]\nuseConfigOnly = true\n"), RUN, /user\.name/],
  ["work trees inside the repository", (p) => (p.env.GANTRY_HOME = `${p.root}/trees`), RUN, /GANTRY_HOME/],
  ["an unknown run", () => {}, ["status", "nope"], /no run "nope"/],
  [
    "a branch to verify that is missing",
    () => {},
    ["verify", "tickets/divide.md", "--branch", "nope"],
    /no branch nope/,
  ],
])("%s gets one message with the fix, and nothing changes", async (_, arrange, args, message) => {
  const p = project();
  arrange(p);
  const refs = () => p.git("-C", p.root, "for-each-ref");
  const before = refs();
  const { code, stdout, stderr } = await p.gantry(...args);
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^error: .*\n(cause: [^]*)?fix: {3}.*\n$/);
  expect([code, stdout, refs()]).toEqual([1, "", before]);
  expect([`${p.root}/.git/gantry/runs`, p.env.GANTRY_HOME].filter(fs.existsSync)).toEqual([]);
});

test("with --json, an error is JSON too", async () => {
  expect(await project().json("status", "nope")).toMatchObject({
    code: 1,
    error: { message: expect.stringContaining("nope") },
  });
});

test("a configuration with CRLF, a BOM, a no-break space and an empty section reads like a clean one", async () => {
  const p = project();
  p.write({ ".gantry/config.yaml": "\uFEFFversion: 1\r\nchecks:\r\n  # unit: x\r\nprofile:\u00a0quick\r\n" });
  expect(await p.ok("pipeline")).not.toContain("write-tests");
});

test("a second run is refused, and --fresh keeps the old commits, unsaved work and record", async () => {
  const p = project({ script: { implement: [{ write: { "calc.sh": `# First.\n${CALC.right}` } }, {}] } });
  const first = ends(await p.run(), "ready");
  fs.writeFileSync(`${p.calls("implement")[0].cwd}/idea.txt`, "unsaved\n");
  expect((await p.gantry(...RUN)).stderr).toMatch(/run divide already exists\nfix: .*--fresh/);

  expect(ends(await p.run("--fresh"), "ready").cost.turns).toBe(6);
  expect(p.onBranch("calc.sh")).toBe(CALC.right);
  const kept = (pattern) => p.git("for-each-ref", "--format=%(objectname)", `refs/gantry-kept/divide/${pattern}`);
  expect(kept("before-fresh-*")).toBe(first.head);
  expect(p.git("show", `${kept("unsaved-*")}:idea.txt`)).toBe("unsaved");
  expect(fs.readdirSync(`${p.root}/.git/gantry/kept`)).toHaveLength(1);
});

test("a ticket's odd file name becomes a safe run name, and the run is found by its path", async () => {
  const p = project();
  const file = "tickets/My $(ticket)..v2.md";
  p.write({ [file]: p.read("tickets/divide.md") });
  expect(ends(await p.json("run", file), "ready").branch).toBe("ticket/My-ticket-.v2");
  ends(await p.json("wait", file), "ready");
});

test("clean removes finished work trees, but never one with unsaved changes or of an unfinished run", async () => {
  const p = project();
  ends(await p.run(), "ready");
  const tree = p.calls("implement")[0].cwd;
  fs.writeFileSync(`${tree}/idea.txt`, "unsaved\n");
  expect(await p.ok("clean")).toContain("unsaved changes");
  expect(p.read(`${tree}/idea.txt`)).toBe("unsaved\n");
  fs.rmSync(`${tree}/idea.txt`);
  expect(await p.ok("clean")).toContain("removed");
  expect(fs.existsSync(tree)).toBe(false);
  ends(await p.wait(), "ready");

  p.script({ implement: [{ answer: { outcome: "blocked", handoff: { reason: "No database." } } }] });
  ends(await p.run("--fresh"), "blocked");
  await p.ok("clean");
  expect(fs.existsSync(tree)).toBe(true);
});
