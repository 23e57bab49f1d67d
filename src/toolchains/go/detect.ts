import type { Stack } from "../detection.ts";

const GOLANGCI = ["yml", "yaml", "toml", "json"].map((extension) => `.golangci.${extension}`);

export const stack: Stack = {
  name: "go",
  manifest: /^go\.mod$/,
  typicalTests: ["a_test.go"],
  detect: (folder) => ({
    tool: "go",
    cwd: folder.path,
    checks: {
      unit: "go test ./...",
      lint: folder.upwards().some((each) => each.has(...GOLANGCI)) ? "golangci-lint run" : "go vet ./...",
    },
    // `./...` stops at the folder of another module.
    coversSubfolders: false,
  }),
};
