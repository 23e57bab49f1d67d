import path from "node:path";
import { inXdg, type Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { stateFolder, storedLogin, type Home } from "../agents/homes.ts";
import { cloudLogins, providerKey, providerOf } from "../agents/providers.ts";

const FILES = ["opencode.json", "opencode.jsonc", "config.json"];
const SETTINGS = [...FILES, "AGENTS.md", "agents", "commands", "plugin", "plugins", "skills", "tools"];

const configFolder = (env: Env): string => inXdg(env, "CONFIG", "opencode");
const configText = (env: Env): string =>
  FILES.map((name) => readIfThere(path.join(configFolder(env), name)) ?? "").join("\n");

export const opencodeHome: Home = {
  places: ({ model }, env) => [
    // OpenCode writes beside its settings at every start.
    ...stateFolder(configFolder(env), SETTINGS),
    ...stateFolder(inXdg(env, "DATA", "opencode")),
    ...stateFolder(inXdg(env, "STATE", "opencode")),
    ...cloudLogins(env, model ?? configText(env)),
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
