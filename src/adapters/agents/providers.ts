// The model providers that several agent programs can use.
import type { Rule } from "../../ports/sandbox.ts";
import { inHome, inXdg, type Env } from "../../system/env.ts";

export const AWS_ENV = ["AWS_*"];
export const GOOGLE_ENV = [
  ...["GOOGLE_APPLICATION_CREDENTIALS", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION", "GCLOUD_PROJECT"],
  ...["CLOUDSDK_CONFIG", "CLOUD_ML_REGION", "VERTEX_REGION_*"],
];
// Not `AZURE_*`, which holds the token of Azure DevOps.
export const AZURE_ENV = ["AZURE_CLIENT_*", "AZURE_TENANT_ID", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_CONFIG_DIR"];

/** For a program that takes any provider's model. Each key is named `<provider>_API_KEY`. */
const PROVIDERS = `ANTHROPIC OPENAI AZURE_OPENAI GEMINI GOOGLE_GENERATIVE_AI DEEPSEEK GROQ CEREBRAS XAI FIREWORKS
  OPENROUTER AI_GATEWAY ZAI MISTRAL MINIMAX MOONSHOT KIMI OPENCODE`.split(/\s+/);
const KEYS = PROVIDERS.map((name) => `${name}_API_KEY`);
export const ANY_PROVIDER_ENV = [
  ...[...KEYS, "ANTHROPIC_OAUTH_TOKEN", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "AZURE_OPENAI_*"],
  ...[...AWS_ENV, ...GOOGLE_ENV],
];

/** Names the first of these variables that is set. */
export function keyIn(env: Env, ...names: string[]): string | undefined {
  const name = names.find((each) => env[each]);
  return name && `the key in ${name}`;
}

/** The provider of a model that is named `provider/model`. */
export const providerOf = (model = ""): string | undefined => /^([^/]+)\//.exec(model)?.[1];

/** The key for this provider, or with none named, any. */
export function providerKey(env: Env, provider: string | undefined): string | undefined {
  if (provider === undefined) return keyIn(env, ...KEYS);
  if (provider === "google") return keyIn(env, "GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY");
  return cloudPayer(provider) ?? keyIn(env, `${provider.toUpperCase().replaceAll("-", "_")}_API_KEY`);
}

const CLOUDS = [
  { sign: /bedrock/i, name: "AWS", folder: (env: Env) => inHome(env, ".aws") },
  {
    sign: /vertex/i,
    name: "Google Cloud",
    folder: (env: Env) => env.CLOUDSDK_CONFIG ?? inXdg(env, "CONFIG", "gcloud"),
  },
  { sign: /foundry/i, name: "Azure", folder: (env: Env) => env.AZURE_CONFIG_DIR ?? inHome(env, ".azure") },
];

/** `choice` is any text that says where the model runs, such as its name or the program's settings. */
export function cloudPayer(choice: string): string | undefined {
  const cloud = CLOUDS.find(({ sign }) => sign.test(choice));
  return cloud && `your ${cloud.name} account`;
}

/** A cloud's login is open only to an agent whose model runs there. Its tools renew tokens in place. */
export const cloudLogins = (env: Env, choice: string): Rule[] =>
  CLOUDS.filter(({ sign }) => sign.test(choice)).map(({ folder }) => ({ path: folder(env), access: "write" }));
