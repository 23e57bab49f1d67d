import fs from "node:fs";
import { expect, test } from "vitest";
import { CALC, HALF, TICKET } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { isAlive, until } from "../../kit/scratch.js";
import { approves, asks, done } from "../../kit/script.js";

const HELD = { implement: [{ hold: "go" }, {}] };

test("a question waits for its answer, costs no round, and the work so far is kept", async () => {
  const p = project({
    script: { implement: [{ ...HALF, answer: asks("What about zero?") }, { sh: "grep -q divide calc.sh || exit 3" }] },
  });
  const run = ends(await p.run(), "awaiting_human");
  expect(run.questions).toEqual([{ id: "Q1", role: "developer", question: "What about zero?" }]);
  expect(run.next_step).toContain("gantry answer divide Q1");
  expect((await p.gantry("answer", "divide", "Q9", "No.")).stderr).toContain("open: Q1");
  await p.ok("answer", "divide", "q1", "--print", "undefined.");
  expect(ends(await p.wait(), "ready")).toMatchObject({ round: 0, questions: [] });
  expect(p.calls("implement")[1].answers).toEqual([
    { id: "Q1", question: "What about zero?", answer: "--print undefined." },
  ]);
});

test("two reviewers' questions are both open, and the third is not asked again", async () => {
  const asking = [{ answer: asks("Why?") }, {}];
  const p = project({ script: { "review:quality": asking, "review:tests": asking } });
  expect(ends(await p.run(), "awaiting_human").questions).toHaveLength(2);
  await Promise.all([p.ok("answer", "divide", "Q1", "So."), p.ok("answer", "divide", "Q2", "So.")]);
  expect(ends(await p.wait(), "ready").cost.turns).toBe(8);
});

test("steer restarts nothing and reaches one role; allow-round goes on", async () => {
  const p = project({ script: { implement: [HALF, {}] }, config: { limits: { rounds: 0 } } });
  ends(await p.run(), "blocked");
  await p.ok("steer", "divide", "--role", "developer", "Mind zero.");
  ends(await p.wait(), "blocked");
  await p.ok("allow-round", "divide");
  expect(ends(await p.wait(), "ready").max_rounds).toBe(1);
  expect(
    p
      .calls()
      .slice(2, 4)
      .map(({ directives }) => directives),
  ).toEqual([["Mind zero."], []]);
});

test.each(["a supervisor", "none"])(
  "messages that arrive together are each applied once, with %s alive",
  async (alive) => {
    const p = project({ script: HELD });
    await p.startUntil("implement");
    if (alive === "none") process.kill((await p.json("status", "divide")).supervisor_pid, "SIGKILL");
    const texts = ["a", "b", "c", "d", "e", "f"];
    await Promise.all([
      ...texts.map((text) => p.ok("steer", "divide", "--role", "tester", text)),
      p.ok("allow-round", "divide"),
      p.ok("allow-round", "divide"),
    ]);
    p.release("go");
    expect(ends(await p.wait(), "ready")).toMatchObject({ max_rounds: 5, cost: { turns: 6 } });
    expect(p.calls("validate")[0].directives.sort()).toEqual(texts);
  },
);

test("set-agent applies from that role's next turn", async () => {
  const p = project({ script: HELD });
  await p.startUntil("implement");
  expect((await p.gantry("set-agent", "divide", "reviewer", "cursor/x")).code).toBe(1);
  await p.ok("set-agent", "divide", "reviewer", "command/vendor/large");
  p.release("go");
  ends(await p.wait(), "ready");
  expect(p.calls().map(({ model }) => model)).toEqual([
    null,
    null,
    null,
    "vendor/large",
    "vendor/large",
    "vendor/large",
  ]);
});

test("pause returns at once, lets the turn finish and starts no other", async () => {
  const p = project({ script: HELD });
  await p.startUntil("implement");
  await p.ok("pause", "divide");
  ends(await p.wait(), "paused");
  p.release("go");
  await until("the supervisor to rest", async () => (await p.wait()).supervisor_pid === null);
  expect([p.steps(), p.onBranch("calc.sh")]).toEqual([["write-tests", "implement"], CALC.right]);
  await p.ok("resume", "divide");
  expect(ends(await p.wait(), "ready").cost.turns).toBe(6);
});

test.each(["a supervisor", "none"])("cancel ends the turn and keeps its work, with %s alive", async (alive) => {
  const p = project({ script: { implement: [{ sh: 'touch "$folder/written"; sleep 60' }] } });
  const turn = await p.startUntil("implement");
  await until("the file", () => fs.existsSync(`${p.agent}/written`));
  if (alive === "none") process.kill((await p.json("status", "divide")).supervisor_pid, "SIGKILL");
  await p.ok("cancel", "divide");
  ends(await p.wait(), "cancelled");
  expect(isAlive(turn.pid)).toBe(false);
  expect(p.git("show", `${p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept")}:calc.sh`)).toContain(
    "divide",
  );
  expect((await p.gantry("resume", "divide")).stderr).toContain("it was cancelled");
});

test("revise reopens a ready run on fresh rounds, and the new head is judged again", async () => {
  const p = project({
    script: { implement: [HALF, {}, { write: { "calc.sh": `# Divides.\n${CALC.right}` } }] },
    config: { limits: { rounds: 1 } },
  });
  const first = ends(await p.run(), "ready");
  await p.ok("revise", "divide", "Add a comment.");
  const second = ends(await p.wait(), "ready");
  expect(second.head).not.toBe(first.head);
  expect([second.round, p.calls("implement")[2].findings[0].summary]).toEqual([0, "Add a comment."]);
  expect(p.calls("review").at(-1)).toMatchObject({
    head: second.head,
    prompt: expect.stringContaining("Add a comment."),
  });
});

