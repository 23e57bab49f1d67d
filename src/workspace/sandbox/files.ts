// Which files one confined process gets. Later rules win over earlier ones.
import fs from "node:fs";
import path from "node:path";
import { type Place, type Rule, rulesFor, type Sandbox } from "../../ports/sandbox.ts";
import { type Env, inHome } from "../../system/env.ts";
import { isInside, resolved } from "../../system/files.ts";
import { fromAll } from "../../toolchains/all.ts";
import { managedPaths, partsOf } from "../../toolchains/installations.ts";
import type { SandboxNeeds, VersionManager } from "../../toolchains/sandbox.ts";
import { filesToCopy } from "../copies/copied.ts";
import { userPath } from "../copies/environment.ts";
import { remembered, type Workspace } from "../workspace.ts";
import { agentFolders, filesToStart } from "./agent.ts";
import { gitSettings } from "./git-settings.ts";
import { commonPlaces, emptyFolders, logins, NAME_SERVER, sharedFolders, SYSTEM_FILES } from "./home.ts";
import type { Policy } from "./policy.ts";
import { installationOf, installationsOn } from "./programs.ts";
import { loginFiles, NEEDS, settingsFiles, withoutProxies } from "./registries.ts";
import { borrowedPlaces, closedPlaces, packageCaches } from "./repository.ts";
import { RuleSet } from "./rule-set.ts";
import { StandIns } from "./stand-ins.ts";

interface Wanted {
  policy: Policy;
  argv: readonly string[];
  env: Env;
  /** The toolchains whose caches and settings it gets. */
  used: readonly SandboxNeeds[];
  /** Those of the turn's agent. */
  places: readonly Place[];
  /** A folder of this job's, which it can read and not write. */
  given: string;
}

function configuredPaths({ env, repo }: Workspace, places: readonly string[] = []): string[] {
  return places.map((place) => {
    const full = path.resolve(
      repo.root,
      place.replace(/^~(?=\/|$)/, () => inHome(env)),
    );
    return place.endsWith("/") ? `${full}/` : full;
  });
}

const managersOf = (env: Env): VersionManager[] => NEEDS.flatMap((each) => each.managers?.(env) ?? []);

/** Toolchains, their caches and their settings. */
async function addTools(workspace: Workspace, standIns: StandIns, rules: RuleSet, wanted: Wanted): Promise<void> {
  const { env, settings } = workspace;
  const { policy, used } = wanted;
  // Any project may start any installed tool, such as an agent that runs on Node.
  const places = NEEDS.flatMap((each) => each.places(env).filter(({ use }) => use !== "seed" || used.includes(each)));
  for (const place of [...commonPlaces(env), ...places, ...wanted.places]) await standIns.place(place);
  const managed = remembered(workspace, "managed paths", () => managersOf(env).flatMap(managedPaths));
  for (const place of managed) rules.reveal(place);

  for (const file of settingsFiles(env, used)) {
    const text = policy.hasLogins ? file.text : (await file.harmless(file.text)).text;
    standIns.file(file, settings.config.network === "open" ? text : withoutProxies(text));
  }
  if (policy.hasLogins) rules.add(...rulesFor("read", loginFiles(env)));
  const git = await gitSettings(workspace);
  standIns.file({ path: inHome(env, ".gitconfig"), variable: "GIT_CONFIG_GLOBAL" }, git.text);
  if (fs.existsSync("/etc/gitconfig")) standIns.file({ path: "/etc/gitconfig", variable: "GIT_CONFIG_SYSTEM" }, "");
  for (const file of git.files) rules.reveal(file);
}

const isFolder = (file: string): boolean => fs.existsSync(file) && fs.statSync(file).isDirectory();
const TOOL_VARIABLES = fromAll(({ variables }) => variables);

/** What the variables name. Of an installation, that is its parts, and of a folder that has rules of its own, no more. */
function namedByVariables(workspace: Workspace, env: Env): string[] {
  const places = NEEDS.flatMap((each) => each.places(workspace.env)).map((place) => place.path);
  const ruled = [...places, ...managersOf(workspace.env).map(({ root }) => root)].map(resolved);
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if (!TOOL_VARIABLES.includes(name) || !path.isAbsolute(value) || !isFolder(value)) return [value];
    return ruled.includes(resolved(value)) ? [] : partsOf(value);
  });
}

