import { type Git, gitFailure } from "./git.ts";
import { resolveCommit } from "./repo.ts";

const NETWORK = { unattended: 10 * 60_000 };

const FETCH = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--refmap="];

export interface RemoteRefs {
  commits: Map<string, string>;
  defaultBranch: string | undefined;
}

/** `moved` is false if the remote had the commit there already. */
export type PushResult = { kind: "pushed"; moved: boolean } | { kind: "outdated" } | { kind: "failed"; why: string };

/** A git remote. Nothing that a run calls writes a local ref, so runs side by side never fight over one. */
export class Remote {
  constructor(
    private readonly git: Git,
    readonly name: string,
  ) {}

  /** Throws a UserError if the remote cannot be reached. */
  async list(refs: readonly string[]): Promise<RemoteRefs> {
    const output = await this.git(["ls-remote", "--symref", "--", this.name, ...refs], { unattended: 60_000 });
    const rows = [...output.matchAll(/^([0-9a-f]+)\t(.+)$/gm)];
    return {
      commits: new Map(rows.map(([, commit = "", ref = ""]) => [ref, commit])),
      defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(output)?.[1],
    };
  }

  /** Makes sure that `commit`, which the remote has at `ref`, is here. */
  async obtain(ref: string, commit: string): Promise<void> {
    if (await resolveCommit(this.git, commit)) return;
    await this.git(["fetch", ...FETCH, "--no-prune", "--", this.name, ref], NETWORK);
  }

  /** Makes the local refs below `into` those that the remote has below `from`. Both end in a slash. */
  async mirror(from: string, into: string): Promise<void> {
    await this.git(["fetch", ...FETCH, "--prune", "--", this.name, `+${from}*:${into}*`], NETWORK);
  }

  /** The commit at a ref of the remote, fetched. */
  async fetch(ref: string): Promise<string | undefined> {
    const commit = (await this.list([ref])).commits.get(ref);
    if (commit !== undefined) await this.obtain(ref, commit);
    return commit;
  }

  /** Moves a ref forward, or from exactly `replacing`. `outdated` means that somebody else has moved it. */
  async push(commit: string, ref: string, replacing?: string): Promise<PushResult> {
    const lease = replacing === undefined ? [] : [`--force-with-lease=${ref}:${replacing}`];
    const flags = ["--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--no-signed", ...lease];
    const args = ["push", ...flags, "--", this.name, `${commit}:${ref}`];
    const result = await this.git.attempt(args, NETWORK);
    if (result.code === 0) return { kind: "pushed", moved: !/^=\t/m.test(result.stdout.toString()) };
    if (/\t\[rejected\]/.test(result.stdout.toString())) return { kind: "outdated" };
    return { kind: "failed", why: gitFailure(args, result).why ?? "" };
  }

  /** Why a push would be refused, if it would. It logs in as for one, and sends nothing. */
  async refusesPush(ref: string): Promise<string | undefined> {
    const flags = ["--dry-run", "--no-follow-tags", "--recurse-submodules=no", "--no-signed"];
    const args = ["push", ...flags, "--", this.name, `:${ref}`];
    const result = await this.git.attempt(args, { unattended: 60_000 });
    return result.code === 0 ? undefined : (gitFailure(args, result).why ?? "");
  }

  /** Git LFS uploads from a hook, and gantry runs none. */
  async pushLargeFiles(commit: string): Promise<void> {
    await this.git(["lfs", "push", this.name, commit], NETWORK);
  }
}
