// Where a project's packages come from, and the logins for that, which only the base's own setup gets.
import fs from "node:fs";
import { listTree, readFiles } from "../../git/trees.ts";
import { type Env, inHome } from "../../system/env.ts";
import { listFolder, readIfThere } from "../../system/files.ts";
import { hostsIn } from "../../system/hosts.ts";
import { fromAll } from "../../toolchains/all.ts";
import { anyLanguage } from "../../toolchains/installations.ts";
import type { SandboxNeeds, SettingsFile } from "../../toolchains/sandbox.ts";
import type { Copy } from "../copies/copy.ts";
import { isForgeToken, isRegistrySetting } from "../copies/environment.ts";
import { remembered, trustedCommit, type Workspace } from "../workspace.ts";

export const NEEDS = [...fromAll(({ sandbox }) => sandbox && [sandbox]), anyLanguage];

const MOST_FILES = 100;
/** Of the variables that settings refer to, the base's setup is given these. No other process gets any. */
const LOGIN_NAME = /auth(?!or)|passw|passphrase|token|secret|credential|api_?key|signing|_PAT$/i;
/** A tool that was set to the company's proxy would not find it from the inside. */
const PROXIES = /<proxies>[^]*?<\/proxies>|^[ \t]*(?:https?[-_]?|systemProp\.https?\.)?proxy(?:Host|Port)?\b.*$/gim;

export const withoutProxies = (text: string): string => text.replace(PROXIES, "");

export function settingsFiles(env: Env, needs: readonly SandboxNeeds[] = NEEDS): (SettingsFile & { text: string })[] {
  return needs
    .flatMap((each) => each.settings?.(env) ?? [])
    .flatMap((file) => {
      const text = readIfThere(file.path);
      return text === undefined ? [] : [{ ...file, text }];
    });
}

export const configuredProxy = (env: Env): string | undefined =>
  /^(?:https-)?proxy\s*=\s*"?(http[^\s"]+)/m.exec(readIfThere(inHome(env, ".npmrc")) ?? "")?.[1];

export const loginFiles = (env: Env): string[] =>
  NEEDS.flatMap((each) => each.loginFiles?.(env) ?? []).filter((file) => fs.existsSync(file));

const isLoginVariable = (name: string): boolean => NEEDS.some(({ loginVariables }) => loginVariables?.test(name));

/** With the variables that settings refer to, as `${MY_TOKEN}`. */
export function loginEnv(env: Env): Record<string, string> {
  const named = settingsFiles(env).flatMap(({ text }) => text.match(/(?<=\$\{(?:env\.)?)\w+/g) ?? []);
  const isLogin = (name: string, value: string): boolean =>
    isLoginVariable(name) ||
    (named.includes(name) && LOGIN_NAME.test(name)) ||
    (isRegistrySetting(name) && /:\/\/[^/\s]*@/.test(value));
  return Object.fromEntries(
    Object.entries(env).flatMap(([name, value]) => (value && isLogin(name, value) ? [[name, value]] : [])),
  );
}

/** An empty value, since Yarn refuses settings that name a variable which is not set. */
export const withoutLoginEnv = (env: Record<string, string>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name, isLoginVariable(name) || isForgeToken(name) ? "" : value]),
  );

export async function hasLogins({ env, settings }: Workspace): Promise<boolean> {
  if (settings.withheld !== undefined) return false;
  if (loginFiles(env).length + Object.keys(loginEnv(env)).length > 0) return true;
  if (settings.config.worktree.env.some(isForgeToken)) return true;
  const shown = await Promise.all(settingsFiles(env).map(({ harmless, text }) => harmless(text)));
  return shown.some(({ isWhole }) => !isWhole);
}

const registriesIn = ({ registries }: SandboxNeeds, text: string): string[] =>
  hostsIn(
    text
      .replace(/^\s*[#;].*|<!--[^]*?-->/gm, "")
      .match(registries)
      ?.join("\n") ?? "",
  );

/** Only the base's files count, since a branch could name any host as its registry. */
function ofProject(workspace: Workspace): Promise<{ used: SandboxNeeds[]; hosts: string[] }> {
  const { git } = workspace.repo;
  const commit = trustedCommit(workspace);
  return remembered(workspace, `registries ${commit}`, async () => {
    const files = await listTree(git, commit);
    const listed = files.join("\n");
    const used = NEEDS.filter(({ usedBy }) => usedBy.test(listed));
    const naming = used
      .flatMap((needs) => files.filter((file) => needs.projectFiles?.test(file)).map((file) => ({ needs, file })))
      .sort((one, other) => one.file.split("/").length - other.file.split("/").length)
      .slice(0, MOST_FILES);
    const texts = await readFiles(
      git,
      commit,
      naming.map(({ file }) => file),
    );
    return { used, hosts: [...new Set(naming.flatMap(({ needs }, index) => registriesIn(needs, texts[index] ?? "")))] };
  });
}

/** The toolchains that the project uses, or that this copy has just begun to use. */
export async function toolchainsIn(workspace: Workspace, copy: Copy): Promise<SandboxNeeds[]> {
  const { checks, worktree } = workspace.settings.config;
  const { used } = await ofProject(workspace);
  const signs = [JSON.stringify([checks, worktree]), ...listFolder(copy.folder)].join("\n");
  return NEEDS.filter((needs) => used.includes(needs) || needs.usedBy.test(signs));
}

export async function registryHosts(workspace: Workspace, used: readonly SandboxNeeds[]): Promise<string[]> {
  const { env } = workspace;
  return [
    ...(await ofProject(workspace)).hosts,
    ...used.flatMap((needs) => [
      ...needs.hosts,
      ...settingsFiles(env, [needs]).flatMap(({ text }) => registriesIn(needs, text)),
    ]),
    ...Object.entries(env).flatMap(([name, value = ""]) => (isRegistrySetting(name) ? hostsIn(value) : [])),
  ];
}
