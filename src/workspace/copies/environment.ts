import fs from "node:fs";
import path from "node:path";
import { type Env, pickEnv } from "../../system/env.ts";
import { resolved } from "../../system/files.ts";
import { asPattern } from "../../system/text.ts";
import { fromAll } from "../../toolchains/all.ts";
import type { Workspace } from "../workspace.ts";
import { noReplays, ownCaches } from "./caches.ts";
import type { Copy } from "./copy.ts";
import { counterpart, treeFinder } from "./places.ts";

const BASICS = `PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_* TZ TMPDIR XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME`;
const NETWORK = `HTTP_PROXY HTTPS_PROXY NO_PROXY http_proxy https_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR
  NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE`;
const VERSION_MANAGERS = "ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR";
const ALLOWED = [
  ...[BASICS, NETWORK, VERSION_MANAGERS, "DO_NOT_TRACK"].join(" ").split(/\s+/),
  ...fromAll(({ variables }) => variables),
];
const REGISTRY_SETTINGS = fromAll(({ registryVariables }) => registryVariables);

const FORGE_TOKEN =
  /^(GH|GITHUB|GITLAB|GLAB|GL|GITEA|FORGEJO|CI_JOB|JIRA|LINEAR|AZURE_DEVOPS)_\w*TOKEN$|^LINEAR_API_KEY$|^AZURE_DEVOPS_EXT_PAT$|^SYSTEM_ACCESSTOKEN$/;
const VIRTUAL_ENVS = [".venv", "venv"];

export const isForgeToken = (name: string): boolean => FORGE_TOKEN.test(name);
export const isRegistrySetting = (name: string): boolean => REGISTRY_SETTINGS.some((pattern) => pattern.test(name));

export const isVirtualEnv = (folder: string): boolean => fs.existsSync(path.join(folder, "pyvenv.cfg"));

/** The Python environments that `worktree.copy` and `setup` made, in any folder of the copy. */
export function ownVirtualEnvs(copy: Copy): string[] {
  return copy.memo.made
    .filter((file) => file.endsWith("/") || path.basename(file) === "pyvenv.cfg")
    .map((file) => path.resolve(copy.folder, file.endsWith("/") ? file : path.dirname(file)))
    .filter(isVirtualEnv);
}

/** The user's PATH less the folders in a checkout or a copy. */
export const userPath = (workspace: Workspace): string[] => (workspace.known.searchPath ??= outsideTrees(workspace));

function outsideTrees(workspace: Workspace): string[] {
  const treeOf = treeFinder(workspace);
  const isOutside = (entry: string): boolean => (treeOf(entry) ?? treeOf(resolved(entry))) === undefined;
  return (workspace.env.PATH ?? "").split(path.delimiter).filter((entry) => path.isAbsolute(entry) && isOutside(entry));
}

/** The copy's own tools come first, and those of other trees are out of sight. */
function searchPath(workspace: Workspace, copy: Copy, cwd: string): string {
  // While setup runs, `pip` must mean the one in the environment that it has just made.
  const isSettingUp = copy.memo.setup?.tree === null;
  const isMade = (folder: string): boolean => copy.memo.made.includes(`${path.relative(copy.folder, folder)}/`);
  const folders = [...new Set([cwd, copy.folder])];
  const modules = folders.map((folder) => path.join(folder, "node_modules")).filter(isMade);
  const pythons = folders
    .flatMap((folder) => VIRTUAL_ENVS.map((name) => path.join(folder, name)))
    .filter((folder) => isSettingUp || isMade(folder));

  // An active environment may import the user's checkout, and a copy that has its own needs none.
  const replacesActive = ownVirtualEnvs(copy).length > 0;
  const inherited = userPath(workspace).filter((entry) => !(replacesActive && isVirtualEnv(path.dirname(entry))));
  return [
    ...modules.map((folder) => path.join(folder, ".bin")),
    ...pythons.map((folder) => path.join(folder, "bin")),
    ...inherited,
  ].join(path.delimiter);
}

/** What `worktree.env` lists. A search path, such as PYTHONPATH, names the copy in place of the user's checkout. */
function listedEnv(workspace: Workspace, copy: Copy): Record<string, string> {
  const inCopy = (entry: string): string => {
    const tree = path.isAbsolute(entry) ? treeFinder(workspace)(resolved(entry)) : undefined;
    return tree === undefined ? entry : counterpart(resolved(entry), tree, copy.folder);
  };
  return Object.fromEntries(
    Object.entries(pickEnv(workspace.env, workspace.settings.config.worktree.env)).map(([name, value]) => [
      name,
      /PATH$|^(PERL5|RUBY)LIB$|^GOWORK$/.test(name)
        ? value.split(path.delimiter).map(inCopy).join(path.delimiter)
        : value,
    ]),
  );
}

