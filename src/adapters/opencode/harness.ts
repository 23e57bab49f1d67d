import path from "node:path";
import type { Access, Harness, Launch } from "../../ports/harness.ts";
import { parseJson } from "../../system/fenced.ts";
import { commandOf, option } from "../agents/command-line.ts";
import { ANY_PROVIDER_ENV } from "../agents/providers.ts";
import { streamed } from "../agents/stream.ts";
import { events, translate } from "./events.ts";
import { opencodeHome } from "./home.ts";

const READ = ["read", "glob", "grep", "list"];
const TOOLS: Record<Access, string[]> = { read: READ, run: [...READ, "bash"], write: [...READ, "bash", "edit"] };

/** An agent of gantry's own, since its permissions win over the user's and those of the built-in agents. */
function configFor({ access, cwd, env }: Launch): string {
  const permission = { "*": "deny", ...Object.fromEntries(TOOLS[access].map((tool) => [tool, "allow"])) };
  const own = {
    // Turning the branch's settings off also drops its instructions.
    instructions: [path.join(cwd, "AGENTS.md")],
    autoupdate: false,
    share: "disabled",
    snapshot: false,
    agent: { gantry: { mode: "primary", permission } },
  };
  return JSON.stringify({ ...(parseJson(env.OPENCODE_CONFIG_CONTENT ?? "") as object | undefined), ...own });
}

const LOG_IN = "run `opencode auth login`, or set your provider's key";

export const opencodeHarness: Harness = {
  ...streamed({ title: "OpenCode", logIn: LOG_IN, events, translate }),
  ...opencodeHome,
  tested: "1.19.5",
  env: ["OPENCODE_CONFIG*", "OPENCODE_DISABLE_*", "XDG_STATE_HOME", ...ANY_PROVIDER_ENV],
  install: "install it with `npm install -g opencode-ai`, then run `opencode auth login`",
  idleArgs: ["session", "list"],
  program: (agent, checkout) => commandOf("opencode", agent, checkout)[0],
  launch: (turn) => ({
    argv: [
      ...commandOf("opencode", turn.agent, turn.checkout),
      // Without a title, it pays a model for one.
      ...["run", "--format", "json", "--agent", "gantry", "--title", "gantry"],
      ...option("--model", turn.agent.model),
      ...option("--variant", turn.agent.effort),
      ...option("--session", turn.session),
      ...(turn.agent.args ?? []),
    ],
    env: {
      OPENCODE_CONFIG_CONTENT: configFor(turn),
      // A branch's plugins and MCP servers are code that OpenCode would run unasked.
      OPENCODE_DISABLE_PROJECT_CONFIG: "1",
    },
  }),
};
