import type { Env } from "../../system/env.ts";
import { byLines } from "../manifests/formats.ts";
import type { Manifest } from "../manifests/manifest.ts";
import { declaredAs, hasModifier, TYPES_AND_METHODS } from "../syntax/exports.ts";
import { AS_EMPTY_BLOCK } from "../syntax/faults.ts";
import { HOLLOW_MARK, type Hollowing, startingWith } from "../syntax/hollowing.ts";
import { grammarFor } from "../syntax/parse.ts";
import type { Toolchain } from "../toolchain.ts";
import { gradle, maven } from "./detect.ts";
import { gradleTest } from "./gradle-test.ts";
import { pomXml } from "./pom.ts";
import { sandbox } from "./sandbox.ts";
import { selectors } from "./selectors.ts";
import { signs } from "./signs.ts";
import { surefire } from "./surefire.ts";
import { tests } from "./tests.ts";

const hollowing: Hollowing = {
  functions: ["method_declaration", "constructor_declaration", "compact_constructor_declaration"],
  // `if (true)` is the one construct that the rule against unreachable code exempts.
  ...startingWith(`if (true) throw new java.lang.Error("${HOLLOW_MARK}");`, "explicit_constructor_invocation"),
};

const buildGradle: Manifest = {
  name: /^build\.gradle(?:\.kts)?$/,
  format: byLines((line) => /^test(?:Implementation|Compile|CompileOnly|Runtime|RuntimeOnly)\b[^{};]*$/.test(line)),
  parts: { "test-dependency": [["tests"]] },
};

const withGradleOption = (env: Env, option: string): Record<string, string> => ({
  GRADLE_OPTS: `${env.GRADLE_OPTS ?? ""} -Dorg.gradle.${option}`.trim(),
});

const importsOf = (_path: string, text: string): string[] =>
  [...text.matchAll(/^import (?:static )?([\w.]+?)(?:\.\*)?;/gm)].map(([, name = ""]) => name.replaceAll(".", "/"));

export const java: Toolchain = {
  testPaths: ["**/src/{integrationTest,functionalTest,testFixtures}/**"],
  language: {
    grammarOf: grammarFor(/\.java$/, "java"),
    hollowing,
    dropping: AS_EMPTY_BLOCK,
    tests,
    signs,
    importsOf,
    exportsOf: declaredAs(TYPES_AND_METHODS, hasModifier(/\b(?:public|protected)\b/)),
  },
  runners: [surefire, gradleTest],
  selectors,
  stacks: [maven, gradle],

  patterns: {
    cannotLoad: /\.java:\d+: error: /,
    missingCommand:
      /^\[ERROR\] .*(?:Could not resolve dependencies|or one of its dependencies could not be resolved)|^Task '[^']+' not found in |^> Could not resolve all /,

    readsFile: /\bFiles\.read/,
    runsScripts: /\bgradlew?\b/,
  },
  protects: {
    runner: [".mvn/{maven.config,jvm.config,extensions.xml}", "{junit-platform.properties,testng.xml}"],
    tools: ["{checkstyle,spotbugs,pmd}{,-*,_*}.xml"],
    packages: ["{gradlew,mvnw}", "{gradle,.mvn}/wrapper"],
    shadow: ["src/main/java/{,org/}{junit,testng,assertj,hamcrest,opentest4j}"],
  },
  scripts: ["{build,settings}.gradle{,.kts}", "gradle.properties"],

  packageFiles: ["pom.xml", "build.gradle", "build.gradle.kts"],
  manifests: [pomXml, buildGradle],
  installInputs: ["*.gradle{,.kts}", "libs.versions.toml"],

  leftovers: [".gradle/"],
  variables: ["JAVA_HOME"],
  ownCaches: ({ env }) => withGradleOption(env, "daemon=false"),
  noReplays: (env) => withGradleOption(env, "caching=false"),
  sandbox,
};
