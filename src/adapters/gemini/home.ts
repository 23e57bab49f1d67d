import path from "node:path";
import { type Env, inHome } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { configuredHosts, type Home, stateFolder } from "../agents/homes.ts";
import { cloudHosts, cloudLogins, cloudPayer, HOSTS, keyIn } from "../agents/providers.ts";

const SETTINGS = [
  "settings.json",
  "trustedFolders.json",
  "GEMINI.md",
  ".env",
  "commands",
  "extensions",
  "policies",
  "skills",
];
const LOGINS = ["oauth_creds.json", "google_accounts.json", "gemini-credentials.json"];

const folderOf = (env: Env): string => path.join(env.GEMINI_CLI_HOME ?? inHome(env), ".gemini");

/** The kind of login: the user's choice, or else what the variables imply. */
function loginOf(env: Env): string {
  const settings = readIfThere(path.join(folderOf(env), "settings.json")) ?? "";
  const implied = env.GOOGLE_GENAI_USE_GCA ? "oauth" : env.GOOGLE_GENAI_USE_VERTEXAI ? "vertex-ai" : "gemini-api-key";
  return /"selectedType":\s*"([^"]+)"/.exec(settings)?.[1] ?? implied;
}

export const geminiHome: Home = {
  places: (_, env) => [...stateFolder(folderOf(env), SETTINGS, LOGINS), ...cloudLogins(env, loginOf(env))],
  hosts: (_, env) => [
    ...HOSTS.google,
    ...cloudHosts(env, loginOf(env)),
    ...configuredHosts(readIfThere(path.join(folderOf(env), ".env")) ?? ""),
  ],
  payer: (_, env) =>
    loginOf(env).startsWith("oauth")
      ? "the Google account that it is logged in to, which must be an organisation's"
      : (cloudPayer(loginOf(env)) ?? keyIn(env, "GEMINI_API_KEY")),
  skills: (env) => path.join(folderOf(env), "skills"),
};
