// What the parcels of a job hold.
import fs from "node:fs";
import type { Event, Message } from "../engine/events.ts";
import { runningTurns, type State } from "../engine/state.ts";
import type { Git } from "../git/git.ts";
import { identity } from "../git/repo.ts";
import type { Problem } from "../ports/remote-runner.ts";
import type { RunFiles } from "../run/layout.ts";
import type { JudgedTop } from "../steps/feature/top.ts";
import { asUserError, errorText, UserError } from "../system/errors.ts";
import type { Refs } from "./bundle.ts";
import type { RemoteWork } from "./jobs.ts";

export interface JobRequest {
  /** Of the gantry that gave it. */
  version: string;
  /** The user's name and address, as git's variables. */
  identity: Record<string, string>;
}

export interface WorkJob extends JobRequest {
  work: RemoteWork;
  /** For a feature's top: its increments' records, by the names of their runs. */
  increments?: Record<string, string>;
}

export type Outcome = Event | { type: "top-judged"; judged: JudgedTop };

export interface Result {
  event: Outcome;
  kept: Refs;
  logs: string[];
  notices: string[];
}

export interface SupervisorJob extends JobRequest {
  /** The git settings that say where the forge is and whether commits are signed. */
  settings: Record<string, string>;
  clone: string;
  refs: Refs;
}

/** How a run stands on the worker that supervises it. */
export interface SupervisorReport {
  refs: Refs;
  logs: string[];
  /** Why messages were turned down, by their ids. */
  refused: Record<string, string>;
  /** The supervisor has nothing left to do, and gives the run back. */
  isAtRest: boolean;
}

export type Mail = Record<string, Message>;

export async function identityOf(git: Git): Promise<JobRequest["identity"]> {
  const pairs = await Promise.all(
    ["AUTHOR", "COMMITTER"].map(async (who): Promise<[string, string][]> => {
      const { name, email } = await identity(git, who);
      return [
        [`GIT_${who}_NAME`, name],
        [`GIT_${who}_EMAIL`, email],
      ];
    }),
  );
  return Object.fromEntries(pairs.flat());
}

/** The record's whole lines. */
export function recordBytes(files: RunFiles): Buffer {
  const bytes = fs.readFileSync(files.record);
  return bytes.subarray(0, bytes.lastIndexOf("\n") + 1);
}

/** Every commit that going on from this state may look at. */
export const commitsOf = (state: State, refs: Refs): (string | null | undefined)[] => [
  ...[state.head, state.base, state.tip, state.follows?.commit],
  ...runningTurns(state).map(({ head }) => head),
  ...Object.values(refs),
];

export function toProblem(error: unknown): Problem {
  const known = asUserError(error);
  if (known) return { what: known.message, why: known.why?.slice(-4000), fix: known.fix, remedies: known.remedies };
  const why = (error instanceof Error && error.stack) || undefined;
  return { what: `a bug in gantry: ${errorText(error)}`, why: why?.slice(0, 4000), fix: "please report it" };
}

export const fromProblem = ({ what, why, fix, remedies }: Problem): UserError =>
  new UserError(`on the runner, ${what}`, { why, fix, remedies });
