// When the branch that a PR goes into is merged and deleted, the forge moves the PR to that branch's own base.
import { followsBase } from "../../engine/state.ts";
import { effectOfMerge } from "../../git/merge.ts";
import { remoteOf } from "../../run/context.ts";
import type { ForgeSession } from "./session.ts";

/** The branch that has taken the place of the run's base, if any. */
export async function newBaseBranch(session: ForgeSession): Promise<string | undefined> {
  const { forge, state, repo } = session;
  const remote = remoteOf(session, state.config);
  const number = state.pr?.number;
  if (!forge || !remote || typeof number !== "number" || !followsBase(state)) return undefined;
  if ((await remote.list([`refs/heads/${state.baseBranch}`])).commits.size > 0) return undefined;
  const { baseBranch } = await forge.pull(number);
  const latest = await remote.fetch(`refs/heads/${baseBranch}`);
  if (latest === undefined) return undefined;
  // If the old base was deleted unmerged, only a person knows whether the PR should bring its work along.
  return (await effectOfMerge(repo.git, latest, state.base)) === "change" ? undefined : baseBranch;
}
