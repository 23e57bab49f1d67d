// The real agent programs with the stop hook. The model is scripted, and there is no network.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CALC } from "../../kit/checkout.js";
import { GANTRY, offline, write } from "./offline.mjs";
import { PROGRAMS } from "./programs.mjs";

const CHATS = {
  claude: "claude -p Go --permission-mode acceptEdits --allowedTools Bash",
  codex: "codex exec --trust --dangerously-bypass-hook-trust -s workspace-write -m m Go",
  gemini:
    "GEMINI_CLI_NO_RELAUNCH=true GEMINI_CLI_TRUST_WORKSPACE=true gemini -m gemini-2.5-pro --approval-mode yolo -p Go",
  copilot: "COPILOT_ALLOW_ALL=true copilot --model m --no-auto-update --allow-all-tools -p Go",
};
const SKIPS = "sed -i 's/^test(/test.skip(/' test/calc.test.js";

const TURN_ON = {
  "install-skill": (name) => ({ files: {}, command: ["install-skill", name, "--hook"] }),
  render: (name) => ({
    files: {
      ".gantry/config.yaml": { version: 1, agents: { default: PROGRAMS[name].agent }, render: { stopHook: true } },
      "node_modules/.bin/gantry": `#!/bin/sh\nexec ${GANTRY.join(" ")} "$@"\n`,
    },
    command: ["render"],
  }),
};

const CASES = Object.keys(CHATS).flatMap((name) => Object.keys(TURN_ON).map((how) => [name, how]));

test.for(CASES)("the stop hook sends %s back once, after %s", async ([name, how], { onTestFinished }) => {
  const place = offline(name);
  onTestFinished(place.remove);
  const { project, env } = place;
  const { files, command } = TURN_ON[how](name);
  write(project, { ...CALC, ...files });
  if (how === "render") fs.chmodSync(path.join(project, "node_modules/.bin/gantry"), 0o755);
  for (const [program, ...args] of [
    ["git", "init", "-qb", "main"],
    [...GANTRY, ...command],
    ["git", "add", "-A"],
    ["git", "-c", "user.name=Sample", "-c", "user.email=sample@example.com", "commit", "-qm", "Start"],
  ])
    execFileSync(program, args, { cwd: project, env, stdio: "pipe" });

  // It hears of the skip, changes something else, and stops again.
  const { runs } = PROGRAMS[name];
  const replies = [
    runs(SKIPS),
    { text: "Done." },
    runs("echo // more >> test/calc.test.js"),
    { text: "It stays skipped." },
  ];
  const { code, requests, stdout, stderr } = await place.run(["sh", "-c", CHATS[name]], { scripts: [{ replies }] });
  const told = JSON.stringify(requests.at(-1)).match(/Weakened: test\/calc\.test\.js:4/g);
  expect(
    [code, requests.length, fs.readFileSync(path.join(project, "test/calc.test.js"), "utf8").endsWith("// more\n")],
    stdout + stderr,
  ).toEqual([0, 4, true]);
  expect(told).not.toBeNull();
});
