import type { Stack } from "../detection.ts";

const GOLANGCI = ["yml", "yaml", "toml", "json"].map((extension) => `.golangci.${extension}`);

export const stack: Stack = {
  name: "go",
  manifest: /^go\.mod$/,
  typicalTests: ["a_test.go"],
  programs: /^(?:go|golangci-lint|staticcheck|gotestsum)(?: |$)/,
  calls: {
    install: /^go (?:get|install|mod download)\b/,
    unit: /^(?:go test|gotestsum)\b(?!.* -(?:bench|fuzz|c|exec)\b)/,
    lint: /^(?:go vet|golangci-lint run|staticcheck)\b/,
    build: /^go build\b/,
  },
  alsoNeeds: (call) => /^(?:golangci-lint|staticcheck|gotestsum)\b/.exec(call)?.[0],
  detect: (folder) => ({
    tool: "go",
    cwd: folder.path,
    checks: { unit: "go test ./..." },
    suggestions: {
      lint: folder.upwards().some((each) => each.has(...GOLANGCI)) ? "golangci-lint run" : "go vet ./...",
    },
    // `./...` stops at the folder of another module.
    coversSubfolders: false,
  }),
};
