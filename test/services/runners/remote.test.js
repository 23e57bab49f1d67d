import { expect, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends, project } from "../../kit/project.js";
import { asks, done } from "../../kit/script.js";

const MADE_UP_TOKEN = ["ghp", "Zk3Qw8Rt1Yu6Io4Pa9Sd2Fg7Hj5Kl0XcVbNm"].join("_");
const REMOTE = { branch: true, record: true };
const publishing = (options) => project({ ...options, config: { remote: REMOTE } });
const everything = (remote) => remote.git("log", "--all", "-p", "-m", "--format=%B");

test("a run starts from the freshly fetched base, and publishes its branch and its record", async () => {
  const p = publishing();
  const remote = p.addRemote();
  const other = p.clone("other");
  const newer = other.commit("Add a notice", { "NOTICE.md": "Hello.\n" });
  other.git("push", "-q");

  const run = ends(await p.run(), "ready");
  expect([p.git("rev-parse", `${run.head}~2`), remote.git("rev-parse", p.branch)]).toEqual([newer, run.head]);
  expect(`${remote.git("show", "refs/gantry/divide:record.jsonl")}\n`).toBe(p.read(p.recordFile));

  expect((await other.gantry("prove", "divide")).stderr).toMatch(/sh test\/zero\.sh[^]*--yes/);
  await other.ok("prove", "divide", "--yes");
  expect((await other.gantry("run", "tickets/divide.md")).stderr).toContain("another clone has published");

  const again = ends(await p.run("--fresh"), "ready");
  expect(remote.git("rev-parse", p.branch)).toBe(again.head);
});

test("a remote that cannot be reached is noted, and the run goes on", async () => {
  const p = publishing();
  p.git("remote", "add", "origin", `${p.top}/gone.git`);
  expect(ends(await p.run(), "ready").stderr).toContain("origin cannot be reached");
});

test("resume in a fresh clone goes on from the record, and runs no foreign command without a yes", async () => {
  const p = publishing({ script: { implement: [{ answer: asks("Zero?") }, {}] } });
  p.addRemote();
  p.configure({ remote: REMOTE, checks: { unit: `touch ${p.top}/ran` } });
  ends(await p.run(), "awaiting_human");

  const other = p.clone("other");
  const refused = await other.gantry("resume", "divide");
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/check: touch [^]*proof: sh test[^]*gantry resume divide --yes/),
  });
  expect(await other.json("status")).toHaveLength(0);

  await other.ok("resume", "divide", "--yes");
  ends(await other.json("wait", "divide"), "awaiting_human");
  await other.ok("answer", "divide", "Q1", "Undefined.");
  expect(ends(await other.json("wait", "divide"), "ready").cost.turns).toBe(7);
  expect(p.calls("write-tests")).toHaveLength(1);
});

test("a verdict from the remote is judged again here, with no turn repeated", async () => {
  const p = publishing();
  p.addRemote();
  p.configure({ remote: REMOTE, checks: { unit: `test ! -e ${p.top}/broken` } });
  ends(await p.run(), "ready");
  p.write({ "../broken": "" });
  const other = p.clone("other");
  expect((await other.gantry("resume", "divide")).stderr).not.toContain("the pipeline");
  await other.ok("resume", "divide", "--yes");
  expect(ends(await other.json("wait", "divide"), "blocked").reason).toContain("the check unit");
  expect(p.calls()).toHaveLength(6);
});

test("a second clone must take a run over explicitly, and the first then stops before its next turn", async () => {
  const p = publishing({ script: { implement: [{ hold: "go" }, {}] } });
  p.addRemote();
  await p.startUntil("implement");
  const other = p.clone("other");
  expect((await other.gantry("resume", "divide", "--yes")).stderr).toContain("gantry resume divide --take-over --yes");
  await other.ok("resume", "divide", "--take-over", "--yes");
  const run = ends(await other.json("wait", "divide"), "ready");

  p.release("go");
  expect(ends(await p.wait(), "blocked").reason).toContain("another clone has taken over");
  expect(p.calls("validate")).toHaveLength(1);
  await p.ok("resume", "divide", "--yes");
  expect(ends(await p.wait(), "ready").head).toBe(run.head);
});

test("no secret reaches the remote: a turn that adds one is rejected, and one in an agent's words is masked", async () => {
  const leaky = { write: { "calc.sh": CALC.right, "client.sh": `TOKEN=${MADE_UP_TOKEN}\n` } };
  const p = publishing({ script: { implement: [leaky, { answer: done({ summary: `Removed ${MADE_UP_TOKEN}.` }) }] } });
  const remote = p.addRemote();
  ends(await p.run(), "ready");
  expect(p.calls("implement")[1].findings[0].detail).toContain("client.sh: line 1 holds a secret");
  expect(everything(remote)).toContain("Removed ****");
  expect(everything(remote)).not.toContain(MADE_UP_TOKEN);
});

test("a secret in a person's commit blocks the push, even if a later commit removes it", async () => {
  const p = publishing({ script: { implement: [{ hold: "go" }] } });
  const remote = p.addRemote();
  await p.startUntil("implement");
  p.commitOnBranch("Add a client", { "client.sh": `TOKEN=${MADE_UP_TOKEN}\n` });
  p.commitOnBranch("Remove it", { "client.sh": null });
  p.release("go");
  const run = ends(await p.wait(), "blocked");
  expect(run.reason).toMatch(/holds a secret.*client\.sh, line 1/);
  expect(everything(remote) + run.reason).not.toContain(MADE_UP_TOKEN);
});
