import { COPILOT_STOP } from "../hook/stop.ts";
import { file } from "../output.ts";
import { HOOK, hookCommand, type Layout, toolsFor, withFrontMatter } from "./layout.ts";

export const copilot: Layout = {
  package: "@github/copilot",
  secret: "COPILOT_GITHUB_TOKEN",
  instructions: ".github/copilot-instructions.md",
  skills: ".agents/skills",
  role(role) {
    const { name, description, body } = role;
    const tools = toolsFor(role, ["read", "search"], ["execute"], ["edit"]);
    return { path: `.github/agents/${name}.agent.md`, text: withFrontMatter({ name, description, tools }, body) };
  },
  hook() {
    const hooks = { preToolUse: [{ type: "command", bash: hookCommand("copilot"), timeoutSec: 30 }] };
    return file(HOOK, ".github/hooks/gantry.json", `${JSON.stringify({ version: 1, hooks }, null, 2)}\n`);
  },
  stop: COPILOT_STOP,
};
