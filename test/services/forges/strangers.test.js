// A fork's PR and an outsider's issue, on a stand-in for GitHub.
import fs from "node:fs";
import { expect, test } from "vitest";
import { CALC } from "../../kit/calc.js";
import { ends } from "../../kit/project.js";
import { ISSUE, onStandIn } from "./scene.js";
import { github } from "./stand-ins/github.js";

const STOP = { outcome: "blocked", handoff: { reason: "That is all." } };

async function withForksPull(config) {
  const script = {
    "write-tests": [{ sh: 'cat .env >"$folder/seen"; echo "$SHOP_KEY" >>"$folder/seen"', answer: STOP }],
  };
  const env = { SHOP_KEY: "from-the-variable" };
  const { p, hub, origin } = await onStandIn(github, { script, env, config, files: { ".gitignore": ".env\n" } });
  p.git("switch", "-qc", "theirs");
  const head = p.commit("Divide", { "calc.sh": CALC.right });
  p.git("push", "-q", "origin", "theirs");
  p.git("switch", "-q", "main");
  p.write({ ".env": "KEY=from-the-file\n" });
  const { number } = hub.openPull({ branch: "theirs", fork: true, base: "main", title: "Division", body: ISSUE });
  origin.git("update-ref", `refs/pull/${number}/head`, head);
  return { p, hub, number: String(number) };
}

test("a fork's code gets the copied files and the passed variables only after a yes", async () => {
  const { p, number } = await withForksPull({ worktree: { copy: [".env"], env: ["SHOP_KEY"] } });
  expect(ends(await p.json("verify", number), "blocked").stderr).toContain("--yes");
  expect(p.read(`${p.agent}/seen`)).toBe("\n");
  ends(await p.json("verify", number, "--fresh", "--yes"), "blocked");
  expect(p.read(`${p.agent}/seen`)).toBe("KEY=from-the-file\nfrom-the-variable\n");
});

test.runIf(process.platform === "linux")("with no sandbox, only a maintainer's issue is worked on", async () => {
  const { p, hub, number } = await withForksPull({ sandbox: "auto" });
  fs.mkdirSync(`${p.top}/bin`);
  fs.writeFileSync(`${p.top}/bin/bwrap`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  p.env.PATH = `${p.top}/bin:${p.env.PATH}`;
  expect((await p.json("verify", number)).error.cause).toContain("comes from a fork");
  expect((await p.json("run", p.name)).error.cause).toContain("is by outsider");
  expect(p.calls()).toEqual([]);
  ends(await p.json("run", String(hub.openIssue({ text: ISSUE, isMarkdown: true, by: "maintainer" }))), "blocked");
  expect(p.steps()).toEqual(["write-tests"]);
});
