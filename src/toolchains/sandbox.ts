// What a language's tools need inside the sandbox.
import type { Place } from "../ports/sandbox.ts";
import type { Env } from "../system/env.ts";
import type { SettingsFilter } from "./settings.ts";

/** A file of the user's that says where packages come from. Only the base's setup sees all of it. */
export interface SettingsFile {
  path: string;
  /** Names another such file to the tool, for a sandbox that cannot show one in its place. */
  variable?: string;
  harmless: SettingsFilter;
}

/** A folder of installed tools. Nothing in it is opened but what is listed here, as globs from `root`. */
export interface VersionManager {
  root: string;
  /** The manager's own programs, and what says which version is in use. */
  parts?: string[];
  installations?: string[];
}

interface Proxy {
  url: string;
  port: number;
  /** The folder of gantry's scripts. */
  programs: string;
  /** It is on the machine's own loopback, behind a filter of addresses. */
  isShared: boolean;
}

export interface SandboxNeeds {
  /** Matches the name of a file, or a command, of a project that uses these tools. */
  usedBy: RegExp;
  /** The hosts of its public registry, and of its own downloads. */
  hosts: string[];
  /** Downloads that end at a host which also takes anybody's uploads: how the log names one, and what to do in its place. */
  fetchedBeforehand?: { sign: RegExp; advice: string };
  /** Matches the parts of a settings file or a manifest in which every address is a registry's. */
  registries: RegExp;
  /** Matches the paths of the project's files that may name registries. */
  projectFiles?: RegExp;
  places(env: Env): Place[];
  managers?(env: Env): VersionManager[];
  settings?(env: Env): SettingsFile[];
  /** Files that hold nothing but logins. */
  loginFiles?(env: Env): string[];
  loginVariables?: RegExp;
  /** Variables for every confined process. `setup` is the project's command. */
  variables?(env: Env, setup: string): Record<string, string>;
  /** Variables for tools that ignore HTTPS_PROXY. */
  viaProxy?(proxy: Proxy, env: Env): Record<string, string>;
  /** Variables with which an install takes from its cache what it could only fetch with a login. */
  fromCache?: Record<string, string>;
  /** A command that puts packages in the cache and runs none of their code, and those that a lock file names. */
  prefetch?: { lock: string; command: string; packages(lock: string): string[] };
}

export const appended = (env: Env, name: string, words: string): Record<string, string> => ({
  [name]: `${env[name] ?? ""} ${words}`.trim(),
});
