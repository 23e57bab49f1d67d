import { setTimeout as sleep } from "node:timers/promises";
import type { Message } from "../engine/events.ts";
import { refusal, wakes } from "../engine/messages.ts";
import type { Repo } from "../git/repo.ts";
import { UserError } from "../system/errors.ts";
import { tryLock, unlock } from "../system/lock.ts";
import { secretsOf } from "../workspace/copies/copied-secrets.ts";
import { readAway, reconnect } from "./away.ts";
import { handOver, type Launcher } from "./detach.ts";
import { drain, isPending, post, takeRefusal } from "./inbox.ts";
import { hasRecord, repoOfRun, runFiles, type RunFiles } from "./layout.ts";
import { readRecord, RecordWriter } from "./record.ts";

const PATIENCE = 30_000;

/**
 * Gets a message into a run's record: through its supervisor, or else by owning the run for a moment.
 * Returns false if a supervisor lives but does not respond; the message then waits for it.
 */
export async function send(
  launcher: Launcher,
  repo: Repo,
  files: RunFiles,
  message: Message,
  known?: string,
): Promise<boolean> {
  const refuse = (reason: string | undefined): void => {
    if (reason === undefined) return;
    throw new UserError(`run ${files.name} cannot take this`, {
      why: reason,
      fix: `see what it needs: gantry status ${files.name}`,
    });
  };
  refuse(files.isTeams ? "it is another clone's, and is only shown here" : undefined);
  await reconnect(launcher, repo, [files]);
  const { state } = readRecord(files.record);
  refuse(refusal(state, message));
  const secrets = await secretsOf(launcher.env, repoOfRun(repo, files), state);

  const id = post(files, message, known);
  for (let waited = 0; isPending(files, id); waited += 20) {
    if (tryLock(files.owner)) {
      try {
        // Its relay has given up, and only the worker may add to the record.
        if (readAway(repo, files)) return false;
        if (drain(files, new RecordWriter(files.record, secrets)).wake) handOver(launcher, repo, [files]);
      } finally {
        unlock(files.owner);
      }
    } else if (waited < PATIENCE) await sleep(20);
    else return false;
  }
  refuse(takeRefusal(files, id));
  if (state.parent && wakes(message)) await wakeFeature(launcher, repo, state.parent.run);
  return true;
}

/** A feature that has stopped for an increment would otherwise go on asking for what that one has just been given. */
async function wakeFeature(launcher: Launcher, repo: Repo, name: string): Promise<void> {
  const files = runFiles(repo, name);
  const state = hasRecord(files) ? readRecord(files.record).state : undefined;
  const waits = (state?.stop ?? state?.visit?.problem)?.cause === "children" && state?.cancelled === false;
  if (waits) await send(launcher, repo, files, { type: "child-ended" });
}
