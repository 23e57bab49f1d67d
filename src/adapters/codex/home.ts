import path from "node:path";
import type { Harness } from "../../ports/harness.ts";
import type { Place } from "../../ports/sandbox.ts";
import { type Env, inHome } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { configuredHosts, fieldsOf, type Home, stateFolder } from "../agents/homes.ts";
import { cloudHosts, cloudLogins, HOSTS, keyIn } from "../agents/providers.ts";

const SETTINGS = ["config.toml", "hooks.json", "AGENTS.md", "agents", "rules", "skills", ".env"];
const LOCAL_PROVIDERS: Record<string, string[]> = { ollama: ["localhost:11434"], lmstudio: ["localhost:1234"] };

export const folderOf = (env: Env): string => env.CODEX_HOME ?? inHome(env, ".codex");

export function providerIn(env: Env): string {
  const [top = ""] = (readIfThere(path.join(folderOf(env), "config.toml")) ?? "").split(/^\[/m);
  return /^model_provider\s*=\s*["'](.+?)["']/m.exec(top)?.[1] ?? "openai";
}

/** On macOS it would ask the keychain's service for the trusted certificates, and that is closed to it. */
const CERTIFICATES: Place = { path: "/etc/ssl/cert.pem", use: "read", variable: "SSL_CERT_FILE" };

export const codexHome: Home & Pick<Harness, "idleArgs"> = {
  // It opens its databases, and ends with its input.
  idleArgs: ["--config", "features.apps=false", "--config", "features.plugins=false", "app-server"],
  places: (_, env) => [
    ...stateFolder(folderOf(env), SETTINGS, ["auth.json"]),
    CERTIFICATES,
    ...cloudLogins(env, providerIn(env)),
  ],
  hosts: ({ args = [] }, env) => [
    ...HOSTS.openai,
    ...cloudHosts(env, providerIn(env), readIfThere(path.join(folderOf(env), "config.toml"))),
    ...configuredHosts([readIfThere(path.join(folderOf(env), "config.toml")), ...args].join("\n")),
    ...(LOCAL_PROVIDERS[providerIn(env)] ?? (args.includes("--oss") ? Object.values(LOCAL_PROVIDERS).flat() : [])),
  ],
  payer(_, env) {
    if (providerIn(env) !== "openai") return `the provider ${providerIn(env)} in its config.toml`;
    const stored = fieldsOf(folderOf(env), "auth.json");
    return (
      keyIn(env, "CODEX_API_KEY") ??
      (stored.OPENAI_API_KEY ? "the API key that it has stored" : undefined) ??
      (stored.tokens ? "the ChatGPT account that it is logged in to" : undefined)
    );
  },
  skills: (env) => path.join(folderOf(env), "skills"),
};
