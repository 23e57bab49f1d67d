import path from "node:path";
import type { Agent } from "../../config/schema.ts";
import { type Env, inHome } from "../../system/env.ts";
import { configuredHosts, fieldsOf, type Home, stateFolder, storedLogin } from "../agents/homes.ts";
import { cloudLogins, providerHosts, providerKey, providerOf } from "../agents/providers.ts";

const SETTINGS = [
  ...["settings.json", "models.json", "mcp.json", "trust.json", "extensions", "skills", "prompts"],
  ...["AGENTS.md", "AGENTS.override.md", "CLAUDE.md", "SYSTEM.md", "APPEND_SYSTEM.md"],
];

const folderOf = (env: Env): string => env.PI_CODING_AGENT_DIR ?? inHome(env, ".pi/agent");

function providerFor({ model }: Agent, env: Env): string | undefined {
  const { defaultProvider } = fieldsOf(folderOf(env), "settings.json");
  return providerOf(model) ?? (typeof defaultProvider === "string" ? defaultProvider : undefined);
}

export const piHome: Home = {
  places: (agent, env) => [
    ...stateFolder(folderOf(env), [...SETTINGS, "bin"], ["auth.json"]),
    ...cloudLogins(env, providerFor(agent, env) ?? ""),
  ],
  hosts: (agent, env) => [
    ...providerHosts(env, providerFor(agent, env), Object.keys(fieldsOf(folderOf(env), "auth.json"))),
    ...configuredHosts(JSON.stringify(fieldsOf(folderOf(env), "models.json"))),
  ],
  payer(agent, env) {
    const provider = providerFor(agent, env);
    const own = Object.keys(fieldsOf(folderOf(env), "models.json").providers ?? {}).find((name) => name === provider);
    return (
      storedLogin(path.join(folderOf(env), "auth.json"), provider) ??
      providerKey(env, provider) ??
      (own && `the provider ${own} in its models.json`)
    );
  },
  skills: (env) => path.join(folderOf(env), "skills"),
};
