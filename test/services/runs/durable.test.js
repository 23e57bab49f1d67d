import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { TICKET } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { isAlive, until } from "../../kit/scratch.js";
import { asks } from "../../kit/script.js";

const HELD = { implement: [{ hold: "go" }, {}] };

async function orphaned(options) {
  const p = project({ script: HELD, ...options });
  const turn = await p.startUntil("implement");
  process.kill((await p.json("status", "divide")).supervisor_pid, "SIGKILL");
  ends(await p.wait(), "interrupted");
  return { p, turn };
}

test("several resumes at once start one supervisor, which adopts the live turn", async () => {
  const { p, turn } = await orphaned();
  const pids = (await Promise.all([1, 2, 3, 4].map(() => p.json("resume", "divide")))).map(({ code }) => code);
  expect([pids, isAlive(turn.pid)]).toEqual([[0, 0, 0, 0], true]);
  p.release("go");
  ends(await p.wait(), "ready");
  expect(p.calls()).toHaveLength(6);
});

test("a turn that died with the machine is repeated and uses no attempt; a reused process id is not ours", async () => {
  const { p } = await orphaned({ config: { limits: { crashes: 0 } } });
  const file = `${p.root}/.git/gantry/runs/divide/turns/2/process`;
  const launched = JSON.parse(p.read(file));
  process.kill(-launched.leader.pid, "SIGKILL");
  // As after a restart: this test's own process now has the ids of both the turn and the supervisor.
  fs.writeFileSync(file, JSON.stringify({ ...launched, leader: { ...launched.leader, pid: process.pid } }));
  p.write({ ".git/gantry/owners/divide/99": `${process.pid} ${launched.leader.stamp} ` });
  ends(await p.wait(), "interrupted");
  await p.ok("resume", "divide");
  ends(await p.wait(), "ready");
  expect(p.calls("implement").map(({ attempt }) => attempt)).toEqual([1, 1]);
});

test("Ctrl-C in run says how to go on, and resume repeats no turn", async () => {
  const p = project({ script: HELD });
  const { child, ended } = p.spawn(["run", "tickets/divide.md"], { detached: true });
  await until("the turn", () => p.calls("implement")[0]);
  process.kill(-child.pid, "SIGINT");
  expect(await ended).toMatchObject({ code: 3, stderr: expect.stringContaining("gantry resume divide") });
  p.release("go");
  await p.ok("resume", "divide");
  expect(ends(await p.wait(), "ready").cost.turns).toBe(6);
});

test("when its terminal closes, run goes on in the background", async () => {
  const p = project({ script: HELD });
  const { child, ended } = p.spawn(["run", "tickets/divide.md"], { detached: true });
  await until("the turn", () => p.calls("implement")[0]);
  process.kill(-child.pid, "SIGHUP");
  await ended;
  p.release("go");
  expect(ends(await p.wait(), "ready").cost.turns).toBe(6);
});

test.each([
  ["stepTime", "while :; do echo busy; sleep 0.1; done"],
  ["idleTime", "sleep 60"],
])("%s ends the turn's whole process tree", async (limit, hang) => {
  const p = project({ config: { limits: { [limit]: "2s", crashes: 0 } } });
  const daemon = `sh -c 'trap "" TERM; sleep 60; : ${p.top}'`;
  p.script({ implement: [{ sh: `(setsid ${daemon} &); env -i ${daemon} &\n${hang}` }] });
  expect(ends(await p.run(), "failed").reason).toContain(`limits.${limit}`);
  expect(p.leftovers()).toEqual([]);
});

test("time asleep counts toward no limit", async () => {
  const p = project({ script: HELD, config: { limits: { stepTime: "3s", idleTime: "3s", crashes: 0 } } });
  const { child, ended } = p.spawn(["run", "tickets/divide.md"]);
  await until("the turn", () => p.calls("implement")[0]);
  child.kill("SIGSTOP");
  await sleep(3500);
  child.kill("SIGCONT");
  await sleep(300);
  p.release("go");
  expect((await ended).code).toBe(0);
});

test("an agent that has answered and does not exit has still answered", async () => {
  const p = project({ script: { implement: [{ after: "sleep 600" }] }, config: { limits: { idleTime: "2s" } } });
  expect(ends(await p.run(), "ready").cost.turns).toBe(6);
  expect(isAlive(p.calls("implement")[0].pid)).toBe(false);
});

