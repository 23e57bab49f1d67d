// The sandbox's self-test, in the machine's real sandbox. The agents are scripts, one of which stands in for Claude Code.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { ends, project } from "../../kit/project.js";
import { write } from "./offline.mjs";

const STOPS = { "write-tests": [{ answer: { outcome: "blocked", handoff: { reason: "Scripted." } } }] };

/** `programs` come first on the PATH. */
function confined(programs = {}) {
  const p = project({ config: { sandbox: "required" }, script: STOPS });
  const install = (name, text) => {
    write(p.top, { [`bin/${name}`]: `#!/bin/sh\n${text}\n` });
    fs.chmodSync(path.join(p.top, "bin", name), 0o755);
  };
  for (const [name, text] of Object.entries(programs)) install(name, text);
  p.env.PATH = `${p.top}/bin:${p.env.PATH}`;
  return Object.assign(p, { install });
}

const findingOf = async (p, wanted) =>
  (await p.json("doctor", "--no-checks")).findings.find(({ name }) => name === wanted);

test("a later role's agent that the sandbox hinders stops the run before any turn, and a pass is remembered", async () => {
  const p = confined();
  write(p.home, { "notes/starts": "" });
  const starts = () => p.read(`${p.home}/notes/starts`).length;
  p.install("claude", '[ "$1" = --version ] && exec echo 2.1.358\ncat ~/notes/starts && echo >>~/notes/starts');
  const agents = { developer: { harness: "claude", command: ["claude"] } };
  p.configure({ sandbox: "required", agents });
  const status = ends(await p.run(), "blocked");
  expect(status.reason).toMatch(/self-test, since Claude Code does not start.*~\/notes\/starts/);
  expect(status.next_step).toMatch(/sandboxPaths\.read.*--reload-config/);
  expect(p.calls()).toEqual([]);
  expect(await findingOf(p, "agent claude")).toMatchObject({
    status: "problem",
    fix: expect.stringContaining("sandboxPaths"),
  });

  p.configure({ sandbox: "required", agents, sandboxPaths: { write: ["~/notes"] } });
  const before = starts();
  for (const turns of [1, 2]) {
    p.script({ "write-tests": [...STOPS["write-tests"], ...STOPS["write-tests"]] });
    await p.gantry("resume", p.name, "--reload-config");
    await p.wait();
    expect([p.calls().length, starts() - before]).toEqual([turns, 1]);
  }
  await findingOf(p, "agent claude");
  expect(starts() - before).toBe(2);
});

test("a program that fails outside the sandbox too, or only wants the network, is not held against it", async () => {
  const online = '[ -z "$HTTPS_PROXY" ] || curl -s https://model.invalid';
  const p = confined({ claude: "exit 2", codex: online, mktemp: "exit 1" });
  for (const name of ["HTTPS_PROXY", "https_proxy"]) delete p.env[name];
  const [developer, reviewer] = ["claude", "codex"].map((harness) => ({ harness, command: [harness] }));
  p.configure({ sandbox: "required", agents: { developer, reviewer }, network: { allow: ["model.invalid"] } });
  const status = ends(await p.run(), "blocked");
  expect(status.reason).toContain("Scripted.");
  expect(status.stderr).not.toContain("refused a connection");
});

test("an agent that fails the self-test gives way to its fallback", async () => {
  const p = confined({ claude: "cat ~/notes/key" });
  write(p.home, { "notes/key": "" });
  const { default: script } = JSON.parse(p.read(".gantry/config.yaml")).agents;
  p.configure({
    sandbox: "required",
    agents: { tester: { harness: "claude", command: ["claude"], fallback: [script] } },
  });
  expect(ends(await p.run(), "blocked").reason).toContain("Scripted.");
});

test("doctor tests the sandbox, and names what it refuses to git", async () => {
  const p = confined();
  expect(await findingOf(p, "sandbox")).toMatchObject({
    status: "ok",
    detail: expect.stringContaining("passed its self-test"),
  });
  write(p.home, { "notes/wrapper.conf": "" });
  p.install("git", `cat ~/notes/wrapper.conf && exec ${which.sync("git")} "$@"`);
  expect(await findingOf(p, "sandbox")).toMatchObject({
    status: "problem",
    detail: expect.stringMatching(/cannot run git.*~\/notes\/wrapper.conf/),
    fix: expect.stringContaining("sandboxPaths.read"),
  });
  // The earlier pass no longer counts.
  expect(ends(await p.run(), "blocked").reason).toContain("cannot run git");
});

test.runIf(process.platform === "linux")("a stand-in for bubblewrap that confines nothing gets no turn", async () => {
  const p = confined({ bwrap: 'until [ "$1" = -- ]; do shift; done; shift; exec "$@"' });
  expect(ends(await p.run(), "blocked").reason).toMatch(
    /does not hide.*read .*change a file.*a service on your loopback.*your other processes/,
  );
  expect(p.calls()).toEqual([]);
});
