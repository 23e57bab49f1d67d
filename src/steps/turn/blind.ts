import type { Event, TurnStarted } from "../../engine/events.ts";
import { compare, editTree, mergeTrees } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { commitTurn, UNFINISHED } from "./commit.ts";

// A turn that must not see the branch works on its base. What it writes is then put on top of the branch.

/** Where the branch has changed the same lines, the turn's file counts. The branch's own tests are judged on the branch itself. */
async function onTop(run: Run, commit: string): Promise<string> {
  const { git } = run.repo;
  const { tree, conflicts } = await mergeTrees(git, run.state.head, commit);
  const own = (await compare(git, run.state.base, commit)).filter(({ path }) => conflicts.includes(path));
  const edits = own.map(({ path, after }) => ({ path, entry: after }));
  return edits.length === 0 ? tree : editTree(run.repo, tree, edits);
}

export async function performBlind(
  run: Run,
  turn: TurnStarted,
  perform: (run: Run, turn: TurnStarted) => Promise<Event>,
): Promise<Event> {
  const { base, head } = run.state;
  const event = await perform({ ...run, state: { ...run.state, head: base } }, { ...turn, head: base });
  if (event.type !== "turn-ended" || !("written" in event.result) || !event.result.written) return event;
  const { result } = event;
  const tree = await onTop(run, event.result.written.commit);
  const said = result.kind === "answered" ? result.account : UNFINISHED;
  const isSame = (await compare(run.repo.git, head, tree)).length === 0;
  return { ...event, result: { ...result, written: isSame ? undefined : await commitTurn(run, turn, tree, said, []) } };
}
