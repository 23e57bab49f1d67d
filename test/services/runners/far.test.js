// What goes wrong on the way to a runner, and Coder's workspaces. The agent is scripted, and Coder's CLI is a stand-in.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { ends, project } from "../../kit/project.js";
import { isAlive, until } from "../../kit/scratch.js";
import { asks } from "../../kit/script.js";
import { freePort } from "../port.js";
import { inCoder, overSsh, projectOn } from "./machines/stages.js";
import { installCopy } from "./machines/temporal.js";

async function refusal(p) {
  const { code, stderr } = await p.gantry("start", p.sample.ticket);
  expect([code, fs.existsSync(p.recordFile)], stderr).toEqual([1, false]);
  return stderr;
}

test("a machine that stays away blocks the run, and resume adopts the turn, whose log is live", async () => {
  const machine = await overSsh();
  const wait = 'echo early words; until [ -e "$folder/released/go" ]; do sleep 0.05; done';
  const script = { "write-tests": [{ sh: wait, write: {}, answer: asks("Round?") }] };
  const p = projectOn(machine, { runner: { patience: "2s" }, script });
  const { pid } = await p.startUntil("write-tests");
  await until("the log", async () => (await p.ok("logs", p.name)).includes("early words"));
  await machine.stop();
  expect(ends(await p.wait(), "blocked").reason).toContain("127.0.0.1 cannot be reached");
  expect(isAlive(pid)).toBe(true);

  await machine.start();
  await p.ok("resume", p.name);
  p.release("go");
  ends(await p.wait(), "awaiting_human");
  expect(p.calls()).toHaveLength(1);
});

test("what cannot work on a runner is refused before the run starts", async () => {
  const machine = await overSsh();
  const on = (runner, options) => refusal(projectOn(machine, { runner, ...options }));
  expect(await on({ command: "no-such-gantry" })).toMatch(/gantry does not run on[^]*runner\.command/);
  expect(await on({ command: `echo '{"prepared":{"version":"0.0.1"}}' #` })).toContain("has gantry 0.0.1");
  expect(await on({}, { files: { "a/.gitattributes": "*.bin filter=lfs\n" } })).toContain("Git LFS");
  expect(await on({}, { files: { ".gitmodules": '[submodule "a"]\n' } })).toContain("submodules");
  expect(await on({ host: "-oProxyCommand=false" })).toContain("runner.host");
  await machine.stop();
  expect(await on({})).toMatch(/cannot be reached[^]*refused/);
});

test("a Coder workspace is made once, stopped while the run waits, and used again", async () => {
  const coder = await inCoder();
  const script = { "write-tests": [{ write: {}, answer: asks("Round?") }] };
  const p = projectOn(coder, { runner: { parameters: { cpu: 4, zones: "a,b" } }, script });
  ends(await p.run(), "awaiting_human");
  await p.ok("answer", p.name, "Q1", "Down.");
  ends(await p.wait(), "awaiting_human");
  await p.ok("cancel", p.name);
  const builds = coder.builds();
  expect(builds.map(({ command }) => command)).toEqual(["create", "stop", "start", "stop"]);
  expect(builds[0]).toMatchObject({ template: "agents", parameter: ["cpu=4", '"zones=a,b"'] });
  expect(new Set(builds.map(({ name }) => name)).size).toBe(1);

  const wrong = projectOn(coder, { runner: { template: "other" } });
  expect(ends(await wrong.run(), "blocked").reason).toContain("there is no template other");
});

test("doctor says how to get Temporal's SDK, and that its server is away", async () => {
  const p = project({ env: { TEMPORAL_ADDRESS: `127.0.0.1:${await freePort()}` } });
  p.git("init", "-q", "--bare", `${p.top}/exchange`);
  p.configure({ runner: { type: "temporal", exchange: `${p.top}/exchange` } });
  const runnerIn = ({ findings }) => findings.find(({ name }) => name === "runner");
  expect(runnerIn(await p.json("doctor", "--no-checks"))).toMatchObject({
    status: "problem",
    fix: expect.stringContaining("TEMPORAL_ADDRESS"),
  });

  const bare = installCopy(p.top);
  const { stdout } = spawnSync(process.execPath, [bare, "doctor", "--no-checks", "--json"], p);
  expect(runnerIn(JSON.parse(stdout)).fix).toContain("npm install -g @temporalio/client");

  p.git("remote", "add", "origin", `${p.top}/exchange`);
  expect(await refusal(p)).toContain("runner.exchange is one of this repository's remotes");
});
