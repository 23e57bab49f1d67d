import type { State } from "../engine/state.ts";
import type { Outside } from "./standing.ts";
import { type Status, statusInWords } from "./status.ts";

export const isStacked = ({ feature }: State): boolean => feature?.delivery === "stack" && feature.children.length > 0;

type Since = Pick<Outside, "merged" | "voided">;
type Look = (run: string) => Promise<{ state: State; status: Status } | undefined>;

/** A stack that ended ready still is while each of its PRs is, on the one below. `own` is how its documents' PR stands. */
export async function sinceStacked(state: State, own: Since, look: Look): Promise<Since> {
  const placed = [];
  for (const { id, run, outcome } of state.feature?.children ?? [])
    if (outcome === "placed" && run !== null) placed.push({ id, seen: await look(run) });
  const isAllMerged = placed.every(({ seen }) => seen?.status.status === "merged");
  const isOnDocuments = placed[0]?.seen?.state.baseBranch === state.branch;
  if (isAllMerged && (own.merged === true || state.head === state.base)) return { merged: true };
  if (own.merged && isOnDocuments)
    return { voided: "the documents' PR has been merged, and the stack has not followed" };
  if (!own.merged && own.voided !== undefined) return { voided: own.voided };

  let below: string | undefined;
  for (const { id, seen } of placed) {
    if (seen?.status.status !== "ready")
      return { voided: `increment ${id} is ${statusInWords(seen?.status.status ?? "not in this clone")}` };
    if (below !== undefined && seen.state.parent?.onto !== below)
      return { voided: `the PR below increment ${id} has changed` };
    below = seen.state.head;
  }
  return below === undefined || below === state.feature?.top?.head
    ? {}
    : { voided: "the top of the stack has changed" };
}
