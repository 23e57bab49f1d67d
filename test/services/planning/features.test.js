// Whole features with a scripted agent and real git. The forge is `local`, or a stand-in where a test says so.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { DESIGN, featureSample, outcomes, PATHS, planOf, specOf, ticks } from "../../kit/feature.js";
import { KIRO, KIRO_TASKS, SPEC_KIT } from "../../kit/formats.js";
import { ends } from "../../kit/project.js";
import { BIN, Scratch, until } from "../../kit/scratch.js";
import { asks, done } from "../../kit/script.js";
import { onStandIn } from "../forges/scene.js";
import { gitlab } from "../forges/stand-ins/gitlab.js";

function scene(name, needs, options, play) {
  test.concurrent(name, async ({ onTestFinished }) => {
    const p = new Scratch({ sample: featureSample(needs), ...options });
    onTestFinished(() => p.remove());
    await play(p);
  });
}
const after = async (p, ...command) => (await p.ok(...command), p.wait());
const settled = (p, status) => until(status, async () => ((await p.wait()).status === status ? p.wait() : undefined));
const planned = (needs, options) => ({ [PATHS.spec]: specOf(needs.length), [PATHS.plan]: planOf(needs, options) });

const note = { paths: ["ops/**"], text: "Scripts under ops run with plain sh, so bash arrays do not work there." };
const talk = {
  ideate: [
    { write: {}, answer: asks("For whom?") },
    {},
    { write: { [PATHS.design]: `${DESIGN}\nAnd no more.\n`, "ops/0.sh": "" } },
    { write: { [PATHS.design]: `${DESIGN}\nAnd no more.\n` } },
  ],
  "harden-spec": [{ answer: asks("Which shell?") }, {}],
  "write-plan": [{ write: { [PATHS.plan]: planOf(["2", "1"]) } }, {}],
  implement: [
    {
      answer: done({
        notes: [note, { ...note, text: "Added the script for AC-1 as the ticket says." }, { ...note, paths: ["**"] }],
      }),
    },
  ],
};
scene(
  "an idea passes three gates, each bound to its text, and becomes a stack that leaves a note",
  ["none", "1"],
  { script: talk, config: { limits: { parallel: 1, size: 10 } } },
  async (p) => {
    expect(ends(await p.json("build", "ops"), "awaiting_human").questions).toMatchObject([
      { role: "planner", question: "For whom?" },
    ]);
    const first = await after(p, "answer", "ops", "Q1", "Admins.");
    expect([first.gate.document, await p.ok("show", "ops")]).toEqual(["design", DESIGN]);
    const second = await after(p, "reject", "ops", "Say what is left out.");
    expect(p.calls("ideate")[3].findings.map(({ summary }) => summary)).toEqual([
      "Say what is left out.",
      expect.stringContaining("ops/0.sh"),
    ]);
    expect((await p.gantry("approve", "ops", "--seen", first.gate.digest)).stderr).toMatch(/not the one that you saw/);
    await after(p, "approve", "ops", "--seen", second.gate.digest);
    expect((await after(p, "answer", "ops", "Q2", "sh")).gate.document).toBe("spec");
    expect([...(await p.json("board"))]).toMatchObject([{ name: "ops", phase: "hardened", stale: false }]);

    // An edit that races the approval is not approved.
    const spec = p.git("show", `feat/ops:${PATHS.spec}`);
    Object.assign(p, { branch: "feat/ops" }).commitOnBranch("Edit", {
      [PATHS.spec]: `${spec.replace("# Operations", "# Operations\n\nSlipped in.")}\n`,
    });
    expect([(await after(p, "approve", "ops")).gate.document, p.calls("write-plan")]).toEqual(["spec", []]);
    expect((await after(p, "approve", "ops")).choices).toEqual(["go", "hand-off"]);
    expect(p.calls("write-plan")[1].findings[0].summary).toMatch(/cycle: 1 needs 2 needs 1/);
    expect([(await p.gantry("approve", "ops")).code, p.calls("implement"), p.onBranch(PATHS.spec)]).toEqual([
      1,
      [],
      expect.stringMatching(/^---\nstatus: approved\n/),
    ]);

    expect(outcomes(ends(await after(p, "approve", "ops", "go"), "ready"))).toEqual(["1 placed", "2 placed"]);
    expect(
      ["feat/ops", "ticket/ops-1", "ticket/ops-2"].map((branch) => ticks(p.git("show", `${branch}:${PATHS.plan}`))),
    ).toEqual(["  ", "x ", "xx"]);
    expect(p.git("ls-tree", "--name-only", "ticket/ops-2:.gantry/memory")).toBe(
      "scripts-under-ops-run-with-plain-sh-so.md",
    );
    expect(p.calls("write-tests").map(({ prompt }) => prompt.includes("bash arrays"))).toEqual([false, true]);
    expect([p.git("log", "--format=%s", "main"), p.git("status", "--short")]).toEqual(["Start", ""]);
    expect(await checked(p)).toMatchObject({ K7: "passed", K14: "skipped", proof: "skipped" });
  },
);

