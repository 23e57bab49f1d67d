import { AWS_ENV, AZURE_ENV, GOOGLE_ENV } from "../agents/providers.ts";

/**
 * Not all of `CLAUDE_CODE_*`: when gantry is itself started from Claude Code, most of those describe that
 * session and would tie the turn to it.
 */
export const CLAUDE_ENV: readonly string[] = [
  // Logins, gateways and models
  "ANTHROPIC_*",
  "CLAUDE_CONFIG_DIR",
  "CLAUDE_CODE_TMPDIR",
  "CLAUDE_CODE_OAUTH_TOKEN",
  "CLAUDE_CODE_OAUTH_REFRESH_TOKEN",
  "CLAUDE_CODE_OAUTH_SCOPES",
  "CLAUDE_CODE_API_KEY_HELPER_TTL_MS",
  // Clouds
  "CLAUDE_CODE_USE_*",
  "CLAUDE_CODE_SKIP_*",
  ...AWS_ENV,
  ...GOOGLE_ENV,
  ...AZURE_ENV,
  // Proxies and certificates
  ...["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"],
  "NODE_EXTRA_CA_CERTS",
  "CLAUDE_CODE_CERT_STORE",
  "CLAUDE_CODE_CLIENT_CERT",
  "CLAUDE_CODE_CLIENT_KEY*",
  // Limits and opt-outs
  "CLAUDE_CODE_MAX_*",
  "CLAUDE_CODE_DISABLE_*",
  "API_TIMEOUT_MS",
  "BASH_DEFAULT_TIMEOUT_MS",
  "BASH_MAX_TIMEOUT_MS",
  "DISABLE_TELEMETRY",
  "DISABLE_ERROR_REPORTING",
  "DISABLE_PROMPT_CACHING",
];
