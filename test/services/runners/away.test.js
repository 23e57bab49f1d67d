// Runs that a worker supervises, with a real Temporal development server. The agent is scripted.
import fs from "node:fs";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends, results } from "../../kit/project.js";
import { isAlive, until } from "../../kit/scratch.js";
import { asks } from "../../kit/script.js";
import { serve } from "../viewer/browser.js";
import { projectOn } from "./machines/stages.js";
import { startFleet } from "./machines/temporal.js";

let fleet, boss;
const addBoss = () => fleet.addWorker(["--slots", "0", "--supervisors", "4"]);
beforeAll(async () => {
  fleet = await startFleet();
  [boss] = await Promise.all([addBoss(), fleet.addWorker()]);
});
afterAll(() => fleet.remove());

const awayProject = (script, more) =>
  projectOn({ config: fleet.config({ supervisor: "worker", patience: "10s", ...more }), env: fleet.env }, { script });

async function switchOff(p) {
  const { supervisor_pid: pid } = await p.json("status", p.name);
  process.kill(pid, "SIGKILL");
  await until("the relay's end", () => !isAlive(pid));
}

test("a run goes on and publishes with the user's machine off, and status, steer, view and wait catch up", async () => {
  const p = awayProject({ "write-tests": [{ hold: "tests" }], implement: [{ hold: "code" }] });
  p.configure({ ...JSON.parse(p.read(".gantry/config.yaml")), remote: { branch: true, record: true } });
  const origin = p.addRemote();
  await p.startUntil("write-tests");
  await switchOff(p);
  p.release("tests");
  await until("the developer", () => p.calls("implement")[0]);
  expect(p.read(p.recordFile)).not.toContain("turn-ended");

  expect(await p.json("status", p.name)).toMatchObject({ status: "running", step: "implement" });
  await p.ok("steer", p.name, "Mind negative numbers.", "--role", "reviewer");
  await switchOff(p);
  p.release("code");
  await until("the published end", () => p.calls("review").length === 3);
  await until("the record", () => /"stopped"/.test(origin.git("show", "refs/gantry/divide:record.jsonl")));
  expect(p.calls("review")[0].prompt).toContain("Mind negative numbers.");

  const viewer = await serve(p, "view");
  onTestFinished(viewer.stop);
  const headers = { authorization: `Bearer ${viewer.token}` };
  const page = async () => (await fetch(`${viewer.origin}/api/runs/divide`, { headers })).text();
  await until("the page", async () => /"status":"ready"/.test(await page()));
  const run = ends(await p.wait(), "ready");
  expect(results(run)).toEqual(["proven", "proven", "holds"]);
  expect([p.onBranch("calc.sh"), origin.git("rev-parse", p.branch)]).toEqual([CALC.right, run.head]);
  expect(p.calls()).toHaveLength(6);
  expect(p.git("ls-remote", JSON.parse(p.read(".gantry/config.yaml")).runner.exchange, "refs/gantry-jobs/*")).toBe("");
});

test("a question brings the run back, and cancel reaches the agent", async () => {
  const busy = { write: { "notes.txt": "half done\n" }, sh: 'touch "$folder/busy"; sleep 600' };
  const p = awayProject({ "write-tests": [{ answer: asks("Round?") }, busy] });
  ends(await p.run(), "awaiting_human");
  await p.ok("answer", p.name, "Q1", "Down.");
  await until("the tester's edit", () => fs.existsSync(`${p.agent}/busy`));
  expect((await p.gantry("run", p.sample.ticket, "--fresh")).stderr).toContain("at work");

  await p.ok("cancel", p.name);
  ends(await p.wait(), "cancelled");
  expect(isAlive(p.calls().at(-1).pid)).toBe(false);
  expect(p.git("show", `${p.git("for-each-ref", "--format=%(refname)", "refs/gantry-kept")}:notes.txt`)).toBe(
    "half done",
  );
});

test("a run that no worker has taken says so, and can be cancelled", async () => {
  const p = awayProject({}, { queues: { supervisor: "nobody" } });
  expect((await p.gantry("start", p.sample.ticket)).stderr).toContain(
    "start one: gantry worker --queue nobody --supervisors",
  );
  expect((await p.json("status", p.name)).reason).toContain("queued for a worker");
  await p.ok("cancel", p.name);
  ends(await p.wait(), "cancelled");
  expect(p.calls()).toEqual([]);
});

test("another worker takes over from one that leaves, and from one that dies, and repeats no turn", async () => {
  const p = awayProject({ "write-tests": [{ hold: "tests" }], implement: [{ hold: "code" }] });
  await p.startUntil("write-tests");
  const second = await addBoss();
  boss.child.kill("SIGTERM");
  await until("the first to leave", () => boss.child.exitCode === 0);
  p.release("tests");
  await until("the developer", () => p.calls("implement")[0]);
  await second.unplug();
  await addBoss();
  p.release("code");
  ends(await p.wait(), "ready");
  expect(p.calls()).toHaveLength(6);
});
