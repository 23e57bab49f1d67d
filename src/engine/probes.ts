import type { Evidence } from "./verdict.ts";

// What a change does besides what was asked: commands that only print, run on both sides.

export interface Probe {
  /** The input, in words. */
  about: string;
  command: string;
  /** The criterion that asks for a difference here. */
  ac?: string;
  /** Scripts that it needs. They go into the judge's copies, and into no commit. */
  files?: { path: string; text: string }[];
}

/** A probe whose output is the same each time on the base, and another on the head. */
export interface ProbeDifference extends Omit<Probe, "files"> {
  before: string;
  after: string;
  /** The head's two runs differ from each other, and `after` is one that the base does not give. */
  isUnstable?: true;
  /** The files that it saved, where those differ. */
  saved?: { name: string; before?: Evidence; after?: Evidence }[];
}

export interface Probed {
  differences: ProbeDifference[];
  /** How many showed no change, differed from themselves on the base, and could not run. */
  same: number;
  unstable: number;
  unrun: number;
  /** Why none could run safely. */
  notTried?: string;
}

/** Each costs four runs after every correction. */
export const MOST_PROBES = 60;

/** A command that is given again takes its earlier place. */
export function withProbes(kept: readonly Probe[], given: readonly Probe[]): Probe[] {
  return [...new Map([...kept, ...given].map((probe) => [probe.command, probe])).values()].slice(-MOST_PROBES);
}

export const unaskedIn = (probed: Probed | null): ProbeDifference[] =>
  (probed?.differences ?? []).filter(({ ac }) => ac === undefined);
