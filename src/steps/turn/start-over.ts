import { compare, editTree } from "../../git/trees.ts";
import type { TurnAtWork } from "./at-work.ts";
import { violationsOf } from "./scope.ts";

/**
 * The head with the developer's work undone, and the tests as they are now. The next commit goes on top of the head, so
 * the failed attempts stay in the branch's history and nothing has to be pushed by force.
 */
export async function withoutCode({ run, step, turn }: TurnAtWork): Promise<string | undefined> {
  const { beforeCode, base } = run.state;
  // After a merge of the base, the earlier files would undo other people's work too.
  if (beforeCode?.base !== base) return undefined;
  const undone = await compare(run.repo.git, turn.head, beforeCode.head);
  const others = await violationsOf(run, step, `${beforeCode.head}^{tree}`, undone);
  const own = undone.filter(({ path }) => !others.some((each) => each.path.split("#")[0] === path));
  const edits = own.map(({ path, after }) => ({ path, entry: after }));
  return editTree(run.repo, turn.head, edits);
}
