import path from "node:path";
import { stringify } from "smol-toml";
import type { Access, Harness } from "../../ports/harness.ts";
import { commandOf, option } from "../agents/command-line.ts";
import { GOOGLE_ENV } from "../agents/providers.ts";
import { streamed } from "../agents/stream.ts";
import { events, statusOf, translate } from "./events.ts";
import { geminiHome } from "./home.ts";

const READ = ["read_file", "read_many_files", "list_directory", "glob", "grep_search"];
const RUN = [...READ, "run_shell_command", "list_background_processes", "read_background_output"];
const TOOLS: Record<Access, string[]> = { read: READ, run: RUN, write: [...RUN, "write_file", "replace"] };

const policyFor = (access: Access): string =>
  stringify({
    rule: [
      { toolName: TOOLS[access], decision: "allow", priority: 999, allowRedirection: true },
      { toolName: "*", decision: "deny", priority: 998 },
    ],
  });

const LOG_IN = "set GEMINI_API_KEY to a valid key, or run `gemini` and log in with an organisation's account";

export const geminiHarness: Harness = {
  ...streamed({ title: "Gemini CLI", logIn: LOG_IN, events, translate, statusOf }),
  isUnpriced: true,
  ...geminiHome,
  tested: "0.72.0",
  // Not all of `GEMINI_*`: GEMINI_CLI_TRUST_WORKSPACE would run the branch's hooks.
  env: [
    ...["GEMINI_API_KEY*", "GEMINI_MODEL", "GEMINI_CLI_HOME", "GOOGLE_API_KEY", "GOOGLE_GENAI_*"],
    ...["GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL", ...GOOGLE_ENV],
  ],
  install: "install it with `npm install -g @google/gemini-cli`, then set GEMINI_API_KEY",
  idleArgs: ["--list-extensions"],
  program: (agent, checkout) => commandOf("gemini", agent, checkout)[0],
  launch({ agent, access, files, checkout, session }) {
    const policy = path.join(files.folder, "policy.toml");
    return {
      argv: [
        ...commandOf("gemini", agent, checkout),
        // Only `yolo` lets a shell command through whatever its form. The policy still outranks it.
        ...["--approval-mode", access === "read" ? "default" : "yolo", "--policy", policy],
        ...["--allowed-mcp-server-names", "none", "--skip-trust", "--output-format", "stream-json"],
        ...option("--model", agent.model),
        ...option("--resume", session),
        ...(agent.args ?? []),
      ],
      // It would start a second Node, only for a larger heap.
      env: { GEMINI_CLI_NO_RELAUNCH: "true" },
      inputs: { [policy]: policyFor(access) },
    };
  },
};
