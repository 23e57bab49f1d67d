import { file } from "../output.ts";
import { fill } from "../template.ts";
import { HOOK, hookCommand, withFrontMatter, type Layout } from "./layout.ts";

export const opencode: Layout = {
  package: "opencode-ai",
  secret: "ANTHROPIC_API_KEY",
  instructions: "AGENTS.md",
  skills: ".agents/skills",
  role({ name, description, body, runs, writes }) {
    const permission =
      writes && runs ? undefined : { edit: writes ? undefined : "deny", bash: runs ? undefined : "deny" };
    return {
      path: `.opencode/agents/${name}.md`,
      text: withFrontMatter({ description, mode: "all", permission }, body),
    };
  },
  hook(inputs) {
    const text = fill(inputs, "opencode-plugin.js.txt", { command: JSON.stringify(hookCommand("opencode")) });
    return file(HOOK, ".opencode/plugins/gantry.js", text);
  },
};
