// Adds what the built gantry stores to test/fixtures/releases/<version>/. Run it once for each release.
import fs from "node:fs";
import path from "node:path";
import { HALF, TICKET } from "./calc.js";
import { featureSample } from "./feature.js";
import { filesUnder, RELEASES, ROOT, useScriptedAgent } from "./release.js";
import { Scratch } from "./scratch.js";
import { asks, objects } from "./script.js";

const { version } = JSON.parse(fs.readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
const folder = path.join(RELEASES, version);
if (fs.existsSync(folder)) throw new Error(`${version} is kept already, and a kept release is never rewritten.`);
const files = new Map();

async function inScratch(name, options, play) {
  const agents = { default: { harness: "command", command: ["sh", "scripted.sh"] } };
  const p = new Scratch({ ...options, config: { agents, ...options.config } });
  try {
    useScriptedAgent(p);
    await play(p);
    const runs = path.join(p.root, ".git/gantry/runs");
    for (const file of filesUnder(runs).filter((each) => /^[^/]+\/(?:record\.jsonl$|tickets\/)/.test(each)))
      files.set(`${name}/runs/${file}`, p.read(`${runs}/${file}`).replaceAll(p.root, ROOT));
    files.set(`${name}/git.txt`, `${p.git("fast-export", "--all")}\n\n`);
    files.set(`${name}/status.json`, await p.ok("status", "--json"));
    if ([...files.values()].some((text) => text.includes(p.top))) throw new Error(`${name} names a local path.`);
  } finally {
    await p.remove();
  }
}

async function then(p, ...command) {
  await p.ok(...command);
  await p.gantry("wait");
}

const script = {
  implement: [{ answer: asks("Round down?") }, { exit: 1 }, { write: { "test/add.sh": "true\n" } }, HALF, {}],
  "review:quality": [{ answer: objects({ summary: "Say why zero is refused.", file: "calc.sh", line: 3 }) }, {}],
};
await inScratch("tickets", { script, files: { "tickets/waiting.md": TICKET } }, async (p) => {
  await p.gantry("run", "tickets/divide.md", "tickets/waiting.md");
  await p.ok("steer", "divide", "--role", "developer", "Keep it in one file.");
  await then(p, "answer", "divide", "Q1", "Yes.");
});

await inScratch("feature", { sample: featureSample(["none", "1"]) }, async (p) => {
  await p.gantry("build", "ops");
  for (const choice of [[], [], ["go"]]) await then(p, "approve", "ops", ...choice);
});

const render = { harnesses: ["claude", "codex"], owner: "platform", install: "npm install --global ./gantry.tgz" };
const own = { "CLAUDE.md": "Our own rules.\n", ".claude/settings.json": '{ "model": "opus" }\n' };
await inScratch("rendered", { config: { render }, files: own }, async (p) => {
  await p.ok("render");
  p.commit("Render");
});

// These are written by hand, and each release adds its new keys to its own copy.
const last = fs.readdirSync(RELEASES).sort((one, other) => other.localeCompare(one, "en", { numeric: true }))[0];
if (last) fs.cpSync(path.join(RELEASES, last, "configs"), path.join(folder, "configs"), { recursive: true });

for (const [name, text] of files) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text);
}
console.log(`Wrote ${path.relative(".", folder)}. Add this release's new keys to configs/ there.`);