test("limits.cost blocks the run before the next turn", async () => {
  const p = project({
    script: { implement: [{ answer: { ...done(), usage: { usd: 2.5 } } }] },
    config: { limits: { cost: 2, tokens: 1000 } },
  });
  expect(ends(await p.run(), "blocked")).toMatchObject({
    cost: { usd: 2.5, turns: 2 },
    reason: expect.stringContaining("limits.cost"),
  });
  p.configure({ limits: { cost: 10, tokens: 1000 } });
  await p.ok("resume", "divide", "--reload-config");
  ends(await p.wait(), "ready");
});

test("a rate limit waits until its reset and uses no attempt", async () => {
  const limited = { answer: { retryAfter: 1 }, after: "exit 75" };
  const p = project({ script: { implement: [limited, {}] }, config: { limits: { crashes: 0 } } });
  expect(ends(await p.run(), "ready").cost.turns).toBe(6);
  expect(p.calls("implement").map(({ attempt }) => attempt)).toEqual([1, 1]);
  const events = await p.json("record", "divide");
  const index = events.findIndex(({ result }) => result?.kind === "rate-limited");
  expect(Date.parse(events.slice(index).find(({ type }) => type === "turn-started").at)).toBeGreaterThanOrEqual(
    events[index].result.until,
  );
});

test("a run that waits for a rate limit says so, and another agent need not wait", async () => {
  const p = project({ script: { implement: [{ answer: { retryAfter: 3600 }, after: "exit 75" }, {}] } });
  await p.ok("start", "tickets/divide.md");
  await until("the wait", async () => (await p.json("status", "divide")).reason?.includes("rate limit"));
  await p.ok("set-agent", "divide", "developer", "command/other");
  ends(await p.wait(), "ready");
});

test("a configured command is told when a run needs a person and when it ends, with the reason as data", async () => {
  const p = project({ script: { implement: [{ answer: asks("$(touch ran)?") }, {}] } });
  p.configure({
    notify: { command: `echo "$GANTRY_RUN $GANTRY_STATUS $GANTRY_REASON" >> ${p.top}/told; cat > ${p.top}/json` },
  });
  ends(await p.run(), "awaiting_human");
  await p.ok("answer", "divide", "Q1", "No.");
  ends(await p.wait(), "ready");
  expect(p.read(`${p.top}/told`)).toBe("divide awaiting_human the developer asks (Q1): $(touch ran)?\ndivide ready \n");
  expect(JSON.parse(p.read(`${p.top}/json`)).status).toBe("ready");
});

test.runIf(process.platform === "linux")(
  "without a command, the desktop is notified (through a stand-in for notify-send)",
  async () => {
    const p = project({ config: { notify: {} } });
    fs.writeFileSync(`${p.home}/notify-send`, `#!/bin/sh\nprintf '%s|' "$@" > ${p.top}/told\n`, { mode: 0o755 });
    p.env.PATH = `${p.home}:${p.env.PATH}`;
    ends(await p.run(), "ready");
    expect(p.read(`${p.top}/told`)).toBe("--app-name=gantry|--|gantry: divide is ready|gantry pr divide|");
  },
);

test("logs --follow prints a turn's words while it works, and ends with the run", async () => {
  const waits = 'echo thinking; until [ -e "$folder/released/go" ]; do sleep 0.05; done; echo oops >&2';
  const p = project({
    script: { implement: [{ sh: waits }], "review:tests": [{ answer: approves({ summary: "Sound tests." }) }] },
  });
  await p.startUntil("implement");
  const logs = p.spawn(["logs", "divide", "--follow"]);
  await until("the first words", () => logs.output.stdout.includes("thinking"));
  p.release("go");
  const { code, stdout } = await logs.ended;
  expect(stdout).toMatch(/turn 2: implement \(developer, attempt 1\)\nthinking\n! oops\n[^]*Sound tests\./);
  expect(code).toBe(0);
});

test("limits.parallel is shared by separately started runs, and status lists them all", async () => {
  const names = ["a", "b", "c", "d"];
  const files = Object.fromEntries(names.map((name) => [`tickets/${name}.md`, TICKET]));
  const p = project({ files, script: { "write-tests": [{ hold: "go" }] }, config: { limits: { parallel: 2 } } });
  await Promise.all([
    p.ok("start", "tickets/a.md"),
    p.ok("start", "tickets/b.md", "tickets/c.md"),
    p.ok("start", "tickets/d.md"),
  ]);
  await until("two turns", () => p.calls().length >= 2);
  const all = await p.json("status");
  expect(all.map(({ status }) => status)).toEqual(["running", "running", "running", "running"]);
  const queued = all.filter(({ reason }) => reason?.startsWith("queued"));
  expect([queued.length, p.calls().length]).toEqual([2, 2]);

  await p.ok("cancel", queued[0].run);
  p.release("go");
  const ended = await p.json("wait");
  expect([ended.code, ...ended.map(({ status }) => status).sort()]).toEqual([
    1,
    "cancelled",
    "ready",
    "ready",
    "ready",
  ]);
  expect(await p.ok("status")).toMatch(/^RUN +STATUS +STEP +ROUND +PROVEN[^]* ready +0\/3 +2\/3 +gantry pr/);
});
