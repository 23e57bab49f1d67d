import type { Env } from "../system/env.ts";
import type { Attendance, Ending } from "./remote-runner.ts";

/** All that a worker is told of a job. The rest is in the exchange. */
export interface Assignment {
  id: string;
  exchange: string;
  /** In milliseconds. A job that no worker attends for so long ends itself, since another will take its place. */
  patience: number;
}

/** The jobs on one worker's machine. */
export interface JobHost {
  attend(job: Assignment, attendance: Attendance): Promise<Ending>;
  cancel(job: Assignment): Promise<void>;
  nudge(job: Assignment): Promise<void>;
}

export interface WorkerSetting {
  env: Env;
  /** The same after a restart, so that the worker gets its own jobs back. */
  name: string;
  folder: string;
  queue: string;
  /** Turns and checks at once. */
  slots: number;
  supervisors: number;
  /** Asks the worker to take nothing new, and to end when its turns and checks have. */
  drain: AbortSignal;
  onReady: (server: string) => void;
  log: (text: string) => void;
}

export type ServeJobs = (setting: WorkerSetting, host: JobHost) => Promise<void>;
