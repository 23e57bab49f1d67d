import { stopEntries } from "../hook/stop.ts";
import { hookEntry, type Layout, toolsFor, withFrontMatter } from "./layout.ts";

const READ = ["read_file", "list_directory", "glob", "grep_search"];

export const gemini: Layout = {
  package: "@google/gemini-cli",
  secret: "GEMINI_API_KEY",
  instructions: "GEMINI.md",
  skills: ".agents/skills",
  role(role) {
    const { name, description, body } = role;
    const tools = toolsFor(role, READ, ["run_shell_command"], ["write_file", "replace"]);
    return { path: `.gemini/agents/${name}.md`, text: withFrontMatter({ name, description, tools }, body) };
  },
  hook: () => hookEntry(".gemini/settings.json", "BeforeTool", "write_file|replace", "gemini"),
  stop: stopEntries(".gemini/settings.json", "BeforeAgent", "AfterAgent", 1000),
};
