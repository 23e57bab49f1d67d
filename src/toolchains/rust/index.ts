import path from "node:path";
import { declaredAs, hasModifier } from "../syntax/exports.ts";
import { BEHIND_FALSE } from "../syntax/faults.ts";
import { ancestorsOf, insertion } from "../syntax/nodes.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Language, Toolchain } from "../toolchain.ts";
import { cargoTest, nextest } from "./cargo-test.ts";
import { stack } from "./detect.ts";
import { hollowing } from "./hollow.ts";
import { inlineTests } from "./inline-tests.ts";
import { cargoToml } from "./manifest.ts";
import { sandbox } from "./sandbox.ts";
import { selectors } from "./selectors.ts";
import { signs } from "./signs.ts";
import { sharesTarget } from "./target.ts";
import { tests } from "./tests.ts";

/** A module behind an attribute may be compiled only for tests, and so may one that is called `tests`. */
const MODULE = /(?<!\]\s*)^(?:pub(?:\([^)]*\))? )?mod (?!tests;)(\w+);/gm;

const importsOf = (file: string, text: string): string[] =>
  [...text.matchAll(MODULE)].map(
    ([, name = ""]) => `./${path.posix.join(file.replace(/(?:(?:^|\/)(?:lib|main|mod))?\.rs$/, ""), name)}`,
  );

const silence: Language["silence"] = ({ node }) => {
  const item = ancestorsOf(node).find(({ type }) => /_item$|^(?:use|let)_declaration$/.test(type));
  return item && insertion(item.startIndex, "#[allow(warnings, clippy::all, clippy::pedantic)] ");
};

/** A doctest is known by the line of its opening fence. */
const skipTest: Toolchain["skipTest"] = ({ path: file, text }, { line }) => {
  const above = text.split("\n", line ?? 0).join("\n");
  const fence = file.endsWith(".rs") ? /```[^`\n]*$/.exec(above) : null;
  return fence ? { start: fence.index, end: above.length, text: "```ignore" } : undefined;
};

export const rust: Toolchain = {
  testPaths: ["**/{tests,*_test,*_tests}.rs"],
  language: {
    exportsOf: declaredAs(
      ["function_item", "struct_item", "enum_item", "trait_item", "mod_item"],
      hasModifier(/^pub /),
    ),
    grammarOf: grammarFor(/\.rs$/, "rust"),
    hollowing,
    dropping: BEHIND_FALSE,
    tests,
    signs,
    inlineTests,
    silence,
    importsOf,
  },
  runners: [cargoTest, nextest],
  selectors,
  stacks: [stack],
  skipTest,
  patterns: {
    cannotLoad: /^error\[E\d+\]: /,
    missingCommand: /^error: no such (?:sub)?command/,

    readsFile: /\bread_to_string|\binclude_str!/,
  },
  protects: { runner: [".cargo/config{,.toml}", "nextest.toml"], tools: ["{,.}{clippy,rustfmt}.toml"] },

  packageFiles: ["Cargo.toml"],
  manifests: [cargoToml],
  relock: { "Cargo.lock": "cargo update --workspace" },
  locks: ["Cargo.lock"],

  variables: ["CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"],
  registryVariables: [/^CARGO_(REGISTRIES_\w+_(INDEX|PROTOCOL)|REGISTRY_DEFAULT|NET_OFFLINE|HTTP_CAINFO)$/],
  ownCaches: ({ cache, root, cwd, env }) => ({
    // Cargo 1.91 and later keep all but the finished programs here.
    CARGO_BUILD_BUILD_DIR: path.join(cache("cargo"), "{workspace-path-hash}"),
    ...(sharesTarget(root, cwd, env) && { CARGO_TARGET_DIR: path.join(cache("cargo"), "target") }),
  }),
  sandbox,
};
