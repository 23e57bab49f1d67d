import type { Access, Harness } from "../../ports/harness.ts";
import { commandOf, option } from "../agents/command-line.ts";
import { streamed } from "../agents/stream.ts";
import { events, translate, usageFile, usageIn } from "./events.ts";
import { copilotHome } from "./home.ts";

// Some models get `rg` for `grep`, and `apply_patch` for `create` and `edit`.
const READ = ["view", "grep", "rg", "glob"];
const RUN = [...READ, "bash", "read_bash", "stop_bash", "list_bash"];
const TOOLS: Record<Access, string[]> = { read: READ, run: RUN, write: [...RUN, "create", "edit", "apply_patch"] };

const LOG_IN = "set COPILOT_GITHUB_TOKEN to a token with the Copilot Requests permission, or run `copilot login`";

export const copilotHarness: Harness = {
  ...streamed({ title: "GitHub Copilot CLI", logIn: LOG_IN, events, translate, usageIn }),
  isUnpriced: true,
  ...copilotHome,
  tested: "1.0.102",
  // Not GH_TOKEN, which is the forge's, nor COPILOT_ALLOW_ALL, which would trust the branch's hooks.
  env: [
    "COPILOT_GITHUB_TOKEN",
    "COPILOT_HOME",
    "COPILOT_MODEL",
    "COPILOT_OFFLINE",
    "COPILOT_PROVIDER_*",
    "COPILOT_GH_HOST",
    "GH_HOST",
  ],
  install: "install it with `npm install -g @github/copilot`, then run `copilot login`",
  sessionTotals: ["inputTokens", "outputTokens", "premiumRequests"],
  program: (agent, checkout) => commandOf("copilot", agent, checkout)[0],
  // Unlike `--version`, this makes it unpack itself.
  idleArgs: ["--no-auto-update", "help", "config"],
  launch: ({ agent, access, files, checkout, session }) => ({
    argv: [
      ...commandOf("copilot", agent, checkout),
      ...["--available-tools", ...TOOLS[access], "--allow-all-tools", "--disable-builtin-mcps"],
      "--secret-env-vars=COPILOT_GITHUB_TOKEN,COPILOT_PROVIDER_API_KEY,COPILOT_PROVIDER_BEARER_TOKEN",
      ...["--output-format", "json", "--no-ask-user", "--no-auto-update", "--usage-output-file", usageFile(files)],
      ...option("--model", agent.model),
      ...option("--reasoning-effort", agent.effort),
      ...option("--resume", session),
      ...(agent.args ?? []),
    ],
    env: {},
  }),
};
