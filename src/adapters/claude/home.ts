import path from "node:path";
import { type Env, inHome } from "../../system/env.ts";
import { configuredHosts, fieldsOf, type Home, keychain, stateFolder } from "../agents/homes.ts";
import { cloudHosts, cloudLogins, cloudPayer, HOSTS, keyIn } from "../agents/providers.ts";

const SETTINGS = ["settings.json", "CLAUDE.md", "agents", "commands", "hooks", "plugins", "rules", "skills", "local"];

const folderOf = (env: Env): string => env.CLAUDE_CONFIG_DIR ?? inHome(env, ".claude");
/** It names the account, and also the MCP servers that the user's own sessions start. */
const accountFile = (env: Env): string => path.join(env.CLAUDE_CONFIG_DIR ?? inHome(env), ".claude.json");
const settingsOf = (env: Env): Record<string, unknown> => fieldsOf(folderOf(env), "settings.json");

/** With the variables that the user's settings add. */
const envOf = (env: Env): Env => ({ ...env, ...(settingsOf(env).env as Env | undefined) });

const cloudSwitches = (env: Env): string =>
  Object.entries(envOf(env))
    .flatMap(([name, value]) => (name.startsWith("CLAUDE_CODE_USE_") && /^(1|true)$/.test(value ?? "") ? [name] : []))
    .join(" ");

const bringsLogin = (env: Env): boolean =>
  Boolean(
    cloudSwitches(env) || keyIn(envOf(env), "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"),
  );

export const claudeHome: Home = {
  places: (_, env) => [
    ...stateFolder(folderOf(env), SETTINGS, [".credentials.json"]),
    { path: accountFile(env), use: "read" },
    ...cloudLogins(env, cloudSwitches(env)),
    ...(bringsLogin(env) ? [] : [keychain(env)]),
  ],
  hosts: (_, env) => [
    ...HOSTS.anthropic,
    ...cloudHosts(envOf(env), cloudSwitches(env)),
    ...configuredHosts(JSON.stringify(settingsOf(env).env ?? {})),
  ],
  // In the order in which Claude Code picks one: a key wins over a subscription.
  payer(_, env) {
    const hasAccount = "oauthAccount" in fieldsOf(accountFile(env));
    const hasToken = "claudeAiOauth" in fieldsOf(folderOf(env), ".credentials.json");
    return (
      cloudPayer(cloudSwitches(env)) ??
      keyIn(envOf(env), "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY") ??
      (settingsOf(env).apiKeyHelper ? "the key from apiKeyHelper" : undefined) ??
      (env.CLAUDE_CODE_OAUTH_TOKEN ? "the subscription in CLAUDE_CODE_OAUTH_TOKEN" : undefined) ??
      (hasAccount || hasToken ? "the Claude account that it is logged in to" : undefined)
    );
  },
  skills: (env) => path.join(folderOf(env), "skills"),
};
