import type { Event } from "../engine/events.ts";
import { keep, wantsSigning, writeCommit } from "../git/commits.ts";
import { listCommits, readCommit } from "../git/history.ts";
import type { Run } from "../run/context.ts";

/** The user's key is here. So the commits of a turn that ran elsewhere are made again, if they are to be signed. */
export async function signed({ repo: { git }, state, gitSettings }: Run, event: Event): Promise<Event> {
  if (event.type !== "turn-ended" || !("written" in event.result) || !wantsSigning(gitSettings)) return event;
  const { written } = event.result;
  if (!written) return event;

  const fresh = await listCommits(git, "--reverse", written.commit, `^${state.head}`);
  const again = new Map<string, string>();
  for (const { commit, parents } of fresh) {
    const draft = {
      tree: `${commit}^{tree}`,
      parents: parents.map((parent) => again.get(parent) ?? parent),
      message: (await readCommit(git, commit)).message,
    };
    again.set(commit, await writeCommit(git, draft, true));
  }
  const commit = again.get(written.commit) ?? written.commit;
  if (written.conflicts) await keep(git, state.run, "merge", commit);
  return { ...event, result: { ...event.result, written: { ...written, commit } } };
}
