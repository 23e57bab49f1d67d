import type { RemoteConfig } from "../config/sections/runner.ts";
import type { Env } from "../system/env.ts";
import type { Remedy } from "../system/remedy.ts";

/** One piece of a run's work, for another machine. Its order and its result travel by git. */
export interface RemoteJob {
  /** `<run's key>/<name>`. A job that has been started under an id is adopted, and never started again. */
  id: string;
  /** A role, `checks` or `supervisor`. */
  purpose: string;
}

/** What a job says of itself while it works. */
export interface Progress {
  /** The newest thing that it did, in one line. */
  activity?: string;
  /** A piece of a turn's standard output, in base64. */
  log?: { offset: number; bytes: string };
  /** The newest bundle that a supervisor has put in the exchange. */
  bundle?: string;
  /** No machine has taken it yet. */
  isQueued?: boolean;
}

/** A `UserError` as data. */
export interface Problem {
  what: string;
  why?: string;
  fix: string;
  remedies?: Remedy[];
}

/** A job that ended with no problem and left no result in the exchange was lost. */
export interface Ending {
  problem?: Problem;
  /** A supervisor stopped before its run was at rest. */
  isUnfinished?: boolean;
}

export interface Attendance {
  /** Ends the waiting, and leaves the job alone. */
  signal: AbortSignal;
  progress: (progress: Progress) => void;
}

/** The git repository that both sides can reach, and the environment in which git reaches it. */
export interface Exchange {
  url: string;
  env: Env;
}

/** The machines of one run. Each call waits out a lost connection, and then throws a UserError. */
export interface RemoteRunner {
  /** Tries the connection once and changes nothing that costs. Says what it found. */
  probe(purposes: readonly string[]): Promise<{ detail: string; warning?: Problem }>;
  /** Makes the other side ready. */
  exchange(signal: AbortSignal): Promise<Exchange>;
  /** Starts or adopts a job whose order is in the exchange, and waits for its end. */
  attend(job: RemoteJob, attendance: Attendance): Promise<Ending>;
  /** Ends a job's processes, and waits until it has handed in what it has. */
  cancel(job: RemoteJob, signal: AbortSignal): Promise<void>;
  /** Tells a supervisor that there are messages for it in the exchange. */
  nudge?(job: RemoteJob): Promise<void>;
  /** Nothing of the run is at work. Once it has ended, its work trees may go too. */
  rest(hasEnded: boolean): Promise<void>;
}

export interface RunnerSetting {
  env: Env;
  /** The same with no forge token. */
  bareEnv: Env;
  /** Names this clone of the repository on the other machine. */
  project: string;
  /** Names the run there: at most 25 lower-case letters, digits and single hyphens. */
  key: string;
  /** In milliseconds. */
  patience: number;
  notice: (text: string) => void;
}

export type OpenRemoteRunner = (config: RemoteConfig, setting: RunnerSetting) => Promise<RemoteRunner>;
