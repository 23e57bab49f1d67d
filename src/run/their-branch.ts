import type { Config } from "../config/schema.ts";
import type { Started } from "../engine/events.ts";
import type { Remote } from "../git/remote.ts";
import { commonAncestor, resolveCommit, setRef } from "../git/repo.ts";
import type { Pull } from "../ports/forge.ts";
import { UserError } from "../system/errors.ts";
import type { Base } from "./base.ts";
import { remoteOf, type Services } from "./context.ts";

/** Returns a local ref that has the PR's head. */
async function fetchPull({ repo }: Services, remote: Remote | undefined, { ref, number, url }: Pull): Promise<string> {
  const commit = await remote?.fetch(ref);
  if (commit === undefined)
    throw new UserError(`the remote has no ${ref}`, { fix: `check that it is the repository of ${url}` });
  await setRef(repo.git, `refs/gantry-pulls/${number}`, commit);
  return `refs/gantry-pulls/${number}`;
}

/** The commits from which a run on somebody else's branch starts. */
export async function startOnTheirs(
  services: Services,
  { config, pull }: { config: Config; pull?: Pull },
  base: Base,
  branch: string,
): Promise<Pick<Started, "base" | "head" | "follows" | "pr">> {
  const { git } = services.repo;
  const remote = remoteOf(services, config);
  const candidates = pull
    ? [await fetchPull(services, remote, pull)]
    : [
        `refs/heads/${branch}`,
        `refs/remotes/${branch}`,
        `refs/tags/${branch}`,
        ...(branch.startsWith("refs/") ? [branch] : []),
      ];
  const commits = await Promise.all(candidates.map((ref) => resolveCommit(git, ref)));
  const follows = candidates.find((_, index) => commits[index] !== undefined);
  const onRemote = async (): Promise<string | undefined> =>
    base.remoteRefs ? remote?.fetch(`refs/heads/${branch}`) : undefined;
  const head = commits.find(Boolean) ?? (await onRemote()) ?? (await resolveCommit(git, branch));
  if (head === undefined)
    throw new UserError(`there is no branch ${branch}`, { fix: "check its name with: git branch --all" });

  const mergeBase = await commonAncestor(git, head, base.commit);
  if (mergeBase === undefined) {
    throw new UserError(`${branch} and ${base.branch} have no commit in common here`, {
      fix: "in a shallow clone, run: git fetch --unshallow",
    });
  }
  if (mergeBase === head) {
    throw new UserError(
      `${branch.replace(/^refs\/gantry-checkouts\/.*/, "the checkout")} has no commit that the base branch ${base.branch} lacks`,
      {
        fix: "name the branch that it is to be merged into, with --base",
      },
    );
  }
  return { base: mergeBase, head, follows, pr: pull && { number: pull.number, url: pull.url } };
}
