// How each real program is pointed at the scripted model, and what its tools are called.

/** Each test has a network of its own, so the port is always free. */
export const MODEL_PORT = 18080;
const URL = `http://127.0.0.1:${MODEL_PORT}`;

const fenced = (value) => ({ text: `Done.\n\n\`\`\`json\n${JSON.stringify(value)}\n\`\`\`` });

const opencode = {
  agent: { harness: "opencode", model: "scripted/m" },
  env: {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    npm_config_offline: "true",
  },
  home: {
    ".config/opencode/opencode.json": {
      enabled_providers: ["scripted"],
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL: `${URL}/v1`, apiKey: "dummy" },
          models: { m: { cost: { input: 1, output: 2 } } },
        },
      },
    },
  },
  writes: (filePath, content) => ({ tool: "write", input: { filePath, content } }),
  runs: (command) => ({ tool: "bash", input: { command, description: "Scripted." } }),
  answers: fenced,
};

const copilot = {
  agent: { harness: "copilot", model: "m" },
  env: {
    COPILOT_OFFLINE: "true",
    COPILOT_PROVIDER_BASE_URL: `${URL}/v1`,
    COPILOT_PROVIDER_API_KEY: "dummy",
    COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "1000000",
  },
  home: {},
  writes: (path, file_text) => ({ tool: "create", input: { path, file_text } }),
  runs: (command) => ({ tool: "bash", input: { command, description: "Scripted." } }),
  answers: fenced,
};

export const PROGRAMS = {
  claude: {
    agent: { harness: "claude" },
    env: {
      ANTHROPIC_BASE_URL: URL,
      ANTHROPIC_API_KEY: "dummy",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
    },
    home: {},
    writes: (file_path, content) => ({ tool: "Write", input: { file_path, content } }),
    runs: (command) => ({ tool: "Bash", input: { command } }),
    answers: (input) => ({ tool: "StructuredOutput", input }),
  },
  codex: {
    agent: { harness: "codex", model: "m" },
    env: { OPENAI_API_KEY: "dummy" },
    home: {
      ".codex/config.toml": `model_provider = "scripted"
analytics.enabled = false
[model_providers.scripted]
name = "scripted"
base_url = "${URL}/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`,
    },
    writes(file, content) {
      const lines = content.replace(/\n$/, "").replace(/^/gm, "+");
      const cmd = `apply_patch <<'P'\n*** Begin Patch\n*** Add File: ${file}\n${lines}\n*** End Patch\nP`;
      return { tool: "exec_command", input: { cmd } };
    },
    runs: (cmd) => ({ tool: "exec_command", input: { cmd } }),
    answers: (value) => ({ text: JSON.stringify(value) }),
  },
  pi: {
    agent: { harness: "pi", model: "scripted/m" },
    env: { PI_OFFLINE: "1" },
    home: {
      ".pi/agent/settings.json": { retry: { enabled: false, provider: { maxRetries: 0 } } },
      ".pi/agent/models.json": {
        providers: {
          scripted: {
            baseUrl: URL,
            api: "anthropic-messages",
            apiKey: "dummy",
            models: [{ id: "m", contextWindow: 1e6, cost: { input: 1, output: 2, cacheRead: 1, cacheWrite: 1 } }],
          },
        },
      },
    },
    writes: (path, content) => ({ tool: "write", input: { path, content } }),
    runs: (command) => ({ tool: "bash", input: { command } }),
    answers: (input) => ({ tool: "final_answer", input }),
  },
  copilot,
  opencode,
  gemini: {
    agent: { harness: "gemini", model: "gemini-2.5-pro" },
    env: { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: URL },
    home: {
      ".gemini/settings.json": {
        security: { auth: { selectedType: "gemini-api-key" } },
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false, maxAttempts: 1 },
      },
    },
    writes: (file_path, content) => ({ tool: "write_file", input: { file_path, content } }),
    runs: (command) => ({ tool: "run_shell_command", input: { command } }),
    answers: fenced,
  },
  // Copilot CLI again, as a real agent that speaks the Agent Client Protocol.
  acp: {
    ...copilot,
    agent: { harness: "acp", command: ["copilot", "--acp", "--no-auto-update", "--model", "m"], env: ["COPILOT_*"] },
  },
};
