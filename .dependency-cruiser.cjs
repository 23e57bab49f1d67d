// Imports point inward: each layer may use only those listed for it.
const LAYERS = {
  system: [],
  engine: ["system"],
  git: ["system"],
  ports: ["system", "engine"],
  tickets: ["system", "engine", "ports"],
  config: ["system", "engine", "git"],
  checks: ["system", "engine"],
  planning: ["system", "engine", "git", "tickets"],
  render: ["system", "engine", "git", "config", "checks"],
  catalog: ["render", "system", "engine", "git", "config", "checks", "tickets", "planning"],
  run: ["system", "engine", "git", "ports", "config", "checks"],
  steps: ["system", "engine", "git", "ports", "config", "checks", "tickets", "planning", "catalog", "run"],
  remote: ["system", "engine", "git", "ports", "config", "run", "steps"],
  adapters: ["system", "engine", "ports", "tickets"],
  cli: [
    "render",
    "system",
    "engine",
    "git",
    "ports",
    "config",
    "tickets",
    "planning",
    "catalog",
    "run",
    "steps",
    "remote",
  ],
};

module.exports = {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, inner]) => ({
      name: `${layer}-imports-inward`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${[layer, ...inner].join("|")})/` },
    })),
    {
      name: "engine-does-no-io",
      severity: "error",
      from: { path: "^src/engine/" },
      to: { pathNot: "^src/(engine/|system/text\\.ts)" },
    },
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsConfig: { fileName: "tsconfig.json" } },
};
