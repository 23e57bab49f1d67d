// A run that has asked a question has no supervisor. This small process waits for the reply in its place.
import { setTimeout as sleep } from "node:timers/promises";
import type { State } from "../engine/state.ts";
import { gantryFolder, openRepo, type Repo } from "../git/repo.ts";
import { deskFor } from "../operations/hosted.ts";
import { listeningTime } from "../run/cached-pr-status.ts";
import { findRun, hasRecord, type RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { send } from "../run/send.ts";
import { hear } from "../steps/forge/hear.ts";
import { type ForgeSession, orNotice, pollTime } from "../steps/forge/session.ts";
import { tryLock, unlock } from "../system/lock.ts";
import { EXIT, type World } from "./world.ts";

/** Hands a run what maintainers have written to it. Returns how many messages that was. */
export async function relay(world: World, session: ForgeSession): Promise<number> {
  const { messages } = await hear(session);
  for (const [id, message] of messages) await send(world, session.repo, session.files, message, id);
  return messages.size;
}

async function listenTo(world: World, repo: Repo, files: RunFiles): Promise<void> {
  const current = (): State | undefined => (hasRecord(files) ? readRecord(files.record).state : undefined);
  let since = Date.now();
  let asked = 0;
  for (let state = current(); state; state = current()) {
    // It goes on listening for the next question, which may come before it has seen this one answered.
    if (state.questions.length !== asked) [since, asked] = [Date.now(), state.questions.length];
    const waited = Date.now() - since;
    if (waited >= listeningTime(state)) return;
    const session = await deskFor(world, repo, { files, state });
    await relay(world, session).catch(orNotice(session, "its comments could not be read"));
    // Whoever has not replied within the hour will not mind a minute.
    await sleep(Math.max(pollTime(state.config), Math.min(60_000, waited / 60)));
  }
}

export async function listen(world: World, name: string): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const files = findRun(repo, name);
  const lock = gantryFolder(repo, "listeners", files.name);
  // The last question's listener either takes this one on too, or is just leaving.
  if (!tryLock(lock) && !(await sleep(1000).then(() => tryLock(lock)))) return EXIT.done;
  await listenTo(world, repo, files);
  if (hasRecord(files)) unlock(lock);
  return EXIT.done;
}
