// One turn of an instant agent in a work tree: gantry, Sandcastle and a bare script, each as a whole process.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { GANTRY, stage } from "../demo/stage.mjs";
import { floor } from "./floor.mjs";
import { install } from "./install.mjs";
import { lending, medians, ratio, time } from "./measure.mjs";

const FOLDER = fileURLToPath(new URL("../.services/sandcastle", import.meta.url));
const SCRIPT = path.join(FOLDER, "step.mjs");
const BRANCH = "spike/step";
const TASK = "# Leave a note\n\nWrite `note.txt`.\n";
const TIMES = 21;

// Sandcastle collects only what an agent has committed, so the agent commits under all three.
const AGENT = `echo noted >note.txt
git add note.txt && git commit -q -m "Leave a note"
printf '%s\\n' '<promise>COMPLETE</promise>' '\`\`\`json' '{"outcome":"done","handoff":{"summary":"Noted."}}' '\`\`\`'
`;

const PIPELINE = `delivers: report
baseline: false
ticketFields: []
start: note
steps:
  note: { kind: turn, role: developer, prompt: investigate, writes: [code], next: { done: ready } }
`;

const WITH_SANDCASTLE = `import { run } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";

await run({
  agent: {
    name: "instant",
    env: {},
    captureSessions: false,
    buildPrintCommand: ({ prompt }) => ({ command: \`/bin/sh '\${process.argv[2]}'\`, stdin: prompt }),
    parseStreamLine: (text) => [{ type: "text", text }],
  },
  sandbox: noSandbox(),
  branchStrategy: { type: "branch", branch: ${JSON.stringify(BRANCH)} },
  prompt: ${JSON.stringify(TASK)},
});
`;

/** The demo's project, with the agent beside it. */
export function stageStep(sandbox = "off") {
  const place = stage();
  const agent = path.join(place.top, "agent.sh");
  const agents = { default: { harness: "command", command: ["/bin/sh", agent] } };
  const config = { version: 1, profile: "step", sandbox, agents, notify: { desktop: false } };
  const files = {
    [agent]: AGENT,
    ".gantry/config.yaml": JSON.stringify(config),
    ".gantry/pipelines/step.yaml": PIPELINE,
    "tickets/step.md": TASK,
  };
  fs.mkdirSync(path.join(place.cwd, ".gantry/pipelines"));
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.resolve(place.cwd, file), text);
  return { ...place, agent };
}

const timed = (argvIn, sandbox) => () =>
  lending(() => stageStep(sandbox))((place) => {
    const took = time(argvIn(place), place);
    assert.equal(execFileSync("git", ["show", `${BRANCH}:note.txt`], { ...place, encoding: "utf8" }), "noted\n");
    return took;
  });

export function peer() {
  install(FOLDER, { "@ai-hero/sandcastle": "0.13.0" });
  fs.writeFileSync(SCRIPT, WITH_SANDCASTLE);
  const [confined, ours, theirs, bare] = medians(
    TIMES,
    timed(() => [process.execPath, GANTRY, "run", "tickets/step.md"], "auto"),
    timed(() => [process.execPath, GANTRY, "run", "tickets/step.md"]),
    timed(({ agent }) => [process.execPath, SCRIPT, agent]),
    timed((place) => floor("step", place, ["/bin/sh", place.agent])),
  );
  const { value, detail } = ratio(TIMES, ours, theirs);
  return [
    { name: "one step in the default sandbox / Sandcastle in none", target: 1, ...ratio(TIMES, confined, theirs) },
    {
      name: "one step / Sandcastle, both with no sandbox",
      target: 0.5,
      value,
      detail: `${detail}; a bare script takes ${Math.round(bare)} ms`,
    },
  ];
}
