import path from "node:path";
import type { Access, Harness } from "../../ports/harness.ts";
import { commandOf, option } from "../agents/command-line.ts";
import { AWS_ENV, ON_AWS } from "../agents/providers.ts";
import { streamed } from "../agents/stream.ts";
import { events, translate } from "./events.ts";
import { codexHome, providerIn } from "./home.ts";
import { withoutMcpServers } from "./mcp-servers.ts";
import { strictSchema } from "./strict-schema.ts";

// Codex reads and edits through its shell, so a sandbox is its only limit.
const OWN_SANDBOX: Record<Access, string> = { read: "read-only", run: "workspace-write", write: "workspace-write" };

const SETTINGS = [
  'approval_policy="never"',
  'web_search="disabled"',
  "check_for_update_on_startup=false",
  "features.multi_agent=false",
  // What one role remembers must not reach the role that judges it.
  "features.memories=false",
  // A ChatGPT login brings the account's connectors, such as mail, and plugins bring MCP servers. No sandbox limits them.
  "features.apps=false",
  "features.plugins=false",
  // Tests talk to services on loopback.
  "sandbox_workspace_write.network_access=true",
];

export const codexHarness: Harness = {
  ...streamed({ title: "Codex", logIn: "run `codex login`, or set CODEX_API_KEY to a valid key", events, translate }),
  isUnpriced: true,
  ...codexHome,
  hasOwnSandbox: true,
  tested: "0.177.3",
  env: ["CODEX_HOME", "CODEX_API_KEY", "CODEX_CA_CERTIFICATE", "OPENAI_*", "AZURE_OPENAI_*"],
  cloudEnv: (env) => (ON_AWS.test(providerIn(env)) ? AWS_ENV : []),
  install: "install it with `npm install -g @openai/codex`, then run `codex login`",
  sessionTotals: ["inputTokens", "outputTokens"],
  program: (agent, checkout) => commandOf("codex", agent, checkout)[0],
  takesSchema: (schema) => strictSchema(schema) !== undefined,
  readsOnly: true,
  launch({ agent, access, answerSchema, files, checkout, cwd, env, sandboxed, sandboxIsOff, session }) {
    const schema = strictSchema(answerSchema);
    const schemaFile = path.join(files.folder, "schema.json");
    const effort = agent.effort === undefined ? [] : [`model_reasoning_effort="${agent.effort}"`];
    // Its own sandbox cannot start inside another, nor on many machines where the user has turned gantry's off.
    const isFree = sandboxed || (sandboxIsOff === true && access !== "read");
    return {
      argv: [
        ...commandOf("codex", agent, checkout),
        ...["exec", "--json", "--sandbox", isFree ? "danger-full-access" : OWN_SANDBOX[access]],
        ...[...SETTINGS, withoutMcpServers(env, cwd), ...effort].flatMap((setting) => ["--config", setting]),
        ...option("--model", agent.model),
        ...option("--output-schema", schema && schemaFile),
        ...(agent.args ?? []),
        ...option("resume", session),
        "-",
      ],
      env: {},
      inputs: schema && { [schemaFile]: JSON.stringify(schema) },
    };
  },
};
