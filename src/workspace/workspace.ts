// A workspace runs commands on copies of a repository. It knows nothing of runs, tickets or pipelines.
import path from "node:path";
import type { Config } from "../config/schema.ts";
import type { Agent } from "../config/sections/agents.ts";
import type { Repo } from "../git/repo.ts";
import type { Ports } from "../ports/index.ts";
import type { Runner } from "../ports/runner.ts";
import type { Secrets } from "../secrets/secrets.ts";
import { sha256 } from "../system/digest.ts";
import { type Env, inXdg } from "../system/env.ts";
import { UserError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";
import { safeName } from "../system/text.ts";
import type { CopyPool } from "./pool.ts";

/** What commands run under. A run's settings change while it works, so they are read anew for each command. */
export interface Settings {
  config: Config;
  base: string;
  baseBranch: string;
  /** Where agents wrote the base too, as for a feature's increment: the last commit that they did not. */
  trustedBase?: string;
  /** For a stranger's code that nobody has vouched for: what was taken out of `config.worktree`. */
  withheld?: Pick<Config["worktree"], "copy" | "env">;
  /** Every agent that may work here. The sandbox hides their logins from each other. */
  agents: readonly Agent[];
  /** Commands that will run here besides the configured ones. */
  commands: readonly string[];
  /** Hosts that a person has let this work reach, besides the configured ones. */
  allowedHosts: readonly string[];
  /** Folders of installed packages in the user's checkout, which every copy reads in place of an install of its own. */
  borrowed?: readonly string[];
  /** When it changes, every copy is set up again. */
  generation: number;
}

export interface Workspace {
  readonly repo: Repo;
  readonly env: Env;
  readonly ports: Pick<Ports, "sandbox" | "harness" | "programs">;
  readonly runner: Runner;
  readonly secrets: Secrets;
  /** Commands see it as GANTRY_RUN. Work that is set aside is kept under it. */
  readonly name: string;
  /** It serves one command of the user's, so there is no run to steer. */
  readonly isTemporary?: boolean;
  /** The folder that holds the copies. */
  readonly home: string;
  /** The folder that holds the output of commands at work. */
  readonly commands: string;
  /** The folder that keeps evidence, where any is kept. */
  readonly evidence?: string;
  readonly settings: Settings;
  /** Facts that every command needs and that are slow to find. */
  readonly known: {
    searchPath?: string[];
    tags?: Promise<Record<string, string>>;
    /** What is slow to find for a key of reuse. Each judging reads it anew. */
    machine?: Promise<{ copied: string; tools: string[] }>;
    results: Map<string, unknown>;
    /** Two commands have wanted the same port. */
    clashes?: boolean;
  };
  readonly pool: CopyPool;
  notice(text: string): void;
  /** Shows that a command is at work, until what it returns is called. */
  working?(command: string): () => void;
}

/** The newest commit whose files may run outside the sandbox, or with the user's registry logins. */
export const trustedCommit = ({ settings }: Pick<Workspace, "settings">): string =>
  settings.trustedBase ?? settings.base;

/** Works a slow fact out once for a workspace. */
export function remembered<T>({ known }: Pick<Workspace, "known">, key: string, find: () => T): T {
  if (!known.results.has(key)) known.results.set(key, find());
  return known.results.get(key) as T;
}

/** Where this repository's copies go. */
export function repoHome({ repo, env }: Pick<Workspace, "repo" | "env">): string {
  const home = path.resolve(env.GANTRY_HOME || inXdg(env, "STATE", "gantry"));
  if (isInside(repo.root, home)) {
    throw new UserError(`work trees would go to ${home}, inside the repository`, {
      why: "test runners would find them there, and they would find your checkout's dependencies",
      fix: "set GANTRY_HOME to a folder outside it",
    });
  }
  const digest = sha256(repo.gitDir, 8);
  return path.join(home, `${safeName(path.basename(repo.root))}-${digest}`);
}
