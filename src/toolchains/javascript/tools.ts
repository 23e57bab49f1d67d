// Checks that a Node package's own tools could do, to be suggested.
import type { Folder, Project } from "../detection.ts";

const SOURCES = ["**/*.{js,cjs,mjs,jsx,ts,cts,mts,tsx}"];
const ESLINT_LIMITS = {
  complexity: "CYCLOMATIC",
  "max-depth": "NESTING",
  "max-params": "PARAMETERS",
  "max-lines-per-function": "LENGTH",
};

const withExtensions = (name: string): string[] => ["js", "mjs", "cjs", "ts", "json"].map((end) => `${name}.${end}`);

export const hasEslint = (folder: Folder, tools: string[]): boolean =>
  tools.includes("eslint") && folder.has(...withExtensions("eslint.config"));

export function dependencyCruiser(folder: Folder, tools: string[]): string | undefined {
  if (!tools.includes("dependency-cruiser") || !folder.has(...withExtensions(".dependency-cruiser"))) return undefined;
  return `depcruise ${folder.files().some((file) => file.startsWith("src/")) ? "src" : "."}`;
}

/** These take only the changed files, so that old code fails no new change. */
export function onChangedFiles(folder: Folder, tools: string[], prefix: string): Project["suggestions"] {
  const limits = {
    ...ESLINT_LIMITS,
    ...(tools.includes("eslint-plugin-sonarjs") && { "sonarjs/cognitive-complexity": "COGNITIVE" }),
  };
  const rules = Object.entries(limits).map(([rule, limit]) => `--rule "${rule}: [2, $GANTRY_MAX_${limit}]"`);
  const mutate = 'stryker run --reporters json --mutate "$(IFS=,; echo "$*")"';
  return {
    ...(hasEslint(folder, tools) && {
      complexity: { run: `${prefix}eslint --quiet ${rules.join(" ")}`, files: SOURCES },
    }),
    ...(tools.includes("@stryker-mutator/core") && {
      mutation: { run: prefix + mutate, files: SOURCES.map((glob) => `{src,lib}/${glob}`) },
    }),
  };
}
