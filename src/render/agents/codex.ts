import { stringify } from "smol-toml";
import { stopEntries } from "../hook/stop.ts";
import { hookEntry, type Layout } from "./layout.ts";

export const codex: Layout = {
  package: "@openai/codex",
  secret: "CODEX_API_KEY",
  instructions: "AGENTS.md",
  skills: ".agents/skills",
  role({ name, description, body, runs, writes }) {
    const sandbox = runs || writes ? {} : { sandbox_mode: "read-only" };
    const text = stringify({ name, description, ...sandbox, developer_instructions: body.trim() });
    return { path: `.codex/agents/${name}.toml`, text: `${text.trimEnd()}\n` };
  },
  hook: () => hookEntry(".codex/hooks.json", "PreToolUse", "apply_patch|Edit|Write", "codex"),
  stop: stopEntries(".codex/hooks.json", "UserPromptSubmit", "Stop"),
};
