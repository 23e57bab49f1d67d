import type { Pulse } from "./harness.ts";

/** A process that outlives the supervisor, with its output in files. */
export interface Job {
  /** Its identity, and where its files are. Running a job again adopts or collects it. */
  folder: string;
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** A file for standard input. */
  input?: string;
  /** Standard error goes to the `stdout` file too. */
  oneLog?: boolean;
  /** What it starts may live on until `stop`, as a database that setup starts must. */
  leavesServices?: boolean;
  /** It is killed if the process that started it dies, since no other would adopt it. */
  endsWithParent?: boolean;
}

export interface Watch {
  /** Milliseconds, of which time asleep is no part. */
  timeLimit: number;
  idleLimit: number;
  /** Stops the watching and leaves the job alone. */
  signal: AbortSignal;
  pulse?: () => Pulse;
  /** Asked once in each long silence. If nothing that the job could still do matters, it is ended. */
  isDecided?: () => Promise<boolean>;
}

/** A job that prints more megabytes than this is ended. */
export const MOST_OUTPUT = 1024;

export type JobEnd =
  | { kind: "exited"; code: number }
  /** It was ended: for taking too long, for silence, for printing too much, or for lingering after its answer or result. */
  | { kind: "timeout" | "idle" | "flood" | "answered" | "decided" }
  /** It is gone, and left no exit code. */
  | { kind: "lost" };

export interface Runner {
  hasStarted(folder: string): boolean;
  isRunning(folder: string): boolean;
  /** Whether any process that the job has started is still there. */
  hasLeftProcesses(folder: string): boolean;
  start(job: Job): void;
  /** Waits for a job that any supervisor started, and ends whatever it leaves running. */
  follow(folder: string, watch: Watch): Promise<JobEnd>;
  /** Ends a job's whole process tree. */
  stop(folder: string): Promise<void>;
}
