// Which of a run's work leaves this machine.
import { type RemoteConfig, remoteOfConfig } from "../config/sections/runner.ts";
import type { Work } from "../engine/decide.ts";
import { PROGRAMS } from "../engine/pipeline.ts";
import type { State } from "../engine/state.ts";
import type { Run } from "../run/context.ts";

/** A feature is planned here, in a conversation and in files that a person edits. Its increments are not, and its top is judged on the runner too. */
export const runnerOf = ({ config, feature }: State): RemoteConfig | undefined =>
  feature ? undefined : remoteOfConfig(config);

/** All that runs the project's code or an agent. What talks to the forge stays with the supervisor. */
export function isRemote({ state, runner, files }: Run, work: Work): boolean {
  if (!runnerOf(state)) return false;
  if (work.type === "program") return PROGRAMS[work.program].runsProject;
  if (work.type === "turn" && work.turn.takes) return false;
  // The configuration may have been reloaded while a turn was at work here.
  return (work.type === "turn" || work.type === "abort-turn") && !runner.hasStarted(files.turn(work.turn.turn));
}

/** An increment and its feature talk through this clone, and a verified branch may exist only here. */
export function movesToWorker(state: State): boolean {
  const runner = runnerOf(state);
  return runner?.type === "temporal" && runner.supervisor === "worker" && !state.parent && !state.follows;
}