/** A file that the process is told of, by its PATH, a variable or its command line, is one that it is meant to read. */
function addNamed(workspace: Workspace, rules: RuleSet, { policy, argv, env }: Wanted): void {
  const { repo, ports } = workspace;
  const shared = sharedFolders(workspace.env).map(resolved);
  const programs = remembered(workspace, "programs", () => [
    ...installationsOn(userPath(workspace), shared),
    ...[...installationOf(ports.programs.node), ports.programs.folder],
  ]);
  const closed = [...shared, ...managersOf(workspace.env).map(({ root }) => resolved(root))];
  const words = policy.agent ? argv : [];
  const named = [...namedByVariables(workspace, env), ...words].map((word) =>
    word.replace(/^(unix:\/\/|--[\w-]+=)/, ""),
  );
  const started = filesToStart(words).filter((file) => !isInside(file, repo.root));
  for (const file of new Set([...programs, ...started, ...named.filter((word) => path.isAbsolute(word))])) {
    const real = resolved(file);
    if (!closed.some((folder) => isInside(real, folder))) rules.reveal(file);
  }

  // An agent that lives in the checkout needs the files around it. The git directory stays hidden.
  const isInCheckout = (word: string): boolean =>
    path.isAbsolute(word) && isInside(repo.root, resolved(word)) && !isInside(repo.gitDir, resolved(word));
  if (words.some(isInCheckout) && !isInside(repo.root, resolved(inHome(workspace.env)))) rules.reveal(repo.root);
}

async function secretPaths(workspace: Workspace): Promise<string[]> {
  const { env, repo, settings } = workspace;
  const { config, withheld, agents } = settings;
  const copied = withheld ? await filesToCopy(repo, { ...config, worktree: { ...config.worktree, ...withheld } }) : [];
  return [
    ...[...logins(env), ...loginFiles(env), ...(await agentFolders(workspace))],
    ...configuredPaths(workspace, [...copied, ...agents.flatMap(({ folders = [] }) => folders)]),
  ];
}

export async function fileRules(
  workspace: Workspace,
  sandbox: Sandbox,
  wanted: Wanted,
): Promise<{ rules: RuleSet; env: Record<string, string> }> {
  const { copy, agent, rules: own = [] } = wanted.policy;
  const { config } = workspace.settings;
  const { read, write, hide } = config.sandboxPaths ?? {};
  const rules = new RuleSet();
  const add = (access: Rule["access"], places: readonly string[] | undefined): void =>
    rules.add(...rulesFor(access, configuredPaths(workspace, places)));

  rules.add(...emptyFolders(workspace.env), ...closedPlaces(workspace, resolved(inHome(workspace.env))));
  // A name server is a way out too.
  for (const file of [...SYSTEM_FILES, ...(config.network === "open" ? [NAME_SERVER] : [])]) rules.reveal(file);
  const seeds = workspace.settings.withheld === undefined;
  const standIns = new StandIns({ sandbox, copy, rules, given: wanted.given, seeds, env: wanted.env });
  const { env } = standIns;
  await addTools(workspace, standIns, rules, wanted);
  rules.add({ path: copy.folder, access: "write" }, { path: `${copy.caches}/`, access: "write" });
  const links = copy.memo.links ?? [];
  for (const place of [...borrowedPlaces(copy), ...links, ...configuredPaths(workspace, workspace.settings.borrowed)])
    rules.reveal(place);
  rules.add(...links.flatMap((link) => packageCaches(link, sandbox.hasNamespaces ? "scratch" : "write")), ...own);
  addNamed(workspace, rules, { ...wanted, env: { ...wanted.env, ...env } });
  // The settings of other toolchains are in sight if they are the system's, or lie among a tool's libraries.
  const others = NEEDS.filter((each) => !wanted.used.includes(each));
  for (const file of settingsFiles(workspace.env, others).filter((each) => !rules.hides(each.path)))
    standIns.file(file, (await file.harmless(file.text)).text);

  add("read", read);
  add("write", [...(write ?? []), ...(agent?.folders ?? [])]);
  for (const place of await secretPaths(workspace)) rules.conceal(place);
  add("none", hide);
  return { rules, env };
}
