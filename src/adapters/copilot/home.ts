import path from "node:path";
import { inHome, type Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { stateFolder, type Home } from "../agents/homes.ts";

const SETTINGS = ["settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "hooks", "skills"];

const folderOf = (env: Env): string => env.COPILOT_HOME ?? inHome(env, ".copilot");

export const copilotHome: Home = {
  places: (_, env) => stateFolder(folderOf(env), [...SETTINGS, "extensions", "installed-plugins"]),
  payer(_, env) {
    if (env.COPILOT_PROVIDER_BASE_URL) return "the provider in COPILOT_PROVIDER_BASE_URL";
    if (env.COPILOT_GITHUB_TOKEN) return "the Copilot plan of the token in COPILOT_GITHUB_TOKEN";
    const login = /"login":\s*"([^"]+)"/.exec(readIfThere(path.join(folderOf(env), "config.json")) ?? "")?.[1];
    return login && `the Copilot plan of ${login}`;
  },
  skills: (env) => path.join(folderOf(env), "skills"),
};
