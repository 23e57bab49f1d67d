import path from "node:path";
import { type Env, inXdg } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { configuredHosts, fieldsOf, type Home, stateFolder, storedLogin } from "../agents/homes.ts";
import { cloudHosts, cloudLogins, providerHosts, providerKey, providerOf } from "../agents/providers.ts";

const FILES = ["opencode.json", "opencode.jsonc", "config.json"];
const SETTINGS = [...FILES, "AGENTS.md", "agents", "commands", "plugin", "plugins", "skills", "tools"];

const configFolder = (env: Env): string => inXdg(env, "CONFIG", "opencode");
const configText = (env: Env): string =>
  FILES.map((name) => readIfThere(path.join(configFolder(env), name)) ?? "").join("\n");

export const opencodeHome: Home = {
  places: ({ model }, env) => [
    // OpenCode writes beside its settings at every start.
    ...stateFolder(configFolder(env), SETTINGS),
    ...stateFolder(inXdg(env, "DATA", "opencode"), [], ["auth.json"]),
    { path: inXdg(env, "CACHE", "opencode"), use: "seed" },
    ...stateFolder(inXdg(env, "STATE", "opencode")),
    ...cloudLogins(env, model ?? configText(env)),
  ],
  hosts: ({ model }, env) => [
    // Its list of models, its own service, and the packages of its providers and plugins.
    ...["models.dev", "opencode.ai", "*.opencode.ai", "registry.npmjs.org"],
    ...providerHosts(env, providerOf(model), Object.keys(fieldsOf(inXdg(env, "DATA", "opencode/auth.json")))),
    ...cloudHosts(env, model ?? configText(env)),
    ...configuredHosts(`${configText(env)}\n${readIfThere(env.OPENCODE_CONFIG ?? "") ?? ""}`),
    ...configuredHosts(env.OPENCODE_CONFIG_CONTENT ?? ""),
  ],
  payer({ model }, env) {
    const provider = providerOf(model);
    const isConfigured = provider !== undefined && configText(env).includes(`"${provider}"`);
    return (
      storedLogin(inXdg(env, "DATA", "opencode/auth.json"), provider) ??
      providerKey(env, provider) ??
      (isConfigured ? `the provider ${provider} in its opencode.json` : undefined)
    );
  },
  skills: (env) => path.join(configFolder(env), "skills"),
};
