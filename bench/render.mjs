// A first `gantry render` for six agents, against two other generators that get the same texts for the same agents.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { install } from "./install.mjs";
import { compare, time } from "./measure.mjs";

const here = (file) => fileURLToPath(new URL(`../${file}`, import.meta.url));
const PEERS = { rulesync: "17.0.0", "@intellectronica/ruler": "0.3.44" };
const FOLDER = here(".services/render-peers");
const ROLES = ["tester", "developer", "reviewer", "shaper"];
const SKILLS = ["gantry", "gantry-setup"];
const RULES = "## Checks and roles\n\n- unit: `npm test`\n";

function sources(roles, skills) {
  const asset = (file) => fs.readFileSync(here(`assets/${file}`), "utf8");
  return Object.fromEntries([
    ...ROLES.map((role) => [
      `${roles}/gantry-${role}.md`,
      asset(`render/roles/${role}.md`).replace("---", `---\nname: gantry-${role}`),
    ]),
    ...SKILLS.map((skill) => [`${skills}/${skill}/SKILL.md`, asset(`skills/${skill}/SKILL.md`)]),
  ]);
}

const peer = (name, args) => [path.join(FOLDER, "node_modules/.bin", name), ...args.split(" ")];
const TOOLS = {
  gantry: {
    argv: [here("dist/gantry.js"), "render"],
    files: {
      ".gantry/config.yaml":
        "version: 1\nchecks: { unit: npm test }\nrender: { harnesses: [claude, codex, copilot, gemini, opencode, pi] }\n",
    },
  },
  // It has no target for Gemini CLI, so Google's other CLI takes that place.
  rulesync: {
    argv: peer(
      "rulesync",
      "generate --targets claudecode,codexcli,copilot,antigravity-cli,opencode,pi --features rules,subagents,skills",
    ),
    files: {
      ".rulesync/rules/all.md": `---\nroot: true\ntargets: ["*"]\n---\n${RULES}`,
      ...sources(".rulesync/subagents", ".rulesync/skills"),
    },
  },
  ruler: {
    argv: peer(
      "ruler",
      "apply --agents claude,codex,copilot,gemini-cli,opencode,pi --subagents --local-only --no-mcp --no-gitignore --no-backup",
    ),
    files: { ".ruler/AGENTS.md": RULES, ...sources(".ruler/agents", ".ruler/skills") },
  },
};

/** Each measurement starts from the tool's sources alone. */
function measure(top, name) {
  const { argv, files } = TOOLS[name];
  const place = { cwd: path.join(top, name), env: { PATH: process.env.PATH, HOME: top } };
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(place.cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(place.cwd, file), text);
  }
  const git = (...args) => execFileSync("git", args, { ...place, stdio: "pipe" });
  git("init", "-q");
  git("add", "-A");
  return () => {
    git("clean", "-fdxq");
    const took = time([process.execPath, ...argv], place);
    for (const file of ["CLAUDE.md", "AGENTS.md", ".claude/agents/gantry-tester.md", ".claude/skills/gantry/SKILL.md"])
      assert.ok(fs.existsSync(path.join(place.cwd, file)), `${name} did not write ${file}`);
    return took;
  };
}

export function render() {
  install(FOLDER, PEERS);
  const top = fs.mkdtempSync(path.join(os.tmpdir(), "gantry-bench-"));
  try {
    const ours = measure(top, "gantry");
    return ["rulesync", "ruler"].map((name) => ({
      name: `render against ${name}`,
      target: 0.5,
      ...compare(9, ours, measure(top, name)),
    }));
  } finally {
    fs.rmSync(top, { recursive: true, force: true });
  }
}
