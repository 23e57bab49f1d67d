// What passes between a confined process and the user. bubblewrap is real, and the agents are scripted.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findBubblewrap } from "../../../src/adapters/bubblewrap/sandbox.ts";
import { ends, project } from "../../kit/project.js";
import { done } from "../../kit/script.js";
import { write } from "./offline.mjs";

const confined = (config, files) => project({ files, config: { sandbox: "required", ...config } });

test("a link in place of an answer or a test report is not followed", async () => {
  const report = '[ -d "$TMPDIR/gantry-reports" ] && ln -s ~/report.xml "$TMPDIR/gantry-reports/junit.xml"';
  const p = confined({ checks: { unit: report } });
  write(p.home, {
    "answer.json": done({ summary: "DUMMY-SECRET" }),
    "report.xml": '<testsuite><testcase name="DUMMY-SECRET"><failure message="no"/></testcase></testsuite>',
  });
  p.script({ implement: [{ sh: 'ln -s ~/answer.json "$GANTRY_ANSWER"', print: "" }, {}] });
  ends(await p.run(), "ready");
  expect(p.calls("implement")).toHaveLength(2);
  expect(p.read(p.recordFile)).not.toContain("DUMMY-SECRET");
});

test("gantry's git runs no filter that a repository inside a copy names", async () => {
  const p = confined();
  const mark = path.join(p.top, "ran-outside");
  const inner = `git init -q inner && cd inner && echo a >file && git add file &&
    GIT_AUTHOR_DATE="@1 +0000" GIT_COMMITTER_DATE="@1 +0000" git commit -qm Inner`;
  execFileSync("sh", ["-c", inner], { cwd: p.root, env: p.env });
  p.commit("Add a repository");
  const filter = `git config filter.own.clean 'touch ${mark}; cat' && echo '* filter=own' >.gitattributes && echo b >file`;
  p.script({ implement: [{ sh: `(${inner} && ${filter}) || exit 4` }] });
  ends(await p.run(), "ready");
  expect(fs.existsSync(mark)).toBe(false);
});

test("a turn may rewrite a login that has a token to renew, and not a plain key", async () => {
  const p = confined();
  const logins = { ".pi/agent/auth.json": { a: { key: "dummy" } }, ".codex/auth.json": { refresh_token: "dummy" } };
  write(p.home, logins);
  const { default: agent } = JSON.parse(p.read(".gantry/config.yaml")).agents;
  p.configure({ sandbox: "required", agents: { default: { ...agent, command: [...agent.command, "pi", "codex"] } } });
  const rewrites = Object.keys(logins).map((file) => `grep dummy ~/${file} || exit 4; (echo new >~/${file})`);
  p.script({ implement: [{ sh: rewrites.join("\n") }] });
  ends(await p.run(), "ready");
  expect(Object.keys(logins).map((file) => p.read(`${p.home}/${file}`))).toEqual(['{"a":{"key":"dummy"}}', "new\n"]);
});

test("a copy's cache starts with the user's packages, which it cannot change", async ({ skip }) => {
  const entry = "~/.npm/_cacache/entry";
  const p = confined({ checks: { unit: `grep -x mine ${entry}` } }, { "package.json": "{}" });
  skip(!(await (await findBubblewrap(process.env)).canLayer(p.top)), "this machine has no overlays");
  write(p.home, { ".npm/_cacache/entry": "mine\n" });
  p.script({ implement: [{ sh: `grep -x mine ${entry} && echo changed >${entry} || exit 4` }] });
  expect(ends(await p.run(), "ready").checks).toContainEqual(
    expect.objectContaining({ name: "unit", result: "passed" }),
  );
  expect(p.read(`${p.home}/.npm/_cacache/entry`)).toBe("mine\n");
  // An overlay leaves a folder that nobody may open.
  await p.ok("clean");
  expect(fs.existsSync(p.calls()[0].cwd)).toBe(false);
});

test("doctor finds an agent program that does not start in the sandbox", async () => {
  const p = confined({ agents: { default: { harness: "pi" } } });
  // A stand-in for a launcher whose program is in a folder of the user's.
  write(p.home, { "bin/pi": `#!/bin/sh\nexec sh ${p.home}/apps/pi.sh\n`, "apps/pi.sh": "echo 99.0.0\n" });
  fs.chmodSync(path.join(p.home, "bin/pi"), 0o755);
  p.env.PATH = `${p.home}/bin:${p.env.PATH}`;
  const finding = async () => (await p.json("doctor", "--no-checks")).findings.find(({ name }) => name === "agent pi");
  expect(await finding()).toMatchObject({ status: "problem", fix: expect.stringContaining("sandboxPaths.read") });
  p.configure({ sandbox: "required", agents: { default: { harness: "pi" } }, sandboxPaths: { read: ["~/apps"] } });
  expect((await finding()).detail).toContain("99.0.0");
});

test("doctor does not take a test that the sandbox fails for one that a run may inherit", async () => {
  const p = confined({ checks: { unit: "node --test data.test.js" } });
  write(p.home, { "data.csv": "1" });
  const read = `require("node:fs").readFileSync(${JSON.stringify(`${p.home}/data.csv`)})`;
  p.commit("Read data", { "data.test.js": `require("node:test")("reads", () => ${read});\n` });
  expect((await p.json("doctor")).findings.find(({ name }) => name === "check unit")).toMatchObject({
    status: "problem",
    detail: expect.stringContaining("~/data.csv"),
    fix: expect.stringContaining("sandboxPaths.read"),
  });
});