const asksIn2 = {
  implement: [
    { after: `[ $n != 2 ] || [ $call != 1 ] || printf %s '${JSON.stringify(asks("Which way?"))}' >"$GANTRY_ANSWER"` },
    {},
  ],
};
const DIAMOND = ["none", "none", "1", "2, 3"];
scene(
  "one increment's question holds up only those that need it, and a change below moves those above",
  DIAMOND,
  { script: asksIn2 },
  async (p) => {
    const gt = path.join(p.top, "bin/gt");
    fs.mkdirSync(path.dirname(gt));
    fs.writeFileSync(gt, `#!/bin/sh\n# A stand-in for Graphite.\necho "$@" >>${gt}.log\n`, { mode: 0o755 });
    p.env.PATH = `${path.dirname(gt)}:${p.env.PATH}`;
    p.write({ ...planned(DIAMOND), ".git/.graphite_repo_config": "{}" });
    const held = ends(await p.json("execute", PATHS.plan), "awaiting_human");
    expect(held).toMatchObject({
      reason: expect.stringMatching(/increment 2 .*Which way\?\nnot started because of that: 4/),
      next_step: expect.stringContaining("gantry answer ops-2 Q1"),
    });
    expect(outcomes(held)).toEqual(["1 placed", "3 placed", "2 started"]);
    expect([...(await p.json("board"))]).toMatchObject([{ phase: "executing" }]);
    await p.ok("answer", "ops-2", "Q1", "This way.");
    expect(outcomes(await settled(p, "ready"))).toEqual(["1 placed", "3 placed", "2 placed", "4 placed"]);
    expect(p.read(`${gt}.log`).match(/^track \S+ --parent \S+/gm)).toEqual(
      [
        ["feat/ops", "main"],
        ["ticket/ops-1", "feat/ops"],
        ["ticket/ops-3", "ticket/ops-1"],
        ["ticket/ops-2", "ticket/ops-3"],
        ["ticket/ops-4", "ticket/ops-2"],
      ].map(([one, below]) => `track ${one} --parent ${below}`),
    );

    // A person's commit low in the stack breaks the increment below it, which only all the proofs together can show.
    for (const file of Object.keys(planned(DIAMOND))) p.write({ [file]: null });
    Object.assign(p, { branch: "ticket/ops-3" }).commitOnBranch("Break op1", { "ops/1.sh": "echo one\n" });
    expect(ends(await p.wait(), "blocked").reason).toMatch(/increment 3 is blocked/);
    const turns = p.calls().filter(({ run }) => run !== "ops-3").length;
    expect(ends(await after(p, "resume", "ops"), "blocked").reason).toMatch(
      /^AC-1 of increment 1 .* fails with all increments together/,
    );
    expect([p.git("show", "ticket/ops-4:ops/1.sh"), p.calls().filter(({ run }) => run !== "ops-3").length]).toEqual([
      "echo one",
      turns,
    ]);
  },
);

