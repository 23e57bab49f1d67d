import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { Config } from "../config/schema.ts";
import type { Recorded } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import { Remote } from "../git/remote.ts";
import { readSettings, type Repo } from "../git/repo.ts";
import type { Ports } from "../ports/index.ts";
import type { Runner } from "../ports/runner.ts";
import { inXdg, type Env } from "../system/env.ts";
import { UserError } from "../system/errors.ts";
import { isInside, readIfThere, writeWhole } from "../system/files.ts";
import { gantryFolder, repoOfRun, toRunName, type RunFiles } from "./layout.ts";
import { Secrets } from "./secrets.ts";
import { Slots } from "./slots.ts";

/** Whoever shows a run's progress. */
export interface Observer {
  event(state: State, event: Recorded): void;
  notice(run: string, text: string): void;
  /** What a seat or a program is doing just now. */
  activity(run: string, who: string, text: string): void;
}

/** What all the runs of one process share. */
export interface Workshop {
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

export interface Run extends Workshop {
  /** Kept current as events are recorded. */
  state: State;
  files: RunFiles;
  /** The folder of its work trees. */
  home: string;
}

export async function openWorkshop(
  { env, ports, assets, self }: Pick<Workshop, "env" | "ports" | "assets" | "self">,
  repo: Repo,
  observer: Observer,
): Promise<Workshop> {
  const [gitSettings, runner] = await Promise.all([readSettings(repo.git), ports.runner()]);
  return {
    ...{ repo, env, ports, assets, self, runner, gitSettings, observer },
    secrets: new Secrets(env),
    runSlots: new Slots(gantryFolder(repo, "slots")),
    judgeSlots: new Slots(gantryFolder(repo, "judging")),
  };
}

export function remoteOf(
  { repo, gitSettings }: Pick<Workshop, "repo" | "gitSettings">,
  config: Config,
): Remote | undefined {
  const { name } = config.remote;
  return gitSettings.has(`remote.${name}.url`) ? new Remote(repo.git, name) : undefined;
}

/** Where this repository's work trees go. */
export function repoHome({ repo, env }: Pick<Workshop, "repo" | "env">): string {
  const home = path.resolve(env.GANTRY_HOME || inXdg(env, "STATE", "gantry"));
  if (isInside(repo.root, home)) {
    throw new UserError(`work trees would go to ${home}, inside the repository`, {
      why: "test runners would find them there, and they would find your checkout's dependencies",
      fix: "set GANTRY_HOME to a folder outside it",
    });
  }
  const digest = createHash("sha256").update(repo.gitDir).digest("hex").slice(0, 8);
  return path.join(home, `${toRunName(path.basename(repo.root))}-${digest}`);
}

export function openRun(workshop: Workshop, files: RunFiles, state: State): Run {
  let home = readIfThere(files.home);
  if (!home) {
    const folder = repoHome(workshop);
    fs.mkdirSync(folder, { recursive: true });
    home = path.join(fs.realpathSync(folder), files.name);
    writeWhole(files.home, home);
  }
  return { ...workshop, repo: repoOfRun(workshop.repo, files), state, files, home };
}
