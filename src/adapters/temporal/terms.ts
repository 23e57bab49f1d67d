// What the supervisor, the workflow and the worker agree on. It is all that Temporal's history holds.
import type { Assignment } from "../../ports/fleet.ts";
import type { Ending, Progress } from "../../ports/remote-runner.ts";

export const WORKFLOW = "gantryJob";
export const NUDGE = "nudge";
/** The type of failure with which a worker that is leaving gives a supervisor up. */
export const LEAVING = "Leaving";

export interface Input extends Assignment {
  /** The queue on which any free worker takes it. */
  queue: string;
  /** If its worker dies, it goes to another with nobody asking for that. */
  repeats: boolean;
}

export interface Beat extends Progress {
  /** The queue that only this worker serves. */
  home: string;
}

export interface Activities {
  attend: (job: Assignment) => Promise<Ending>;
  nudge: (job: Assignment) => Promise<void>;
}

/** Supervisors have slots of their own, or they could take up all that their turns need. */
export const supervisorsOf = (queue: string): string => `${queue}.supervisors`;

/** Milliseconds between two heartbeats, or two looks, at a job of this age. Temporal Cloud bills each heartbeat. */
export const paceAt = (age: number): number => Math.min(5000, 1000 + age / 15);