scene(
  "a supervisor that is killed goes on, and cancel ends the increments",
  ["none", "1"],
  { script: { implement: [{ hold: "go" }], validate: [{ sh: '[ "$GANTRY_RUN" = ops-1 ] || sleep 600' }] } },
  async (p) => {
    p.commit("Plan", planned(["none", "1"]));
    const { supervisor_pid } = await p.json("execute", "ops", "--detach");
    await until("the developer", () => p.calls("implement")[0]);
    process.kill(supervisor_pid, "SIGKILL");
    p.release("go");
    ends(await p.json("wait", "ops-1"), "ready");
    ends(await p.wait(), "interrupted");
    expect((await p.gantry("execute", "ops")).stderr).toMatch(/gantry resume ops/);
    await p.ok("resume", "ops");
    await until("the second tester", () => p.calls("validate")[1]);
    await p.ok("cancel", "ops");
    await until("the cancellation", async () => (await p.json("status", "ops-2")).status === "cancelled");
    expect([p.calls("implement").length, (await p.json("status", "ops-1")).status]).toEqual([2, "ready"]);
    expect(outcomes(await p.wait())).toEqual(["1 placed", "2 cancelled"]);
    expect(await p.ok("board")).toMatch(/1 +in-review +Add op1\n +2 +cancelled +Add op2/);
  },
);

const paid = (usd) => [{ answer: { ...done(), usage: { usd } } }];
scene(
  "a plan that was handed off and merged is executed next, and the feature's cost has its increments'",
  ["none"],
  { script: { "write-plan": paid(1), implement: paid(0.25) } },
  async (p) => {
    p.write({ "../design.md": DESIGN });
    await p.gantry("build", "ops", "--design", "../design.md");
    for (const choice of [[], [], ["hand-off"]]) await after(p, "approve", "ops", ...choice);
    p.git("merge", "-q", "feat/ops");
    const next_step = `gantry execute ${PATHS.plan}`;
    expect([await p.wait(), ...(await p.json("board"))]).toMatchObject([
      { status: "merged", next_step },
      { next_step },
    ]);

    const { cost } = ends(await p.json("execute", "ops"), "ready");
    expect(cost).toEqual({ ...(await p.json("status", "ops-1")).cost, usd: 0.25 });
    expect(await p.json("stats")).toMatchObject({
      total: { runs: 3, usd: 1.25, finished: 1 },
      by_feature: [{ name: "ops", runs: 3, usd: 1.25, finished: 1 }],
    });
  },
);

test.concurrent(
  "on a stand-in for GitLab, mirrored increments go into one branch with one final PR",
  async ({ onTestFinished: finished }) => {
    const needs = ["none", "none"];
    const ci = ({ hub, head }) => hub.setCheck(head, "unit", "passed");
    const { p, hub, pull, origin } = await onStandIn(gitlab, { sample: featureSample(needs), ci, finished });
    p.write(planned(needs, { head: `Source: ${PATHS.spec}\nDelivery: branch\n` }));
    const status = ends(await p.json("execute", PATHS.plan, "--mirror"), "ready");
    expect([hub.pulls.size, pull().branch, pull().draft, status.ci.result]).toEqual([1, "feat/ops", false, "green"]);
    expect(pull().body).toMatch(
      /The whole feature[^]*Closes #\d+[^]*Closes #\d+[^]*sh test\/op\d\.sh[^]*sh test\/op\d\.sh/,
    );
    expect([
      ticks(origin.git("show", `feat/ops:${PATHS.plan}`)),
      origin.git("rev-parse", "feat/ops"),
      origin.git("branch", "--list", "ticket/*"),
    ]).toEqual(["xx", status.head, ""]);
    expect([...hub.issues.values()].slice(1).map(({ title, comments }) => [title, comments.length])).toEqual([
      ["Add op1", 1],
      ["Add op2", 1],
    ]);
  },
);

/** By id: what `gantry check` makes of the feature's own PR. */
async function checked(p) {
  p.write({ "../body.md": await p.ok("pr", "ops") });
  p.git("checkout", "--force", "feat/ops");
  const { checks } = await p.json("check", "--base", "main", "--body", "../body.md");
  return Object.fromEntries(checks.map(({ id, result }) => [id, result]));
}

