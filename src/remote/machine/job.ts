// A job's place on the machine that does it.
import fs from "node:fs";
import path from "node:path";
import { gitIn } from "../../git/git.ts";
import { gantryFolder, openRepo, type Repo } from "../../git/repo.ts";
import type { Progress } from "../../ports/remote-runner.ts";
import type { Services } from "../../run/context.ts";
import { type Env, inHome } from "../../system/env.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { JOB_ID, SHA256 } from "../jobs.ts";

export interface Machine extends Pick<Services, "env" | "ports" | "assets" | "self"> {
  log: (text: string) => void;
}

export interface Terms {
  /** Over ssh it is ".", since the order is pushed into the machine's own repository. */
  exchange: string;
  /** How long the job goes on with nobody attending it. Default: to its end. */
  patience?: number;
}

export interface JobFiles {
  folder: string;
  /** Held by its process. */
  lock: string;
  terms: string;
  progress: string;
  /** Touched by whoever attends it. */
  attended: string;
  /** These two are requests to the job. */
  cancel: string;
  nudge: string;
  ending: string;
}

export interface JobAtWork {
  id: string;
  machine: Machine;
  repo: Repo;
  files: JobFiles;
  terms: Terms;
  /** Aborts when the job is cancelled or abandoned. */
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

export function jobFiles(repo: Repo, id: string): JobFiles {
  if (!JOB_ID.test(id)) throw new UserError(`"${id}" is not the id of a job`, { fix: "leave this command to gantry" });
  const folder = gantryFolder(repo, "jobs", id);
  const file = (name: string): string => path.join(folder, name);
  return {
    folder,
    lock: file("lock"),
    terms: file("terms.json"),
    progress: file("progress.json"),
    attended: file("attended"),
    cancel: file("cancel"),
    nudge: file("nudge"),
    ending: file("ending.json"),
  };
}

export const askToCancel = (repo: Repo, id: string): void => writeWhole(jobFiles(repo, id).cancel, "");

export const stateFolder = (env: Env): string =>
  path.resolve(env.GANTRY_HOME || path.join(env.XDG_STATE_HOME || inHome(env, ".local", "state"), "gantry"));

export const projectsFolder = (env: Env): string => path.join(stateFolder(env), "projects");

/** The repository in which this machine keeps a project's jobs. It is made on first use. */
export async function openProject(env: Env, name: string): Promise<Repo> {
  if (!/^[a-z\d][a-z\d-]*$/.test(name))
    throw new UserError(`"${name}" is not the name of a project`, { fix: "leave this command to gantry" });
  const root = path.join(projectsFolder(env), name);
  if (!fs.existsSync(path.join(root, ".git"))) {
    // Whole or not at all, since several jobs may arrive at once.
    fs.mkdirSync(root, { recursive: true, mode: 0o700 });
    const draft = fs.mkdtempSync(`${root}.`);
    const format = `--object-format=${name.endsWith(SHA256) ? "sha256" : "sha1"}`;
    await gitIn(draft, env)(["init", "--quiet", "--template=", format, "--initial-branch=gantry-none"]);
    await fs.promises.rename(path.join(draft, ".git"), path.join(root, ".git")).catch((error: unknown) => {
      if (!fs.existsSync(path.join(root, ".git"))) throw error;
    });
    fs.rmSync(draft, { recursive: true });
  }
  return openRepo(root, env);
}
