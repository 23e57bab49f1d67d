// What a job is called. Its name follows from the run's record, so every supervisor arrives at the same one.
import type { Work } from "../engine/decide.ts";
import type { Event, TurnStarted } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import type { RemoteJob } from "../ports/remote-runner.ts";
import type { RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { sha256 } from "../system/digest.ts";

/** `top`: judge the commit that has all of a feature's increments. */
export type RemoteWork = Extract<Work, { type: "turn" | "program" }> | { type: "top"; step: string; head: string };

export const JOB_ID = /^[a-z\d][a-z\d-]*\/(turn|checks|supervisor)-[a-z\d-]+$/;
export const JOB_REFS = "refs/gantry-jobs";

export const digest = (text: string, length = 8): string => sha256(text, length);

export const slug = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 16)
    .replace(/^-|-$/g, "") || "run";

/** Tells a run from every other, also from one of the same name that another person started. */
export const keyOf = ({ run, id }: Pick<State, "run" | "id">): string => `${slug(run)}-${digest(id)}`;

/** Ends the name of a job and of a project whose repository uses SHA-256, since the machine has to make one that does. */
export const SHA256 = "-sha256";

const jobId = (state: State, name: string): string =>
  `${keyOf(state)}/${name}${state.base.length === 64 ? SHA256 : ""}`;

export const keyIn = (id: string): string => id.slice(0, id.indexOf("/"));
export const isSupervisor = (id: string): boolean => id.includes("/supervisor-");

/** `state` and `mail` are a supervisor's. */
export const jobRef = (id: string, part: "order" | "result" | "state" | "mail"): string => `${JOB_REFS}/${id}/${part}`;

export function turnJob(state: State, { turn, step, focus, head, role }: TurnStarted): RemoteJob {
  return { id: jobId(state, `turn-${turn}-${digest(JSON.stringify([step, focus, head]), 6)}`), purpose: role };
}

/** These change nothing that a check looks at, so the checks that were started before them still count. */
const BESIDE_THE_POINT: readonly Event["type"][] = ["resumed", "paused", "cancelled", "steered", "synced", "agent-set"];

export function checksJob(state: State, files: RunFiles, head: string): RemoteJob {
  let since = 0;
  readRecord(files.record, ({ type, seq }) => {
    if (!BESIDE_THE_POINT.includes(type)) since = seq;
  });
  return { id: jobId(state, `checks-${since}-${digest(state.base + head, 6)}`), purpose: "checks" };
}

export const supervisorJob = (state: State, seq: number): RemoteJob => ({
  id: jobId(state, `supervisor-${seq}`),
  purpose: "supervisor",
});
