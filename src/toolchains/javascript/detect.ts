import path from "node:path";
import picomatch from "picomatch";
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { parseJson } from "../../system/fenced.ts";
import { shellWord } from "../../system/text.ts";
import { CHECK_KINDS, type CheckKind, type Folder, type Project, type Stack } from "../detection.ts";
import { isTame } from "../unfit.ts";
import { isRealScript, pickScript, type Scripts } from "./scripts.ts";
import { dependencyCruiser, hasEslint, onChangedFiles } from "./tools.ts";

const table = z.record(z.string(), z.string().catch("")).catch({});
const globs = z.array(z.string());
const workspaces = z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]);
const manifestSchema = z.preprocess(
  (value) => ({ ...(value as object) }),
  z.object({
    scripts: table,
    dependencies: table,
    devDependencies: table,
    optionalDependencies: table,
    packageManager: z.string().catch(""),
    workspaces,
    name: z.string().catch(""),
    main: z.unknown().optional(),
    exports: z.unknown().optional(),
    bin: z.unknown().optional(),
  }),
);
type Package = z.output<typeof manifestSchema>;

const MANAGERS = {
  npm: {
    locks: ["package-lock.json", "npm-shrinkwrap.json"],
    locked: "npm ci",
    unlocked: "npm install --no-package-lock",
  },
  pnpm: {
    locks: ["pnpm-lock.yaml"],
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-frozen-lockfile",
  },
  yarn: { locks: ["yarn.lock"], locked: "yarn install --frozen-lockfile", unlocked: "yarn install --no-lockfile" },
  berry: { locks: ["yarn.lock"], locked: "yarn install --immutable", unlocked: "yarn install --no-immutable" },
  bun: { locks: ["bun.lock", "bun.lockb"], locked: "bun install --frozen-lockfile", unlocked: "bun install --no-save" },
};
type Manager = keyof typeof MANAGERS;

const SCRIPT_NAMES: Record<CheckKind, string[]> = {
  unit: ["test", "test:ci", "test:run", "test:unit"],
  lint: ["lint", "lint:check", "lint:ci", "check:lint", "eslint"],
  types: ["typecheck", "type-check", "check-types", "check:types", "types:check", "lint:types", "test:types"],
  format: ["format:check", "check:format", "prettier:check", "fmt:check"],
  build: ["build", "compile"],
  integration: ["test:integration", "test:int"],
  acceptance: ["test:acceptance", "test:e2e", "e2e"],
  architecture: ["depcruise", "lint:deps", "check:deps", "test:architecture"],
  property: ["test:property", "test:properties", "test:fuzz"],
  differential: ["test:differential"],
};

const packageOf = (folder: Folder): Package => manifestSchema.parse(folder.data("package.json", JSON.parse));

function dependenciesOf({ dependencies, devDependencies, optionalDependencies }: Package): string[] {
  return Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
}

function memberGlobs(folder: Folder): string[] {
  return [...packageOf(folder).workspaces, ...workspaces.parse(folder.data("pnpm-workspace.yaml", parseYaml))];
}

/** Where the install runs: the workspace that the package is a member of, or its own folder. */
function installRoot(folder: Folder): Folder {
  const isMemberOf = (above: Folder): boolean => {
    const patterns = memberGlobs(above).map((glob) => glob.replace(/\/$/, ""));
    const ignore = patterns.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
    const wanted = patterns.filter((glob) => glob !== "" && !glob.startsWith("!"));
    return picomatch(wanted, { ignore })(path.posix.relative(above.path, folder.path));
  };
  return folder.upwards().slice(1).find(isMemberOf) ?? folder;
}

function managerOf(root: Folder): Manager {
  const [declared, version = ""] = packageOf(root).packageManager.split("@");
  if (declared === "npm" || declared === "pnpm" || declared === "bun") return declared;
  if (declared === "yarn") return version.startsWith("1.") ? "yarn" : "berry";
  if (root.has("pnpm-lock.yaml", "pnpm-workspace.yaml")) return "pnpm";
  // Bun can write a yarn.lock beside its own.
  if (root.has(...MANAGERS.bun.locks) && !root.has(...MANAGERS.npm.locks)) return "bun";
  if (root.has(".yarnrc.yml") || /^__metadata:/m.test(root.text("yarn.lock"))) return "berry";
  return root.has("yarn.lock") ? "yarn" : "npm";
}

/** For a package that has the tool and no script for it. */
function directCommand(kind: CheckKind, folder: Folder, tools: string[]): string | undefined {
  if (kind === "unit") return tools.includes("vitest") ? "vitest run" : tools.find((tool) => tool === "jest");
  if (kind === "lint") return hasEslint(folder, tools) ? "eslint ." : undefined;
  if (kind === "architecture") return dependencyCruiser(folder, tools);
  if (kind !== "types" || !tools.includes("typescript") || !folder.has("tsconfig.json")) return undefined;
  // A tsconfig.json that only lists references checks nothing without --build.
  return folder.text("tsconfig.json").includes('"references"') ? "tsc --build" : "tsc --noEmit";
}

function scriptNames(kind: CheckKind, scripts: Scripts): string[] {
  // A script named `types` as often generates them.
  const checksTypes = (name: string): boolean => /\btsc\b.*--noEmit/.test(scripts[name] ?? "");
  return [...SCRIPT_NAMES[kind], ...(kind === "types" ? ["types", "tsc", "check"].filter(checksTypes) : [])];
}

const TEST_FILE = /(?:^|\/)(?:tests?|specs?|__tests__)\/.*\.[cm]?[jt]sx?$|(?:^|[/.])(?:test|spec)\.[cm]?[jt]sx?$/;
const SAMPLED_TESTS = 200;

