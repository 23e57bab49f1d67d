import { remoteOfConfig } from "../config/sections/runner.ts";
import { runningTurns } from "../engine/state.ts";
import type { Steps } from "../run/supervisor.ts";
import type { TopJudge } from "../steps/feature/finish.ts";
import { perform, show } from "../steps/perform.ts";
import { isRemote } from "./placement.ts";

const judgeTopOnRunner: TopJudge = async (...args) => (await import("./delegate.ts")).delegateTop(...args);

/** Does each piece of work here or on the run's runner. A local run loads nothing more. */
export const placedSteps: Required<Steps> = {
  show,
  async perform(run, work, signal) {
    if (isRemote(run, work)) return (await import("./delegate.ts")).delegate(run, work, signal);
    return perform(run, work, signal, remoteOfConfig(run.state.config) && judgeTopOnRunner);
  },
  async rest(run, hasEnded) {
    // A run that a lost connection has blocked still has its turn at work there.
    if (remoteOfConfig(run.state.config) && runningTurns(run.state).length === 0)
      await (await (await import("./link.ts")).Link.of(run)).rest(hasEnded);
  },
};
