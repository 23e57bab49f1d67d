import path from "node:path";
import type { Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { declaredAs } from "../syntax/exports.ts";
import { BEHIND_FALSE } from "../syntax/faults.ts";
import { insertion } from "../syntax/nodes.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { stack } from "./detect.ts";
import { goTest } from "./go-test.ts";
import { hollowing } from "./hollow.ts";
import { goMod } from "./manifest.ts";
import { sandbox } from "./sandbox.ts";
import { selectors } from "./selectors.ts";
import { signs } from "./signs.ts";
import { tests } from "./tests.ts";

/** What `go env -w` stored, which the variable would hide. */
function storedGoFlags({ HOME = "/", XDG_CONFIG_HOME }: Env): string | undefined {
  return [XDG_CONFIG_HOME ?? path.join(HOME, ".config"), path.join(HOME, "Library/Application Support")]
    .map((folder) => /^GOFLAGS=(.*)$/m.exec(readIfThere(path.join(folder, "go/env")) ?? "")?.[1])
    .find((flags) => flags !== undefined);
}

/** A package is a folder, and its path begins with the module's, which is not known here. */
const importsOf = (_path: string, text: string): string[] =>
  [...text.matchAll(/^(?:import |\t)(?:[\w.]+ )?"([\w.-]+\/[^"\n]+)"$/gm)].flatMap(([, name = ""]) =>
    name.split("/").map((_, index, parts) => `./${parts.slice(index).join("/")}`),
  );

export const go: Toolchain = {
  testPaths: ["**/*_test.go"],
  language: {
    exportsOf: (root) =>
      declaredAs(["function_declaration", "method_declaration", "type_spec"], (_, name) => /^\p{Lu}/u.test(name))(
        root,
      ).map(
        // A struct's fields are its body.
        (each) => (each.signature?.text.startsWith("func") ? each : { name: each.name }),
      ),
    grammarOf: grammarFor(/\.go$/, "go"),
    hollowing,
    dropping: BEHIND_FALSE,
    tests,
    signs,
    importsOf,
    silence: ({ end }) => insertion(end, " //nolint"),
  },
  runners: [goTest],
  selectors,
  stacks: [stack],
  patterns: {
    cannotLoad: /^\S+\.go:\d+:\d+: /,
    missingCommand: /^go: updates to go\.mod needed|: missing go\.sum entry/,

    readsFile: /\bReadFile/,
    actsOnOthers: /^func (?:init|TestMain)\(/,
  },
  protects: { tools: [".golangci.{yml,yaml,toml,json}", "staticcheck.conf"] },

  packageFiles: ["go.mod"],
  manifests: [goMod],
  relock: { "go.sum": "go mod tidy" },
  locks: ["go.sum", "go.work.sum"],
  lockIsSet: true,

  variables: ["GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOTOOLCHAIN"],
  registryVariables: [/^(GOPROXY|GOPRIVATE|GONOPROXY|GOSUMDB|GONOSUMDB)$/],
  // Its cached findings name the files of the copy in which they were made.
  ownCaches: ({ cache }) => ({ GOLANGCI_LINT_CACHE: cache("golangci-lint") }),
  noReplays: (env) => ({ GOFLAGS: `${env.GOFLAGS ?? storedGoFlags(env) ?? ""} -count=1`.trim() }),
  sandbox,
};
