// Imports point inward: each layer may use only those listed for it.
const CORE = ["system", "engine", "git", "ports"];
const LAYERS = {
  system: [],
  engine: ["system"],
  git: ["system"],
  secrets: ["system"],
  ports: ["system", "engine"],
  tickets: ["system", "engine", "ports"],
  toolchains: CORE,
  config: [...CORE, "toolchains"],
  scope: [...CORE, "toolchains"],
  planning: [...CORE, "tickets"],
  workspace: [...CORE, "toolchains", "config", "secrets"],
  render: [...CORE, "toolchains", "config", "scope"],
  judge: [...CORE, "toolchains", "config", "secrets", "scope", "tickets", "planning", "workspace", "render"],
  run: [...CORE, "config", "scope", "secrets", "workspace"],
  features: [...CORE, "config", "tickets", "planning", "run", "steps"],
  steps: [...CORE, "toolchains", "config", "secrets", "scope", "tickets", "planning", "workspace", "judge", "run"],
  remote: [...CORE, "config", "secrets", "workspace", "run", "steps"],
  operations: [
    ...CORE,
    ...["toolchains", "config", "secrets", "tickets", "planning", "workspace", "judge"],
    ...["run", "steps", "features", "remote"],
  ],
  adapters: ["system", "engine", "ports", "tickets"],
  programs: ["system", "workspace", "adapters"],
};

// A type may be named across layers. A cycle is forbidden even among types.
const AT_RUN_TIME = { dependencyTypesNot: ["type-only"] };

module.exports = {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, inner]) => ({
      name: `${layer}-imports-inward`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...inner].join("|")})/`, ...AT_RUN_TIME },
    })),
    {
      name: "engine-does-no-io",
      severity: "error",
      from: { path: "^src/engine/" },
      to: { pathNot: "^src/(engine/|system/(text|remedy)\\.ts)", ...AT_RUN_TIME },
    },
    {
      name: "only-bin-chooses-adapters",
      severity: "error",
      from: { path: "^src/cli/" },
      to: { path: "^src/adapters/", ...AT_RUN_TIME },
    },
    {
      name: "only-the-judge-starts-experiments",
      severity: "error",
      from: { pathNot: "^src/judge/" },
      to: { path: "^src/judge/experiments/", ...AT_RUN_TIME },
    },
    {
      name: "judge-and-workspace-know-no-run",
      severity: "error",
      from: { path: "^src/(judge|workspace|toolchains|scope)/" },
      to: { path: "^src/engine/state\\.ts", ...AT_RUN_TIME },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
    tsPreCompilationDeps: true,
  },
};
