import { declaredAs, hasModifier, TYPES_AND_METHODS } from "../syntax/exports.ts";
import { AS_EMPTY_BLOCK } from "../syntax/faults.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { stack } from "./detect.ts";
import { dotnetTest } from "./dotnet-test.ts";
import { sandbox } from "./sandbox.ts";
import { hollowing, signs, tests } from "./syntax.ts";

export const csharp: Toolchain = {
  testPaths: ["**/*.{Test,Tests,UnitTests,IntegrationTests,Specs}/**"],
  language: {
    grammarOf: grammarFor(/\.cs$/, "c-sharp"),
    hollowing,
    dropping: AS_EMPTY_BLOCK,
    tests,
    signs,
    exportsOf: declaredAs(TYPES_AND_METHODS, hasModifier(/\b(?:public|protected)\b/)),
  },
  runners: [dotnetTest],
  stacks: [stack],
  patterns: {
    cannotLoad: /: error CS\d+: /,
    missingCommand: /: error (?:NU1101|NU1301|MSB100[39]): /,
    readsFile: /\bFile\.Read/,
  },
  protects: {
    runner: ["{*.runsettings,xunit.runner.json}"],
    tools: ["{.globalconfig,*.ruleset,stylecop.json}"],
    packages: ["nuget.config"],
  },
  loadedUnasked: ["*.csproj", "AssemblyInfo.cs"],
  scripts: ["*.{sln,slnx}", "Directory.Build.{props,targets}"],

  packageFiles: [],
  dependencyLists: ["**/*.csproj", "**/Directory.Packages.props"],
  locks: ["packages.lock.json"],
  installInputs: ["*.csproj", "Directory.Packages.props"],

  leftovers: ["**/obj/Debug/", "**/bin/Debug/", "**/obj/*.nuget.*", "**/obj/project.*", "TestResults/"],
  variables: ["DOTNET_ROOT", "DOTNET_CLI_TELEMETRY_OPTOUT", "NUGET_PACKAGES"],
  ownCaches: () => ({ MSBUILDDISABLENODEREUSE: "1", UseSharedCompilation: "false" }),
  sandbox,
};
