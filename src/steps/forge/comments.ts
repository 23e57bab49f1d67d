// gantry's own comments. Each has a key by which it is found again, so none is posted twice.
import type { State } from "../../engine/state.ts";
import type { Comment, Thread } from "../../ports/thread.ts";
import { sha256 } from "../../system/digest.ts";
import { createOnce } from "./once.ts";
import { type ForgeSession, isMaintainer } from "./session.ts";

export const digest = (text: string): string => sha256(text, 8);

/** For what belongs to this run, and not to one that starts over under its name. */
export const keyIn = ({ id }: State, what: string): string => `${digest(id)}-${what}`;

export const hasKey = ({ mark }: Comment, key: string): boolean => mark?.split(".")[0] === key;

/** A colleague's counts too, since a run can move to another clone. */
export async function findPosted(
  { state }: ForgeSession,
  thread: Thread,
  comments: readonly Comment[],
  key: string,
): Promise<Comment | undefined> {
  for (const each of comments.filter((comment) => hasKey(comment, key)))
    if (each.mine || (await isMaintainer(state.config, thread, each.author, () => undefined))) return each;
  return undefined;
}

/** Posts in the last of `threads`, unless any of them has it. */
export async function postOnce(
  session: ForgeSession,
  threads: readonly Thread[],
  key: string,
  markdown: string,
): Promise<void> {
  const target = threads.at(-1);
  if (!target || session.notes.when(`posted ${key}`) !== undefined) return;
  const look = async (): Promise<true | undefined> => {
    for (const thread of threads) if (await findPosted(session, thread, await thread.list(), key)) return true;
    return undefined;
  };
  await createOnce<unknown>(session, key, look, () => target.add(key, markdown));
  session.notes.note(`posted ${key}`);
}

/** One comment that always has this text. */
export async function keepComment(session: ForgeSession, thread: Thread, key: string, text: string): Promise<void> {
  // Some services do not give back the text that they were sent.
  const mark = `${key}.${digest(text)}`;
  const look = async (): Promise<Comment | undefined> =>
    (await thread.list()).find((each) => each.mine && hasKey(each, key));
  const found = await createOnce<Comment | null>(session, key, look, () => thread.add(mark, text).then(() => null));
  if (found && found.mark !== mark) await thread.edit(found, mark, text);
}
