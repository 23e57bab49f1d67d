import path from "node:path";
import { decide } from "../engine/decide.ts";
import type { State } from "../engine/state.ts";
import { readIfThere } from "../system/files.ts";
import { openRun, type Run, type Workshop } from "./context.ts";
import { copiesOf } from "./copies/provide.ts";
import { filesToCopy, tearDown } from "./copies/setup.ts";
import { pendingMessages } from "./inbox.ts";
import type { RunFiles } from "./layout.ts";
import { unlock } from "./lock.ts";
import { notify } from "./notify.ts";
import { RecordWriter } from "./record.ts";
import { Supervisor, type Steps } from "./supervisor.ts";

export async function learnCopiedSecrets(run: Pick<Run, "repo" | "state" | "secrets">): Promise<void> {
  for (const file of await filesToCopy(run)) {
    if (/(^|\.)env(\.|$)/.test(path.basename(file)))
      run.secrets.learnFromEnvFile(readIfThere(path.join(run.repo.root, file)) ?? "");
  }
}

/** Supervises a run whose lock this process holds, and frees the lock. Returns the state that it leaves. */
export async function own(workshop: Workshop, files: RunFiles, steps: Steps, interrupt: AbortSignal): Promise<State> {
  try {
    const record = new RecordWriter(files.record);
    const run = openRun(workshop, files, record.state);
    const { state } = run;
    await learnCopiedSecrets(run);
    do {
      await new Supervisor(run, record, steps, interrupt).supervise();
      if (interrupt.aborted || decide(state).length > 0) return state;
      // A run that waits for a person keeps its services, for them to look at and for the next turn.
      const hasEnded = state.cancelled || state.stop?.status === "ready" || state.stop?.status === "failed";
      if (hasEnded) for (const copy of copiesOf(run)) await tearDown(run, copy);
      if (!state.paused || state.cancelled) await notify(run);
    } while (pendingMessages(files).length > 0);
    return state;
  } finally {
    unlock(files.owner);
  }
}