/** Whether the tests name a folder that only a build makes, or import the package while its entry is in one. */
function testsUseBuild(folder: Folder, { name, main, exports, bin, scripts }: Package): boolean {
  const files = folder.files();
  const isMade = (top: string): boolean => !files.some((file) => file.startsWith(`${top}/`));
  const entries = [...JSON.stringify([main, exports, bin]).matchAll(/"(?:\.\/)?([\w-]+)\/[^"]*"(?!:)/g)];
  const entered = entries.map(([, top = ""]) => top).filter(isMade);
  const made = [...entered, ...["dist", "build", "lib", "out"].filter(isMade)];
  const tests = files.filter((file) => TEST_FILE.test(file)).slice(0, SAMPLED_TESTS);
  const text = [scripts.test, ...tests.map((file) => folder.text(file))].join("\n");
  const importsItself =
    /["'](?:\.\.\/)*\.\.?\/?["']/.test(text) || ["'", '"'].some((quote) => name && text.includes(quote + name + quote));
  return (
    made.some((top) => new RegExp(`(?:\\./|[\\s"'])${top}[/"']`).test(text)) || (entered.length > 0 && importsItself)
  );
}

const CALLS_MEMBERS = /\s(?:--filter|-F|-r|--recursive|-ws?|--workspaces?|workspaces?)\b|\b(?:turbo|lerna|nx) /;

/** Whether a workspace's script hands on to a script of one of its packages that watches or rewrites files. */
function callsUntameMember(folder: Folder, command = ""): boolean {
  if (!CALLS_MEMBERS.test(command)) return false;
  const words = command.split(/\s+/);
  return folder
    .files()
    .filter((file) => file.endsWith("/package.json"))
    .flatMap((file) => Object.entries(manifestSchema.safeParse(parseJson(folder.text(file))).data?.scripts ?? {}))
    .some(([name, script]) => words.includes(name) && !isTame(script));
}

function detect(folder: Folder): Project {
  const manifest = packageOf(folder);
  const root = installRoot(folder);
  const manager = managerOf(root);
  const tool = manager === "berry" ? "yarn" : manager;
  const tools = dependenciesOf(manifest);
  const checks: Project["checks"] = {};
  const suggestions: Project["suggestions"] = {};
  const notes: string[] = [];

  for (const kind of CHECK_KINDS) {
    const names = scriptNames(kind, manifest.scripts);
    const picked = pickScript(
      manifest.scripts,
      names.filter((name) => kind === "unit" || !callsUntameMember(folder, manifest.scripts[name])),
    );
    if (picked && "name" in picked) {
      // `bun test` is Bun's own runner, whatever the script says.
      checks[kind] = picked.name === "test" && tool !== "bun" ? `${tool} test` : `${tool} run ${picked.name}`;
      continue;
    }
    // A build that only watches or deploys says nothing of how to build once.
    if (kind === "build") continue;
    const command = picked?.command ?? directCommand(kind, folder, tools);
    // Yarn 2 and later may have no node_modules/.bin to put on PATH.
    const into = picked !== undefined || kind === "unit" ? checks : suggestions;
    if (command !== undefined) into[kind] = manager === "berry" ? `yarn exec ${shellWord(command)}` : command;
    const unfit = names.find((name) => isRealScript(manifest.scripts[name]));
    if (unfit !== undefined)
      notes.push(`the script "${unfit}" watches, rewrites files or uses the network, so it is not used as it is`);
  }

  if (manager === "bun" && folder.files().some((file) => TEST_FILE.test(file))) checks.unit ??= "bun test";

  const { locks, locked, unlocked } = MANAGERS[manager];
  const isWorkspace = memberGlobs(root).length > 0;
  // Yarn 2 and later run no script before an install, even with nothing to install.
  const needsInstall = tools.length > 0 || isWorkspace || manager === "berry";
  if (needsInstall && !root.tracks(...locks)) notes.push("no lock file is committed, so installs may differ");
  return {
    tool,
    cwd: folder.path,
    checks,
    testsNeedBuild: isWorkspace || testsUseBuild(folder, manifest),
    suggestions: { ...suggestions, ...onChangedFiles(folder, tools, manager === "berry" ? "yarn " : "") },
    setup: needsInstall ? { run: root.tracks(...locks) ? locked : unlocked, cwd: root.path } : undefined,
    coversSubfolders: isWorkspace && root === folder,
    notes,
  };
}

export const stack: Stack = {
  name: "node",
  manifest: /^package\.json$/,
  typicalTests: ["a.test.js", "__tests__/a.js"],
  programs: /^(?:npm|npx|pnpm|yarn|bunx?|node) /,
  calls: {
    install: /^(?:(?:npm|pnpm|yarn|bun) (?:ci|i|install|add|config)|corepack)(?: |$)|^yarn(?: --\S+)*$/,
    unit: /^(?:vitest(?! bench)|jest|_?mocha|ava|tape?|jasmine|uvu|borp|node --test|bun test)(?: |$)/,
    lint: /^(?:eslint|standard|xo|oxlint|stylelint|biome (?:check|lint|ci))(?: |$)/,
    format: /^prettier .*(?<= )(?:--check|-c|-l|--list-different)(?: |$)/,
    types: /^(?:tsc|vue-tsc|tsd|tstyche)(?: |$)/,
    architecture: /^depcruise /,
    acceptance: /^(?:playwright test|cypress run)(?: |$)/,
  },
  locally: (call) => call.replace(" --if-present", ""),
  alsoNeeds: (call) => /^(?:bun|deno)(?= )/.exec(call)?.[0],
  detect,
};