const second = { proofs: [{ ac: "AC-1", command: "sh test/op2.sh |\n  grep 'good\\|nice'" }] };
const excused = { explanations: [{ file: "test/old.test.js", ac: "AC-1", reason: "In order to add op1, it goes." }] };
const mixed = {
  "write-tests": [
    {
      write: { "test/old.test.js": null, "test/op1.sh": "sh ops/1.sh | grep 1\n" },
      sh: undefined,
      after: undefined,
      answer: done({ ...excused, proofs: [{ ac: "AC-1", command: "sh test/op1.sh" }] }),
    },
  ],
  implement: [
    { write: { ".github/workflows/ci.yml": "" } },
    { write: { ".github/workflows/ci.yml": "" } },
    { write: { "test/op2.sh": "sh ops/2.sh | grep 2 && echo good\n" }, answer: done(second) },
  ],
};
scene(
  "the one PR of a feature passes gantry check, with all that was decided for its increments",
  ["none", "1"],
  {
    files: { "test/old.test.js": 'test("old", () => assert.equal(op(), 0));\n' },
    config: {
      limits: { size: 10, rounds: 0 },
      specialists: { shell: { paths: ["ops/**"], blocks: true } },
      rules: { block: ["K17"] },
    },
    script: mixed,
  },
  async (p) => {
    p.write(planned(["none", "1"], { more: (id) => (id === 2 ? "- Profile: quick\n" : "") }));
    ends(await p.json("execute", PATHS.plan, "--deliver", "branch"), "blocked");
    await p.ok("allow-path", "ops-1", ".github/workflows/ci.yml");
    await settled(p, "ready");
    const passed = ["K6", "K7", "K14", "K17", "K20", "proof", "weakened"].map((id) => [id, "passed"]);
    expect(await checked(p)).toMatchObject(Object.fromEntries(passed));
    expect(p.read("../body.md")).toMatch(/## Specialist: shell\n\n.*increments 1, 2/);
  },
);

const personas = "## Persona: Admin\n\n- JS-1: When I script, I want ops, so that I type less.\n";
scene(
  "at a terminal, a person's documents skip the agent's, and an unclear reply is no yes",
  ["none"],
  { files: { ".gantry/personas.md": personas } },
  async (p) => {
    const sliced = planOf(["none"], { more: () => "- Personas: admin\n- Job stories: JS-1\n" });
    p.write({ "design.md": DESIGN, "spec.md": specOf(1), "plan.md": sliced });
    const line = [process.execPath, BIN, "build ops --profile app-slice --design design.md --spec spec.md"].join(" ");
    const child = spawn("script", ["-qec", line, "/dev/null"], { cwd: p.root, env: p.env });
    let screen = "";
    child.stdout.on("data", (chunk) => (screen += chunk));
    const exited = new Promise((resolve) => child.on("exit", resolve));
    for (const [count, reply] of [
      [1, "yes"],
      [2, "looks fine I guess"],
    ]) {
      await until("the prompt", () => screen.split("nothing to stop here").length > count);
      child.stdin.write(`${reply}\n`);
    }
    expect([await exited, screen]).toEqual([
      3,
      expect.stringMatching(/One script for each[^]*op1 prints its number[^]*no decision/),
    ]);
    expect([(await p.wait()).gate.document, p.steps()]).toEqual(["spec", ["harden-spec"]]);

    expect(ends(await after(p, "approve", "ops"), "blocked").reason).toMatch(/needs a `Personas:` line/);
    await after(p, "submit", "ops", "plan", "plan.md");
    expect((await p.wait()).gate.document).toBe("plan");
    ends(await after(p, "approve", "ops", "go"), "ready");
    expect(p.calls("implement")[0].ticket.body).toContain('persona Admin, who says: "When I script');
  },
);

const woostack = {
  ".woostack/specs/2026-01-05-ops.md": "---\ntype: spec\nstatus: planning\n---\n# Operations\n",
  ".woostack/plans/2026-01-05-ops.md":
    "**Source:** .woostack/specs/2026-01-05-ops.md\n\n# Operations\n\n## Increment 1: Add op1\n\nProfile: refactor\n\n- [ ] Write `ops/1.sh`\n- [ ] Test it\n",
  ".woostack/memory/plain-sh.md": "---\ntype: gotcha\nscope: ops/**\n---\nNo bash arrays here.\n",
};
const shapes = { shape: [{ answer: done({ criteria: ["op1 prints 1."] }) }] };
scene(
  "a woostack plan is executed as it is, with its memory and its increment's profile",
  ["none"],
  { files: woostack, script: shapes },
  async (p) => {
    expect(ends(await p.json("execute", "ops"), "awaiting_human").next_step).toMatch(/^gantry approve ops-1/);
    ends(await after(p, "approve", "ops-1"), "ready");
    expect([
      (await p.json("status", "ops-1")).profile,
      p.calls("implement")[0].prompt.includes("No bash arrays"),
    ]).toEqual(["refactor", true]);
    expect(p.git("show", "ticket/ops-1:.woostack/plans/2026-01-05-ops.md")).toMatch(
      /- \[x\] Write.*\n- \[x\] Test it$/,
    );
  },
);

const proposes = (id) => [{ answer: done({ criteria: [`op${id} prints ${id}.`] }) }];
scene(
  "a task list with no criteria costs one approval, which shows those of every increment",
  ["none"],
  {
    script: {
      "shape:increment-1": proposes(1),
      "shape:increment-3": [...proposes(9), ...proposes(3)],
      implement: [{ after: "sed -i 's/\\[[ -]\\]/[x]/' .kiro/specs/ops/tasks.md" }, {}],
    },
  },
  async (p) => {
    const folder = ".kiro/specs/ops";
    p.write({
      [`${folder}/tasks.md`]: KIRO_TASKS,
      [`${folder}/requirements.md`]: KIRO,
      [`${folder}/design.md`]: DESIGN,
    });
    expect(ends(await p.json("execute", folder), "awaiting_human").reason).toContain("op9");
    expect(ends(await after(p, "reject", "ops-1", "It is op3."), "awaiting_human").reason).toMatch(
      /op1 prints 1\.\nAnd ops-3.*\nAC-1: op3 prints 3\./,
    );
    expect(p.calls("shape").find(({ focus }) => focus === "increment-3").ticket.body).toMatch(
      /SHALL show its balance[^]*3\.1 Show it/,
    );

    expect(outcomes(ends(await after(p, "approve", "ops-1"), "ready"))).toEqual(["1 placed", "3 placed"]);
    expect([p.calls("shape").length, (await p.json("status", "ops-3")).criteria[0].text]).toEqual([4, "op3 prints 3."]);
    // Its developer has tried to tick the other tasks too.
    expect(p.git("show", `ticket/ops-1:${folder}/tasks.md`)).toContain("[-] 3.");
    expect(await p.ok("pr", "ops-3")).toContain("An agent wrote the criteria");
    expect(p.git("show", `ticket/ops-3:${folder}/design.md`)).toBe(DESIGN.trim());

    p.write({ [`${folder}/tasks.md`]: null, [`${folder}/requirements.md`]: null, [`${folder}/design.md`]: null });
    p.git("merge", "-q", "ticket/ops-3");
    expect([...(await p.json("status"))].map(({ status }) => status)).toEqual(["merged", "merged", "merged"]);
    expect([...(await p.json("board"))]).toMatchObject([{ name: "ops", phase: "done" }]);
  },
);

const specKit = { "specs/ops/spec.md": SPEC_KIT, "specs/ops/tasks.md": "## Phase 1: Add op1\n\n- [ ] T001 Write it\n" };
scene(
  "what a spec leaves open is asked before its tasks start",
  ["none"],
  { files: specKit, script: shapes },
  async (p) => {
    expect([ends(await p.json("execute", "ops"), "awaiting_human").reason, p.calls()]).toEqual([
      expect.stringContaining("how long?"),
      [],
    ]);
    expect((await after(p, "answer", "ops", "Q1", "A year.")).next_step).toMatch(/^gantry approve ops-1/);
    expect(p.calls("shape")[0].prompt).toContain('A person answered: "A year."');
  },
);

const crashes = featureSample(["none", "1"], '[ "$GANTRY_RUN" != ops-2 ] || exit 1');
scene(
  "on one branch, only the increment that has crashed is blamed, and resume says that it did not help",
  [],
  { sample: crashes, files: planned(["none", "1"]), config: { limits: { crashes: 0 } } },
  async (p) => {
    expect(ends(await p.json("execute", "ops", "--deliver", "branch"), "blocked")).toMatchObject({
      reason: expect.stringMatching(/^increment 2 \(ops-2\) is failed/),
      next_step: expect.stringMatching(/^gantry retry ops-2/),
    });
    expect(await p.ok("board")).toMatch(/2 +failed +Add op2\n +Next: gantry retry ops-2/);
    expect(await p.ok("resume", "ops")).toMatch(/^Increment 2 \(ops-2\) is still failed\. Next: gantry retry ops-2/);
  },
);
