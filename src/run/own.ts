import { decide } from "../engine/decide.ts";
import type { State } from "../engine/state.ts";
import { learnCopiedSecrets } from "../workspace/copies/copied-secrets.ts";
import { copiesOf, freeCopies } from "../workspace/copies/provide.ts";
import { tearDown } from "../workspace/copies/setup.ts";
import { openRun, type Services } from "./context.ts";
import { pendingMessages } from "./inbox.ts";
import type { RunFiles } from "./layout.ts";
import { trimLogs } from "./logs.ts";
import { notify } from "./notify.ts";
import { RecordWriter } from "./record.ts";
import { type Steps, Supervisor } from "./supervisor.ts";

export const hasEnded = ({ cancelled, stop }: State): boolean =>
  cancelled || stop?.status === "ready" || stop?.status === "failed";

/** Supervises a run whose lock this process holds. Returns the state that it leaves. */
export async function superviseToRest(
  services: Services,
  files: RunFiles,
  steps: Steps,
  interrupt: AbortSignal,
): Promise<State> {
  const record = new RecordWriter(files.record, services.secrets);
  const run = openRun(services, files, record.state);
  const { state } = run;
  await learnCopiedSecrets(run.secrets, run.repo, run.state);
  do {
    const { triedBase } = state;
    await new Supervisor(run, record, steps, interrupt).supervise();
    if (interrupt.aborted || decide(state).length > 0) return state;
    // A run that waits for a person keeps its services, for them to look at and for the next turn.
    if (state.stop?.status === "failed")
      for (const copy of copiesOf(run.workspace)) await tearDown(run.workspace, copy);
    else if (hasEnded(state)) {
      await freeCopies(run.workspace);
      trimLogs(files);
    }
    // That a ready run is still ready on a newer base is no news, and `watch` finds it at every merge.
    const isStillReady = state.triedBase !== triedBase && state.stop?.status === "ready";
    if (state.cancelled || !(state.paused || isStillReady)) await notify(run);
    await steps.rest?.(run, hasEnded(state));
  } while (pendingMessages(files).length > 0);
  return state;
}
