import type { Event, NewFinding, TurnStarted } from "../../engine/events.ts";
import { keep } from "../../git/commits.ts";
import { mergeTrees } from "../../git/merge.ts";
import { compare, type Difference, editTree, patch } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { clip } from "../../system/text.ts";
import { commitTurn, UNFINISHED } from "./commit.ts";
import { listed } from "./sorting.ts";

// A turn that must not see the branch works on its base. What it writes is then put on top of the branch.

/** A file in which both have changed the same lines stays as the branch has it, since that is what has to be judged. */
async function onTop(run: Run, commit: string): Promise<{ tree: string; conflicts: string[] }> {
  const { git } = run.repo;
  const { head } = run.state;
  const { tree, conflicts } = await mergeTrees(git, head, commit);
  if (conflicts.length === 0) return { tree, conflicts };
  const isConflicted = ({ path }: Difference): boolean =>
    conflicts.some((each) => path === each || path.startsWith(`${each}~`));
  const edits = (await compare(git, head, tree))
    .filter(isConflicted)
    .map(({ path, before }) => ({ path, entry: before }));
  return { tree: await editTree(run.repo, tree, edits), conflicts };
}

async function unplaced(run: Run, turn: TurnStarted, commit: string, conflicts: string[]): Promise<NewFinding> {
  await keep(run.repo.git, run.state.run, `turn-${turn.turn}-blind`, commit);
  return {
    severity: "major",
    area: "tests",
    summary: `The branch changes the same lines of ${listed(conflicts)} as you did, so your changes there were not kept. You now have the branch. Add those tests beside its own, with the same expected results.`,
    detail: clip(await patch(run.repo.git, run.state.base, commit, conflicts), 20_000),
  };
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
  const { commit } = event.result.written;
  const { tree, conflicts } = await onTop(run, commit);
  const isSame = (await compare(run.repo.git, head, tree)).length === 0;
  const said = result.kind === "answered" ? result.account : UNFINISHED;
  const written = isSame ? undefined : await commitTurn(run, turn, tree, said, []);
  const proposal = conflicts.length > 0 ? await unplaced(run, turn, commit, conflicts) : undefined;
  return { ...event, result: result.kind === "answered" ? { ...result, written, proposal } : { ...result, written } };
}
