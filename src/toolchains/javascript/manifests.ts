import { type Format, json, yaml } from "../manifests/formats.ts";
import { type Manifest, oneOf } from "../manifests/manifest.ts";
import { childrenOf, field, findAll, fingerprint } from "../syntax/nodes.ts";
import { parse } from "../syntax/parse.ts";

const JS_RUNNER = oneOf(
  "jest jest-(?:cli|circus|jasmine2) @jest/.* vitest @vitest/(?:runner|expect) mocha tape tap ava jasmine uvu " +
    "@playwright/test cypress karma expect chai assert",
);

const JS_TOOL = oneOf("node eslint typescript tsc prettier @biomejs/biome");

const JS_DEPENDENCIES = oneOf("dependencies devDependencies optionalDependencies peerDependencies");

/** A version from the registry, and not a folder, a URL or another package under this name. */
const VERSION = /^(?:[\d^~<>=*][\w\s.^~<>=*|+-]*|latest|catalog:\w*)$/;

/** To install a runner that the project lacks is to add a dependency. To replace one is not. */
const partOfNew: Manifest["partOfNew"] = ([table = ""], value) => {
  if (!/ependencies$/.test(table) || typeof value !== "string" || !VERSION.test(value)) return undefined;
  return table === "devDependencies" ? "test-dependency" : "dependency";
};

export const packageJson: Manifest = {
  name: /^package\.json$/,
  partOfNew,
  whenNew: "copy",
  installsForAll: ([key]) => key === "bin",
  format: json,
  parts: {
    runner: [
      [oneOf("scripts jest mocha ava tap nyc c8 vitest wireit overrides resolutions")],
      ["pnpm", oneOf("overrides patchedDependencies")],
      [JS_DEPENDENCIES, JS_RUNNER],
      ["bin", JS_RUNNER],
    ],
    tools: [[oneOf("eslintConfig eslintIgnore prettier xo standard stylelint")], ["devDependencies", JS_TOOL]],
    "test-dependency": [["devDependencies"]],
    dependency: [[JS_DEPENDENCIES], [oneOf("peerDependenciesMeta dependenciesMeta workspaces")]],
  },
};

export const pnpmWorkspace: Manifest = {
  name: /^pnpm-workspace\.yaml$/,
  whenNew: "copy",
  format: yaml,
  parts: {
    runner: [[oneOf("overrides patchedDependencies scriptShell nodeOptions")], ["catalog", JS_RUNNER]],
    dependency: [[oneOf("packages catalog catalogs")]],
  },
};

/** A Vite configuration, as its `test` property and all the rest. */
const viteFormat: Format = {
  parse: (text, path) =>
    parse(path.endsWith("ts") ? "typescript" : "javascript", [text], ([root]) => {
      // The rules of plugins have a `test` too, which is a pattern.
      const tests = findAll(root, ["pair", "shorthand_property_identifier"]).filter(
        (each) => /^["']?test["']?$/.test((childrenOf(each)[0] ?? each).text) && field(each, "value")?.type !== "regex",
      );
      const rest = fingerprint(root, new Set(tests.map(({ id }) => id)));
      return { rest, ...(tests.length > 0 && { test: tests.map((each) => fingerprint(each)).join("\n") }) };
    }),
};

export const viteConfig: Manifest = {
  name: /^vite\.config\.[cm]?[jt]s$/,
  format: viteFormat,
  parts: { runner: [["test"]] },
};
