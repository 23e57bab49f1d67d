import { stopEntries } from "../hook/stop.ts";
import { hookEntry, type Layout, toolsFor, withFrontMatter } from "./layout.ts";

export const claude: Layout = {
  package: "@anthropic-ai/claude-code",
  secret: "ANTHROPIC_API_KEY",
  instructions: "CLAUDE.md",
  skills: ".claude/skills",
  role(role) {
    const { name, description, body } = role;
    const tools = toolsFor(role, ["Read", "Glob", "Grep"], ["Bash"], ["Edit", "Write", "NotebookEdit"]).join(", ");
    return { path: `.claude/agents/${name}.md`, text: withFrontMatter({ name, description, tools }, body) };
  },
  hook: () => hookEntry(".claude/settings.json", "PreToolUse", "Edit|Write|MultiEdit|NotebookEdit", "claude"),
  stop: stopEntries(".claude/settings.json", "UserPromptSubmit", "Stop"),
};
