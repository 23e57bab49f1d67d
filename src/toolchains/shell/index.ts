import { asPattern } from "../../system/text.ts";
import { byPath } from "../selector.ts";
import { insertion } from "../syntax/nodes.ts";
import type { Toolchain } from "../toolchain.ts";
import { bats } from "./bats.ts";
import { stack } from "./detect.ts";

/** Shell scripts, and the task runners of any language. A bats file is not valid shell, so no grammar is used. */
export const shell: Toolchain = {
  testPaths: ["**/*.bats"],
  runners: [bats],
  selectors: [{ program: /^bats(?= |$)/, files: /\.bats$/, narrow: byPath(/^(?:-o|--output)$/) }],
  stacks: [stack],
  skipTest({ path, text }, { title }) {
    const opening = new RegExp(`^\\s*@test\\s+(["']?)${asPattern(title)}\\1\\s*\\{`, "m").exec(text);
    return opening && path.endsWith(".bats") ? insertion(opening.index + opening[0].length, " skip;") : undefined;
  },
  patterns: {
    missingCommand: /^make: \*\*\* No rule to make target/,

    runsScripts: /\b(?:make|just|task)\b/,
  },
  protects: {
    tools: [".shellcheckrc"],
    // They choose the programs and the variables of every check, and of an agent that starts through a shim.
    packages: ["{,.}{mise,rtx}{,.*}.toml", "{,.}mise/{config{,.*}.toml,conf.d}", ".config/mise", ".tool-versions"],
  },
  loadedUnasked: ["{setup_suite,test_helper}.bash"],
  scripts: ["{Makefile,GNUmakefile,justfile,.justfile,Taskfile.yml,Taskfile.yaml}"],
  packageFiles: [],
};
