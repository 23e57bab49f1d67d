import { posix } from "node:path";
import { droppedAs } from "../syntax/faults.ts";
import { insertion } from "../syntax/nodes.ts";
import type { Language, Toolchain } from "../toolchain.ts";
import { stack } from "./detect.ts";
import { exportsOf } from "./exports.ts";
import { hollowing } from "./hollow.ts";
import { splitInstall } from "./install.ts";
import { installed } from "./installed.ts";
import { packageJson, pnpmWorkspace, viteConfig } from "./manifests.ts";
import { collectedGlobs, expand } from "./package-scripts.ts";
import { ava } from "./runners/ava.ts";
import { bun } from "./runners/bun.ts";
import { jest } from "./runners/jest.ts";
import { mocha } from "./runners/mocha.ts";
import { nodeSpec } from "./runners/node-spec.ts";
import { nodeTap } from "./runners/node-tap.ts";
import { CANNOT_LOAD, MISSING_MODULE } from "./runners/outline.ts";
import { playwright } from "./runners/playwright.ts";
import { tap } from "./runners/tap.ts";
import { vitest } from "./runners/vitest.ts";
import { sandbox } from "./sandbox.ts";
import { runnerImportedBy, selectors } from "./selectors.ts";
import { signs } from "./signs.ts";
import { tests } from "./tests.ts";

const SCRIPT = "{js,cjs,mjs,jsx,ts,cts,mts,tsx,json}";
const RC = "{,.js,.cjs,.mjs,.ts,.cts,.mts,.json,.jsonc,.json5,.yml,.yaml,.toml}";

