import type { State } from "../engine/state.ts";
import { readAway } from "../run/away.ts";
import type { Services } from "../run/context.ts";
import { pendingMessages } from "../run/inbox.ts";
import type { RunFiles } from "../run/layout.ts";
import { superviseToRest } from "../run/own.ts";
import { readRecord } from "../run/record.ts";
import type { Steps } from "../run/supervisor.ts";
import { unlock } from "../system/lock.ts";
import { movesToWorker } from "./placement.ts";
import { placedSteps } from "./steps.ts";

const relaying = (): Promise<typeof import("./away/relay.ts")> => import("./away/relay.ts");

/**
 * Sees to a run whose lock this process holds, here or through the worker that supervises it, and frees the lock.
 * Returns the state that it leaves.
 */
export async function own(services: Services, files: RunFiles, interrupt: AbortSignal): Promise<State> {
  try {
    for (;;) {
      if (readAway(services.repo, files)) {
        const isAtRest = await (await relaying()).relay(services, files, interrupt);
        if (interrupt.aborted || (isAtRest && pendingMessages(files).length === 0))
          return readRecord(files.record).state;
      }
      // It leaves at its first turn or program, so that an edited ticket and a person's commits go along.
      const leaving = new AbortController();
      const steps: Steps = {
        ...placedSteps,
        async perform(run, work, signal) {
          if (movesToWorker(run.state) && (work.type === "turn" || work.type === "program")) leaving.abort();
          leaving.signal.throwIfAborted();
          return placedSteps.perform(run, work, signal);
        },
      };
      const state = await superviseToRest(services, files, steps, AbortSignal.any([interrupt, leaving.signal]));
      if (!leaving.signal.aborted || interrupt.aborted) return state;
      (await relaying()).depart(services, files);
    }
  } finally {
    unlock(files.owner);
  }
}
