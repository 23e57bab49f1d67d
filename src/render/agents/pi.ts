import { file } from "../output.ts";
import { fill } from "../template.ts";
import { HOOK, hookCommand, type Layout, withFrontMatter } from "./layout.ts";

export const pi: Layout = {
  package: "@earendil-works/pi-coding-agent",
  secret: "ANTHROPIC_API_KEY",
  instructions: "AGENTS.md",
  skills: ".agents/skills",
  // Pi has no agents of a project's own, so a role is a prompt template.
  role: ({ name, description, body }) => ({
    path: `.pi/prompts/${name}.md`,
    text: withFrontMatter({ description }, `${body.trim()}\n\n$ARGUMENTS`),
  }),
  hook(inputs) {
    const text = fill(inputs, "pi-extension.js.txt", { command: JSON.stringify(hookCommand("pi")) });
    return file(HOOK, ".pi/extensions/gantry.js", text);
  },
};