/** TypeScript differs from JavaScript in its grammar, not in what is looked for. */
function grammarOf(path: string): string | undefined {
  if (/\.min\.js$|(?:^|\/)node_modules\//.test(path)) return undefined;
  if (/\.(?:[cm]?js|jsx)$/.test(path)) return "javascript";
  return /\.[cm]?ts$/.test(path) ? "typescript" : path.endsWith(".tsx") ? "tsx" : undefined;
}

const IMPORT = /(?:\bfrom|\bimport|\b(?:require|import)\s*\()\s*["'](\.\.?|[@~])\/([^"'\n]+)["']/g;

const importsOf = (path: string, text: string): string[] =>
  [...text.matchAll(IMPORT)].map(([, start = "", rest = ""]) => {
    const name = rest.replace(/\.[cm]?[jt]sx?$/, "");
    return start.startsWith(".") ? `./${posix.join(posix.dirname(path), start, name)}` : name;
  });

const silence: Language["silence"] = ({ start, indent, message }) => {
  const forLinter = message.includes("lint/") ? "biome-ignore lint: old" : "eslint-disable-next-line";
  return insertion(start, `${indent}// ${/\bTS\d+\b/.test(message) ? "@ts-ignore" : forLinter}\n`);
};

/** In JavaScript, the first comment is for TypeScript and the second for Flow. */
const typeError: Language["typeError"] = (file) =>
  /\.[cm]?tsx?$/.test(file)
    ? 'export const plantedError: number = "";'
    : '/** @type {number} */ const plantedError /*: number */ = "";';

export const javascript: Toolchain = {
  testPaths: [
    "**/{__tests__,__mocks__,__fixtures__,__snapshots__,cypress}/**",
    "**/*{.test,_test,-test,.spec,_spec,.e2e-spec}.{js,cjs,mjs,jsx,ts,cts,mts,tsx}",
    "**/*.{test-d,tst}.{ts,tsx}",
    "**/test-d/**",
    "**/{test,tests}.{js,cjs,mjs,ts}",
    "**/test-*.{js,cjs,mjs}",
    "**/spec/**/*.{js,cjs,mjs,jsx,ts,tsx}",
  ],
  language: {
    grammarOf,
    hollowing,
    dropping: droppedAs(() => "{}", true),
    tests,
    signs,
    importsOf,
    exportsOf,
    silence,
    typeError,
  },
  runners: [tap, nodeSpec, nodeTap, jest, vitest, mocha, ava, playwright, bun],
  selectors,
  runnerImportedBy,
  installed,
  stacks: [stack],
  expand,
  splitInstall,
  collected: { from: ["package.json"], globs: collectedGlobs },
  patterns: {
    installs:
      /^(?:(?:corepack |npx (?:-y |--yes )?)?(?:npm|pnpm|yarn|bun)(?:@\S+)?(?: (?:install|i|ci)(?: |$)|(?: --[\w-]+)*$)|corepack )/,
    downloads: /\/(?:_cacache|pnpm\/store\/v\d+\/(?:files|index)|\.cache\/(?:pnpm|yarn)|\.bun\/install\/cache)$/,
    missingModule: MISSING_MODULE,
    cannotLoad: CANNOT_LOAD,
    missingCommand:
      /^npm (?:error|ERR!) (?:[Mm]issing script|could not determine executable|npx canceled|code ENOENT)|ERR_PNPM_(?:NO_SCRIPT|RECURSIVE_RUN_NO_SCRIPT)|\bCommand "[^"]+" not found|Couldn't find a script named|^error: Script not found/,
    missingName:
      /\bReferenceError\b|is not a (?:function|constructor)|must be a method|does not exist|is not defined|non-existent property/,
    readsFile: /\breadFile|(?:\be|(?:[pP]ath|[fF]ile)E)xists(?:Sync)?\(/,
    readsFunction: /\bFunction\.prototype\.toString/,
    asksForName:
      /\btypeof\b.{0,80}["']function["']|\btoBe(?:Defined\(|TypeOf\(["']function)|[iI]nstance[oO]f[ (]Function\b/,
    actsOnOthers: /^(?!(?:module\.)?exports\b)[\w$]+(?:\.[\w$]+|\[[^\]\n]+\])+ ?=(?!=)/,
    runsScripts: /\b(?:npm|pnpm|yarn|bun run|turbo|nx|lerna|wireit|concurrently|npm-run-all|run-[sp]|gulp|grunt)\b/,
    missedFigure: /[cC]overage (?:for|threshold for) .*(?:does not meet|not met)/,
  },

  protects: {
    runner: [
      `{jest,vitest,playwright,cypress,ava,karma,wdio,web-test-runner}{,.*,-*}.{conf,config}{,.*}.${SCRIPT}`,
      `{jest,vitest}{.,-}{setup,workspace,projects,preset}.${SCRIPT}`,
      `setupTests.${SCRIPT}`,
      `.{mocha,nyc,c8,tap}rc${RC}`,
      "{mocha.opts,jasmine.json,node.config.json,bunfig.toml}",
    ],
    tools: [
      `{eslint,prettier,stylelint,oxlint,xo}.config.${SCRIPT}`,
      `.{eslint,prettier,stylelint,oxlint,jshint}rc${RC}`,
      ".{eslint,prettier,stylelint,jshint}ignore",
      "{jsconfig,tsconfig}{,.*}.json",
      `.dependency-cruiser{,-known-violations}${RC}`,
      `{,.}stryker.{conf,config}.${SCRIPT}`,
      "{biome.json,biome.jsonc,eslint-suppressions.json,.flowconfig}",
    ],
    packages: ["{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.cjs}"],
    shadow: ["node_modules"],
  },
  loadedUnasked: ["__mocks__", "{,global,test}{,-,_,.}setup.{js,cjs,mjs,ts,cts,mts}"],

  packageFiles: ["package.json"],
  manifests: [packageJson, pnpmWorkspace, viteConfig],
  relock: {
    "package-lock.json": "npm install --package-lock-only --ignore-scripts --no-audit --no-fund",
    "pnpm-lock.yaml": "pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts",
    "yarn.lock": "YARN_ENABLE_SCRIPTS=false YARN_IGNORE_SCRIPTS=true YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install",
    "bun.lock": "bun install --lockfile-only --ignore-scripts",
  },
  locks: ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  installInputs: [
    "pnpm-workspace.yaml",
    ".pnpmfile.{cjs,mjs}",
    ".npmrc",
    ".yarnrc{,.yml}",
    "bunfig.toml",
    "binding.gyp",
  ],

  leftovers: ["node_modules/", ".turbo/", ".nyc_output/", ".tap/", ".eslintcache", "*.tsbuildinfo"],
  variables: [
    "NVM_DIR",
    "VOLTA_HOME",
    "PNPM_HOME",
    "COREPACK_HOME",
    "TURBO_TELEMETRY_DISABLED",
    "NEXT_TELEMETRY_DISABLED",
    "NX_NO_CLOUD",
  ],
  // By name, since `npm run` also exports settings that name the user's checkout, such as npm_config_local_prefix.
  registryVariables: [
    /^p?npm_config_(registry|@[\w.-]+:registry|cafile|strict_ssl|offline|prefer_offline)$/i,
    /^(YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER|COREPACK_NPM_REGISTRY|BUN_CONFIG_REGISTRY)$/,
  ],
  ownCaches: ({ cache }) => ({
    TURBO_CACHE_DIR: cache("turbo"),
    TURBO_DAEMON: "false",
    NX_CACHE_DIRECTORY: cache("nx"),
    NX_WORKSPACE_DATA_DIRECTORY: cache("nx-data"),
    NX_DAEMON: "false",
  }),
  noReplays: () => ({ TURBO_FORCE: "true", NX_SKIP_NX_CACHE: "true", NX_SKIP_REMOTE_CACHE: "true" }),
  sandbox,
};
