import type { State } from "../engine/state.ts";
import type { Git } from "../git/git.ts";
import { isAncestor } from "../git/repo.ts";

/** Whether a ready run was judged together with this commit of its base branch. */
export async function hasMet(git: Git, { head, base, triedBase }: State, commit: string): Promise<boolean> {
  if (commit === base || (await isAncestor(git, commit, head))) return true;
  return triedBase?.head === head && (await isAncestor(git, commit, triedBase.base));
}
