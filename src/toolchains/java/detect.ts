import fs from "node:fs";
import path from "node:path";
import { shellWord } from "../../system/text.ts";
import type { Folder, Project, Stack } from "../detection.ts";

const LINT_GOALS = { "maven-checkstyle-plugin": "checkstyle:check", "spotless-maven-plugin": "spotless:check" };

/** The project's own wrapper, such as mvnw, or else the program itself. */
function programFor(folder: Folder, program: string): string {
  const name = `${program}w`;
  const home = folder.upwards().find((each) => each.has(name));
  if (!home) return program;
  const wrapper = `${path.posix.relative(folder.path, home.path) || "."}/${name}`;
  // A wrapper that was committed on Windows is not executable.
  const mode = fs.statSync(home.absolute(name), { throwIfNoEntry: false })?.mode ?? 0;
  return mode & fs.constants.S_IXUSR ? wrapper : `sh ${wrapper}`;
}

function detect(folder: Folder): Project {
  // A module cannot find its siblings when it is built alone.
  const top = folder.upwards().findLast((each) => each.text("pom.xml").includes("<module>")) ?? folder;
  const module = path.posix.relative(top.path, folder.path);
  const maven = `${programFor(top, "mvn")} -B${module && ` -pl ${shellWord(module)} -am`}`;
  const poms = top.text("pom.xml") + folder.text("pom.xml");
  const goals = Object.entries(LINT_GOALS).flatMap(([plugin, goal]) => (poms.includes(plugin) ? [goal] : []));
  return {
    tool: "maven",
    cwd: top.path,
    checks: { unit: `${maven} test` },
    suggestions: { lint: goals.length > 0 ? `${maven} ${goals.join(" ")}` : undefined },
    coversSubfolders: true,
  };
}

export const maven: Stack = {
  name: "maven",
  manifest: /^pom\.xml$/,
  typicalTests: [],
  programs: /^(?:\.\/)?mvnw? /,
  // `install` would write to the user's own repository of packages.
  calls: {
    unit: /^mvnw? (?!.*(?:skipTests|test\.skip|\binstall\b)).*(?<= )(?:test|verify|package)(?: |$)/,
    lint: /^mvnw? .*\b\w+:check\b/,
  },
  detect,
};

export const gradle: Stack = {
  name: "gradle",
  manifest: /^(?:build|settings)\.gradle(?:\.kts)?$/,
  typicalTests: [],
  programs: /^(?:\.\/)?gradlew? /,
  calls: {
    unit: /^gradlew? (?!.*-x test).*(?<= )(?:test\w*|check|build)(?: |$)/,
    lint: /^gradlew? .*\b(?:\w+Check|detekt|lint\w*|checkstyle\w*)\b/,
  },
  detect(folder) {
    const top = folder.upwards().find((each) => each.has("settings.gradle", "settings.gradle.kts")) ?? folder;
    const program = programFor(top, "gradle");
    const build = top.text("build.gradle") + top.text("build.gradle.kts");
    const lints = /\b(?:checkstyle|spotless|pmd|spotbugs|ktlint|detekt)\b/.test(build);
    return {
      tool: "gradle",
      cwd: top.path,
      checks: { unit: `${program} test` },
      suggestions: { lint: lints ? `${program} check -x test` : undefined },
      coversSubfolders: true,
    };
  },
};
