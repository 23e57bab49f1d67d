import path from "node:path";
import { inHome, type Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { stateFolder, type Home } from "../agents/homes.ts";
import { cloudLogins, cloudPayer, keyIn } from "../agents/providers.ts";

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

const folderOf = (env: Env): string => path.join(env.GEMINI_CLI_HOME ?? inHome(env), ".gemini");

/** The kind of login: the user's choice, or else what the variables imply. */
function loginOf(env: Env): string {
  const settings = readIfThere(path.join(folderOf(env), "settings.json")) ?? "";
  const implied = env.GOOGLE_GENAI_USE_GCA ? "oauth" : env.GOOGLE_GENAI_USE_VERTEXAI ? "vertex-ai" : "gemini-api-key";
  return /"selectedType":\s*"([^"]+)"/.exec(settings)?.[1] ?? implied;
}

export const geminiHome: Home = {
  places: (_, env) => [...stateFolder(folderOf(env), SETTINGS), ...cloudLogins(env, loginOf(env))],
  payer: (_, env) =>
    loginOf(env).startsWith("oauth")
      ? "the Google account that it is logged in to"
      : (cloudPayer(loginOf(env)) ?? keyIn(env, "GEMINI_API_KEY")),
  skills: (env) => path.join(folderOf(env), "skills"),
};
