import { posix } from "node:path";
import { shellWord } from "../../system/text.ts";
import type { Stack } from "../detection.ts";
import type { Toolchain } from "../toolchain.ts";
import { bats } from "./bats.ts";

const stack: Stack = {
  name: "bats",
  manifest: /^\.batsrc$/,
  looseTests: /\.bats$/,
  typicalTests: ["a.bats"],
  detect(folder) {
    // Folders such as test/libs hold the submodules of bats itself.
    const homes = folder
      .files()
      .filter((file) => /^(?:[^/]+\/)?[^/]+\.bats$/.test(file))
      .map((file) => posix.dirname(file));
    const unit = homes.length > 0 ? `bats ${[...new Set(homes)].map(shellWord).join(" ")}` : undefined;
    return { tool: "bats", cwd: folder.path, checks: { unit }, coversSubfolders: true };
  },
};

/** Shell scripts, and the task runners of any language. A bats file is not valid shell, so no grammar is used. */
export const shell: Toolchain = {
  testPaths: ["**/*.bats"],
  runners: [bats],
  stacks: [stack],
  patterns: { missingCommand: /^make: \*\*\* No rule to make target/, runsScripts: /\b(?:make|just|task)\b/ },
  protects: { tools: [".shellcheckrc"] },
  loadedUnasked: ["{setup_suite,test_helper}.bash"],
  scripts: ["{Makefile,GNUmakefile,justfile,.justfile,Taskfile.yml,Taskfile.yaml}"],
  packageFiles: [],
};
