// Which branch a run starts from, and where that branch stands now.
import type { Config } from "../config/schema.ts";
import type { Remote, RemoteRefs } from "../git/remote.ts";
import { type Branch, readBranches, resolveCommit, symbolicTarget } from "../git/repo.ts";
import { inFull, UserError } from "../system/errors.ts";
import type { Services } from "./context.ts";

export interface Base {
  branch: string;
  commit: string;
  /** What the remote has, if it could be reached. */
  remoteRefs: RemoteRefs | undefined;
  localBranches: ReadonlyMap<string, Branch>;
}

interface Search {
  config: Config;
  remote: Remote | undefined;
  /** Further refs to ask the remote about, in the same call. */
  refs: string[];
  /** Whether a branch holds the work itself, and so cannot be its base. */
  isWork: (branch: string) => boolean;
  warn: (text: string) => void;
}

async function baseBranchName(
  { repo }: Services,
  { remote, isWork }: Search,
  { remoteRefs: refs, localBranches }: Pick<Base, "remoteRefs" | "localBranches">,
): Promise<string> {
  if (refs?.defaultBranch !== undefined && refs.commits.has("HEAD")) return refs.defaultBranch;
  const target = async (ref: string, prefix: string): Promise<string | undefined> =>
    (await symbolicTarget(repo.git, ref))?.slice(prefix.length);
  const lastSeen = remote && (await target(`refs/remotes/${remote.name}/HEAD`, `refs/remotes/${remote.name}/`));
  const current = [...localBranches].find(([, { isCurrent }]) => isCurrent)?.[0];
  // A branch with no commit yet is in no list.
  const branch = lastSeen ?? current ?? (await target("HEAD", "refs/heads/"));
  if (branch !== undefined && !isWork(branch)) return branch;
  for (const usual of branch === undefined ? [] : ["main", "master", "trunk"]) {
    if (!isWork(usual) && localBranches.has(usual)) return usual;
  }
  throw new UserError("gantry cannot tell which branch is the base", {
    why: branch === undefined ? "HEAD is detached" : `you are on ${branch}, which holds the work`,
    fix: "name it with --base, or set baseBranch in .gantry/config.yaml",
  });
}

/** The base branch, freshly fetched. */
export async function findBase(services: Services, search: Search): Promise<Base> {
  const { config, remote, refs, warn } = search;
  const { git } = services.repo;
  const wanted = config.baseBranch === undefined ? "refs/heads/*" : `refs/heads/${config.baseBranch}`;
  const listing = remote?.list(["HEAD", wanted, ...refs]).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    warn(`${remote.name} cannot be reached, so the base may be out of date: ${inFull(error)}`);
    return undefined;
  });
  const [remoteRefs, localBranches] = await Promise.all([listing, readBranches(git)]);
  const branch = config.baseBranch ?? (await baseBranchName(services, search, { remoteRefs, localBranches }));
  const local = localBranches.get(branch)?.commit ?? (await resolveCommit(git, `refs/heads/${branch}`));
  const fetched = remoteRefs?.commits.get(`refs/heads/${branch}`);
  if (fetched !== undefined) await remote?.obtain(`refs/heads/${branch}`, fetched);
  const lastFetched =
    remote && !remoteRefs ? await resolveCommit(git, `refs/remotes/${remote.name}/${branch}`) : undefined;
  const commit = fetched ?? lastFetched ?? local;

  if (commit === undefined) {
    throw (await resolveCommit(git, "HEAD")) === undefined
      ? new UserError("this repository has no commit yet", {
          why: "a run starts from committed files",
          fix: 'run: git add -A && git commit -m "Start"',
        })
      : new UserError(`the base branch ${branch} does not exist`, { fix: "correct baseBranch in .gantry/config.yaml" });
  }
  if (local !== undefined && local !== commit && (await git(["rev-list", "--count", `${commit}..${local}`])) !== "0") {
    warn(`your ${branch} has commits that ${remote?.name ?? ""} does not; the run starts without them`);
  }
  return { branch, commit, remoteRefs, localBranches };
}
