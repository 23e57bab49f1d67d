import { runningTurns } from "../engine/state.ts";
import type { Steps } from "../run/supervisor.ts";
import { perform, show } from "../steps/perform.ts";
import { isRemote, runnerOf } from "./placement.ts";

/** Does each piece of work here or on the run's runner. A local run loads nothing more. */
export const placedSteps: Required<Steps> = {
  show,
  perform: async (run, work, signal) =>
    (isRemote(run, work) ? (await import("./delegate.ts")).delegate : perform)(run, work, signal),
  async rest(run, hasEnded) {
    // A run that a lost connection has blocked still has its turn at work there.
    if (runnerOf(run.state) && runningTurns(run.state).length === 0)
      await (await (await import("./link.ts")).Link.of(run)).rest(hasEnded);
  },
};