/**
 * Where packages come from. An address loses its login and is kept: without it, the install would turn to the
 * public registry, where a private package's name may be anybody's.
 */
function registryEnv(env: Env): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && isRegistrySetting(name) ? [[name, value.replace(/:\/\/[^/\s]*@/g, "://")]] : [],
    ),
  );
}

function identityOf({ name, settings }: Workspace, copy: Copy): Record<string, string> {
  const port = String(copy.memo.port ?? "");
  return {
    PORT: port,
    GANTRY_PORT: port,
    GANTRY_RUN: name,
    GANTRY_COPY: path.basename(copy.folder),
    GANTRY_BASE: settings.base,
  };
}

/** For `worktree.services`, which runs outside the sandbox. So none of these leads into the copy. */
export const servicesEnv = (workspace: Workspace, copy: Copy): Record<string, string> => ({
  CI: "true",
  ...pickEnv(workspace.env, [...ALLOWED, "DOCKER_*", "XDG_RUNTIME_DIR", ...workspace.settings.config.worktree.env]),
  ...registryEnv(workspace.env),
  PATH: userPath(workspace).join(path.delimiter),
  ...identityOf(workspace, copy),
});

/** The user's variables that reach a copy's commands. */
export const inheritedEnv = ({ env, settings }: Workspace): Record<string, string> => ({
  ...pickEnv(env, [...ALLOWED, ...settings.config.worktree.env]),
  ...registryEnv(env),
});

/** All the user's variables, as a command in their checkout has them, with the copy in the checkout's place. */
export function checkoutEnvIn(workspace: Workspace, copy: Copy, cwd: string): Record<string, string> {
  const checkout = new RegExp(`${asPattern(workspace.repo.root)}(?![\\w.-])`, "g");
  const moved = Object.entries(pickEnv(workspace.env, ["*"])).map(([name, value]): [string, string] => [
    name,
    value.replace(checkout, () => copy.folder),
  ]);
  const env = { CI: "true", ...Object.fromEntries(moved), GANTRY_BASE: workspace.settings.base };
  return { ...env, ...ownCaches(copy, cwd, env), ...noReplays(env), PATH: searchPath(workspace, copy, cwd) };
}

function commonEnv(workspace: Workspace, copy: Copy, cwd: string): Record<string, string> {
  const inherited = {
    ...pickEnv(workspace.env, ALLOWED),
    ...registryEnv(workspace.env),
    ...listedEnv(workspace, copy),
  };
  return {
    ...inherited,
    ...ownCaches(copy, cwd, inherited),
    PATH: searchPath(workspace, copy, cwd),
    ...identityOf(workspace, copy),
  };
}

/** For `worktree.setup` and `teardown`, which may need a forge token that the user has listed, for private packages. */
export function setupEnv(workspace: Workspace, copy: Copy, cwd = copy.folder): Record<string, string> {
  const env = commonEnv(workspace, copy, cwd);
  return { CI: "true", ...env, ...noReplays(env) };
}

export const withoutForgeTokens = (env: Record<string, string>): Record<string, string> =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isForgeToken(name)));

/** For checks and proofs: an agent's rights, less its model keys. */
export function judgeEnv(workspace: Workspace, copy: Copy, cwd: string): Record<string, string> {
  return {
    ...withoutForgeTokens(setupEnv(workspace, copy, cwd)),
    // Python trusts a cached module whose source has the same size and second.
    PYTHONDONTWRITEBYTECODE: "1",
  };
}

export function agentEnv(workspace: Workspace, copy: Copy, names: readonly string[]): Record<string, string> {
  const env = withoutForgeTokens({ ...pickEnv(workspace.env, names), ...commonEnv(workspace, copy, copy.folder) });
  // Test runners refuse to write a new snapshot in CI.
  delete env.CI;
  // Only in CI does mise trust a folder unasked. A stranger's settings could steer an agent that starts through a shim.
  if (workspace.settings.withheld === undefined) env.MISE_TRUSTED_CONFIG_PATHS = copy.folder;
  return env;
}