test("output far larger than gantry's heap is no problem, from an agent or a proof", async () => {
  const flood = "head -c 150000000 /dev/zero | tr '\\0' x";
  const p = project({
    script: { implement: [{ sh: flood }] },
    config: { checks: { unit: `${flood}; test ! -f test/zero.sh` }, limits: { rounds: 0 } },
  });
  const { stdout } = await p.spawn(["run", "tickets/divide.md", "--json"], { nodeArgs: ["--max-old-space-size=64"] })
    .ended;
  expect(JSON.parse(stdout).reason).toContain("The check unit");
  expect(fs.statSync(p.recordFile).size).toBeLessThan(100_000);
});

async function waiting(options) {
  const p = project({ script: { "write-tests": [{ answer: asks("Why?") }, {}] }, ...options });
  ends(await p.run(), "awaiting_human");
  return p;
}

test("a torn last line is dropped", async () => {
  const p = await waiting();
  fs.appendFileSync(p.recordFile, '{"seq":8,"type":"answ');
  ends(await p.wait(), "awaiting_human");
  await p.ok("answer", "divide", "Q1", "So.");
  ends(await p.wait(), "ready");
  expect(
    p
      .read(p.recordFile)
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line).seq),
  ).toEqual((await p.json("record", "divide")).map(({ seq }) => seq));
});

test.each([
  ["garbage in the middle", (lines) => lines.with(2, "garbage"), /damaged at line 3/],
  ["a missing line", (lines) => lines.toSpliced(2, 1), /damaged at line 3/],
  ["an unknown event", (lines) => lines.with(2, '{"seq":3,"type":"teleported"}'), /damaged at line 3/],
  ["nothing in it", () => [], /damaged at line 1/],
  ["a newer format", (lines) => lines.with(0, lines[0].replace(/"version":\d+/, '"version":99')), /newer gantry/],
])("a record with %s is refused by name, left alone, and hides no other run", async (_, damage, message) => {
  const p = await waiting({ files: { "tickets/other.md": TICKET } });
  await p.gantry("run", "tickets/other.md");
  const damaged = damage(p.read(p.recordFile).split("\n")).join("\n");
  fs.writeFileSync(p.recordFile, damaged);
  for (const args of [["status"], ["resume"], ["answer", "Q1", "So."]]) {
    const { code, stderr } = await p.gantry(args[0], "divide", ...args.slice(1));
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).toContain("runs/divide/record.jsonl");
  }
  expect((await p.json("status")).map(({ status }) => status)).toEqual(["damaged", "awaiting_human"]);
  expect(p.read(p.recordFile)).toBe(damaged);
});

test("a record from format version 1 opens", async () => {
  const p = project();
  fs.cpSync(new URL("../../fixtures/record-v1.jsonl", import.meta.url), p.recordFile);
  expect(await p.json("status", "divide")).toMatchObject({
    round: 1,
    cost: { turns: 8 },
    reason: expect.stringContaining("no longer at the head"),
  });
  expect(await p.ok("pr", "divide")).toContain("| proven | `sh test/zero.sh`");
});

test("secrets that gantry knows stay out of the record and the logs", async () => {
  const fromEnv = "s3cr3t-from-the-environment";
  const fromFile = "s3cr3t-from-a-copied-file";
  const leak = 'echo "$DEPLOY_TOKEN"; grep DB_URL app.env';
  const p = project({
    env: { DEPLOY_TOKEN: fromEnv },
    files: { "tickets/divide.md": `${TICKET}\n## Notes\n\nIt failed with ${fromEnv}.\n` },
    script: { implement: [{ sh: leak, exit: 1 }, { sh: leak }] },
    config: {
      worktree: { env: ["DEPLOY_TOKEN"], copy: ["app.env"] },
      checks: { unit: `${leak}; test ! -f test/zero.sh` },
      limits: { rounds: 0 },
    },
  });
  p.write({ "app.env": `MODE=test\nDB_URL=postgres://app:${fromFile}@db/app\n` });
  const run = ends(await p.run(), "blocked");
  const stored = fs
    .readdirSync(`${p.root}/.git/gantry/runs`, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile());
  const texts = [
    JSON.stringify(run),
    await p.ok("logs", "divide"),
    ...stored.map((entry) => p.read(`${entry.parentPath}/${entry.name}`)),
  ];
  expect(texts.join()).not.toContain("s3cr3t");
  expect(p.read(p.recordFile)).toContain("postgres://app:***@db/app");
});
