import path from "node:path";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { endpointOf } from "../../system/hosts.ts";
import { type Home, keychain, stateFolder } from "../agents/homes.ts";
import { HOSTS } from "../agents/providers.ts";

const SETTINGS = ["settings.json", "mcp-config.json", "copilot-instructions.md", "agents", "hooks", "skills"];

const folderOf = (env: Env): string => env.COPILOT_HOME ?? inHome(env, ".copilot");

export const copilotHome: Home = {
  places: (_, env) => [
    // Its login is not renewed, and the same file lists the folders whose hooks it trusts.
    // It runs the newest version of itself that it finds, also in `pkg`.
    ...stateFolder(folderOf(env), [...SETTINGS, "config.json", "extensions", "installed-plugins", "pkg"]),
    // It unpacks itself there, which takes seconds.
    { path: inXdg(env, "CACHE", "copilot"), use: "seed" },
    // On macOS it does so here, whatever XDG_CACHE_HOME says.
    { path: inHome(env, "Library/Caches/copilot"), use: "cache", variable: "COPILOT_PKG_CACHE_HOME" },
    ...(env.COPILOT_GITHUB_TOKEN || env.COPILOT_PROVIDER_BASE_URL ? [] : [keychain(env)]),
  ],
  hosts(_, env) {
    const own = endpointOf((env.COPILOT_GH_HOST ?? env.GH_HOST ?? "github.com").replace(/^\w+:\/\//, "")).host;
    return own === "github.com" ? HOSTS["github-copilot"] : [...HOSTS["github-copilot"], own, `*.${own}`];
  },
  payer(_, env) {
    if (env.COPILOT_PROVIDER_BASE_URL) return "the provider in COPILOT_PROVIDER_BASE_URL";
    if (env.COPILOT_GITHUB_TOKEN) return "the Copilot plan of the token in COPILOT_GITHUB_TOKEN";
    const login = /"login":\s*"([^"]+)"/.exec(readIfThere(path.join(folderOf(env), "config.json")) ?? "")?.[1];
    return login && `the Copilot plan of ${login}`;
  },
  skills: (env) => path.join(folderOf(env), "skills"),
};
