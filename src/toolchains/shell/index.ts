import type { Toolchain } from "../toolchain.ts";
import { bats } from "./bats.ts";
import { stack } from "./detect.ts";

/** Shell scripts, and the task runners of any language. A bats file is not valid shell, so no grammar is used. */
export const shell: Toolchain = {
  testPaths: ["**/*.bats"],
  runners: [bats],
  stacks: [stack],
  keepGoing: (call) => (/^make(?: |$)/.test(call) ? call.replace("make", "make --ignore-errors") : undefined),
  patterns: {
    missingCommand: /^make: \*\*\* No rule to make target/,
    otherFailure: /^make(?:\[\d+\])?: \[.*\] Error \d+ \(ignored\)$/,
    runsScripts: /\b(?:make|just|task)\b/,
  },
  protects: { tools: [".shellcheckrc"] },
  loadedUnasked: ["{setup_suite,test_helper}.bash"],
  scripts: ["{Makefile,GNUmakefile,justfile,.justfile,Taskfile.yml,Taskfile.yaml}"],
  packageFiles: [],
};
