import fs from "node:fs";
import path from "node:path";
import type { Config } from "../config/schema.ts";
import { everyAgent } from "../engine/agents.ts";
import type { Recorded } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import { Remote } from "../git/remote.ts";
import { gantryFolder, readSettings, type Repo } from "../git/repo.ts";
import type { Ports } from "../ports/index.ts";
import type { Runner } from "../ports/runner.ts";
import { Secrets } from "../secrets/secrets.ts";
import type { Env } from "../system/env.ts";
import { readIfThere, writeWhole } from "../system/files.ts";
import { CopyPool } from "../workspace/pool.ts";
import { repoHome, type Settings, type Workspace } from "../workspace/workspace.ts";
import { showAtWork } from "./at-work.ts";
import { repoOfRun, type RunFiles } from "./layout.ts";
import { judgeSlotsOf, Slots } from "./slots.ts";

/** Whoever shows a run's progress. */
export interface Observer {
  event(state: State, event: Recorded): void;
  notice(run: string, text: string): void;
  /** What a seat or a program is doing just now. */
  activity(run: string, who: string, text: string): void;
}

/** What all the runs of one process share. */
export interface Services {
  repo: Repo;
  env: Env;
  ports: Ports;
  assets: string;
  /** The command line that starts gantry again. */
  self: readonly [string, ...string[]];
  runner: Runner;
  gitSettings: ReadonlyMap<string, string>;
  secrets: Secrets;
  runSlots: Slots;
  judgeSlots: Slots;
  observer: Observer;
}

export interface Run extends Services {
  /** Kept current as events are recorded. */
  state: State;
  files: RunFiles;
  workspace: Workspace;
}

export async function openServices(
  { env, ports, assets, self }: Pick<Services, "env" | "ports" | "assets" | "self">,
  repo: Repo,
  observer: Observer,
): Promise<Services> {
  const [gitSettings, runner] = await Promise.all([readSettings(repo.git), ports.runner()]);
  return {
    repo,
    env,
    ports,
    assets,
    self,
    runner,
    gitSettings,
    observer,
    secrets: new Secrets(env),
    runSlots: new Slots(gantryFolder(repo, "slots")),
    judgeSlots: judgeSlotsOf(repo),
  };
}

export function remoteOf(
  { repo, gitSettings }: Pick<Services, "repo" | "gitSettings">,
  config: Config,
): Remote | undefined {
  const { name } = config.remote;
  return gitSettings.has(`remote.${name}.url`) ? new Remote(repo.git, name) : undefined;
}

export function openRun(services: Services, files: RunFiles, state: State): Run {
  let home = readIfThere(files.home);
  if (!home) {
    const folder = repoHome(services);
    fs.mkdirSync(folder, { recursive: true });
    home = path.join(fs.realpathSync(folder), files.name);
    writeWhole(files.home, home);
  }
  const repo = repoOfRun(services.repo, files);
  const workspace: Workspace = {
    ...services,
    repo,
    home,
    name: state.run,
    commands: files.commands,
    known: { results: new Map() },
    pool: new CopyPool(),
    evidence: files.evidence,
    working: (command) =>
      showAtWork(files, services.secrets.mask(command), (text) => services.observer.notice(state.run, text)),
    get settings() {
      return settingsOf(state);
    },
    notice: (text) => services.observer.notice(state.run, text),
  };
  return { ...services, repo, state, files, workspace };
}

export function settingsOf(state: State): Settings {
  const { base, baseBranch, proofs, resumes, trust } = state;
  const { sandbox, worktree } = state.config;
  const withheld = trust?.stranger === "withheld" ? { copy: worktree.copy, env: worktree.env } : undefined;
  const config: Config = {
    ...state.config,
    // Also on a runner, in another clone, and after a reload.
    sandbox: trust?.stranger && sandbox === "auto" ? "required" : sandbox,
    worktree: withheld ? { ...worktree, copy: [], env: [] } : worktree,
  };
  const agents = everyAgent(state);
  return {
    config,
    base,
    baseBranch,
    trustedBase: trust?.base,
    withheld,
    agents,
    commands: proofs.flatMap(({ command }) => command ?? []),
    generation: resumes,
    allowedHosts: [...state.allowedHosts],
  };
}
