// One run's forge and tracker, and the threads in which it is discussed.
import path from "node:path";
import type { Config } from "../../config/schema.ts";
import { ciOf, outsideTracker } from "../../config/sections/forge.ts";
import { hasForge } from "../../engine/state.ts";
import type { Forge } from "../../ports/forge.ts";
import type { Patience } from "../../ports/hosting.ts";
import type { Person, Thread } from "../../ports/thread.ts";
import type { Tracker } from "../../ports/tracker.ts";
import { type ForgeAccess, forgeOf, trackerOf } from "../../run/hosting.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { sameWord } from "../../system/text.ts";
import { milliseconds } from "../../system/time.ts";
import { Notes } from "./notes.ts";
import type { PostingContext } from "./once.ts";

export interface ForgeSession extends ForgeAccess, PostingContext {
  forge: Forge | undefined;
  /** For a ticket that is an issue. */
  issue: { tracker: Tracker; id: string; thread: Thread } | undefined;
}

export const notesOf = ({ folder }: ForgeAccess["files"]): Notes => new Notes(path.join(folder, "forge.json"));

export const pollTime = (config: Config): number => milliseconds(ciOf(config).poll);

export async function openForgeSession(
  talk: ForgeAccess,
  patience: Patience,
  signal: AbortSignal,
): Promise<ForgeSession> {
  const { config, ticket } = talk.state;
  const forge = hasForge(config) ? await forgeOf(talk, config, { ...patience, signal }) : undefined;
  const tracker = ticket.issue && (await trackerOf(talk, config, { ...patience, signal }));
  // The id may come from another clone's record, and becomes part of a request.
  const id = tracker?.identify(ticket.issue?.id ?? "");
  const issue = tracker && id !== undefined ? { tracker, id, thread: tracker.thread(id) } : undefined;
  return { ...talk, forge, issue, signal, notes: notesOf(talk.files), settle: pollTime(config) };
}

export function pullThread({ forge, state }: ForgeSession): Thread | undefined {
  const number = state.pr?.number;
  return typeof number === "number" ? forge?.thread(number) : undefined;
}

/** The issue's, then the PR's. */
export const threadsOf = (session: ForgeSession): Thread[] =>
  [session.issue?.thread, pullThread(session)].flatMap((each) => each ?? []);

const said = new Set<string>();

export function noticeOnce({ observer, state }: ForgeAccess, text: string): void {
  if (!said.has(`${state.id} ${text}`)) observer.notice(state.run, text);
  said.add(`${state.id} ${text}`);
}

/** For `.catch`: what the run can do without is only noted. */
export function orNotice(talk: ForgeAccess, what: string): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof UserError)) throw error;
    noticeOnce(talk, `${what}: ${inFull(error)}`);
    return undefined;
  };
}

export async function isMaintainer(
  config: Config,
  thread: Thread,
  person: Person,
  warn: (text: string) => void,
): Promise<boolean> {
  // On Jira and Linear, display names are anybody's to choose, so there only an account id counts.
  const names = outsideTracker(config) ? [person.id] : [person.id, person.name];
  if (config.forge.maintainers?.some((listed) => names.some((name) => sameWord(name, listed)))) return true;
  const canWrite = await thread.canWrite(person);
  if (canWrite === undefined)
    warn(
      `${person.name} is not obeyed, since the token may not ask who has write access; list them in forge.maintainers`,
    );
  return canWrite ?? false;
}

/** What people with write access have said themselves. */
export async function byMaintainers<T extends { author: Person; mark?: string }>(
  session: ForgeSession,
  thread: Thread,
  all: readonly T[],
): Promise<T[]> {
  const kept: T[] = [];
  for (const each of all) {
    if (each.mark !== undefined) continue;
    if (await isMaintainer(session.state.config, thread, each.author, (text) => noticeOnce(session, text)))
      kept.push(each);
  }
  return kept;
}
