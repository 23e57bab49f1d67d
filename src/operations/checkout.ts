// The user's checkout as the work that a run verifies.
import { writeCommit } from "../git/commits.ts";
import { type Repo, resolveCommit, setRef } from "../git/repo.ts";
import { uncommittedWork } from "../git/uncommitted.ts";
import { UserError } from "../system/errors.ts";
import { plural } from "../system/text.ts";
import type { Caller } from "./caller.ts";

/** Returns a ref that holds the checkout as it is now. No branch of the user's moves. */
export async function pinCheckout({ user }: Caller, repo: Repo): Promise<string> {
  const head = await resolveCommit(repo.git, "HEAD");
  if (head === undefined)
    throw new UserError("this repository has no commit yet", { fix: "commit what was there before the work" });
  const work = await uncommittedWork(repo, head);
  const message = "Add the checkout's uncommitted work\n";
  const commit = work ? await writeCommit(repo.git, { tree: work.tree, parents: [head], message }) : head;
  const ref = `refs/gantry-checkouts/${commit.slice(0, 10)}`;
  await setRef(repo.git, ref, commit);
  const uncommitted = work ? `, with ${plural(work.files.length, "uncommitted file")}` : "";
  user.advise(`this verifies the checkout as it is now${uncommitted}; later edits are not seen, and nothing is pushed`);
  return ref;
}
