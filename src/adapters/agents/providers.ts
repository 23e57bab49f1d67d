// The model providers that several agent programs can use.
import type { Place } from "../../ports/sandbox.ts";
import { type Env, inHome, inXdg } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";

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

// In a provider's name, or in one of Claude Code's switches.
export const ON_AWS = /bedrock|_USE_(?:MANTLE|ANTHROPIC_AWS)\b/i;
const ON_GOOGLE = /vertex|_USE_ANTHROPIC_GOOGLE_CLOUD\b/i;

const CLOUDS = [
  { sign: ON_AWS, name: "AWS", folder: (env: Env) => inHome(env, ".aws") },
  {
    sign: ON_GOOGLE,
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

/** A cloud's login is open only to an agent whose model runs there. Its settings name programs, so no change reaches them. */
export const cloudLogins = (env: Env, choice: string): Place[] =>
  CLOUDS.filter(({ sign }) => sign.test(choice)).map(({ folder }) => ({ path: folder(env), use: "layer" }));

/** By region and resource, since anybody can own a name under a cloud's domain. The program's `settings` may name a region. */
export function cloudHosts(env: Env, choice: string, settings = ""): string[] {
  const profiles = readIfThere(env.AWS_CONFIG_FILE ?? inHome(env, ".aws/config")) ?? "";
  const regions = [
    env.AWS_REGION,
    env.AWS_DEFAULT_REGION,
    "us-east-1",
    ...(`${profiles}\n${settings}`.match(/(?<=region *= *["']?)[\w-]+/g) ?? []),
  ];
  const aws = regions.flatMap((region) =>
    region
      ? [
          ...["bedrock-runtime", "bedrock", "sts", "oidc", "portal.sso"].map(
            (name) => `${name}.${region}.amazonaws.com`,
          ),
          ...["bedrock-mantle", "aws-external-anthropic"].map((name) => `${name}.${region}.api.aws`),
        ]
      : [],
  );
  const google = [
    "*aiplatform",
    "aiplatform.us.rep",
    "aiplatform.eu.rep",
    "claude",
    "oauth2",
    "sts",
    "iamcredentials",
  ].map((name) => `${name}.googleapis.com`);
  const foundry = env.ANTHROPIC_FOUNDRY_RESOURCE;
  const openai = env.AZURE_OPENAI_RESOURCE_NAME;
  const azure = [
    ...(foundry ? [`${foundry}.services.ai.azure.com`] : []),
    ...(openai ? [`${openai}.openai.azure.com`] : []),
  ];
  return [
    ...(ON_AWS.test(choice) ? ["sts.amazonaws.com", ...aws] : []),
    ...(ON_GOOGLE.test(choice) ? google : []),
    ...(/foundry|azure/i.test(choice) ? ["login.microsoftonline.com", ...azure] : []),
  ];
}

const GEMINI_API = "generativelanguage.googleapis.com";
/** Each provider's API, and where a login to it is renewed. */
export const HOSTS = {
  anthropic: ["api.anthropic.com", "claude.ai", "claude.com", "platform.claude.com", "console.anthropic.com"],
  openai: ["api.openai.com", "chatgpt.com", "auth.openai.com"],
  google: [GEMINI_API, "cloudcode-pa.googleapis.com", "oauth2.googleapis.com"],
  "github-copilot": ["*.githubcopilot.com", "api.github.com"],
  gemini: [GEMINI_API],
  deepseek: ["api.deepseek.com"],
  groq: ["api.groq.com"],
  cerebras: ["api.cerebras.ai"],
  xai: ["api.x.ai"],
  fireworks: ["api.fireworks.ai"],
  openrouter: ["openrouter.ai"],
  zai: ["api.z.ai"],

  mistral: ["api.mistral.ai"],
  minimax: ["api.minimax.io"],
  moonshot: ["api.moonshot.ai"],
  kimi: ["api.kimi.com"],
  "ai-gateway": ["ai-gateway.vercel.sh"],
  vercel: ["ai-gateway.vercel.sh"],
  opencode: ["opencode.ai"],
};

/** The hosts of this provider. With none named, of those that have a key or one of the `stored` logins. */
export function providerHosts(env: Env, provider: string | undefined, stored: readonly string[] = []): string[] {
  const keyed = KEYS.filter((name) => env[name]).map((name) => name.toLowerCase().replaceAll("_", "-"));
  const names = provider === undefined ? [...keyed, ...stored] : [provider];
  const known = Object.entries(HOSTS).filter(([name]) => names.some((each) => each.startsWith(name)));
  return [...known.flatMap(([, hosts]) => hosts), ...cloudHosts(env, names.join(" "))];
}
