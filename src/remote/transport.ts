import { type Git, gitFailure, gitIn } from "../git/git.ts";
import type { Repo } from "../git/repo.ts";
import type { Exchange } from "../ports/remote-runner.ts";
import { UserError } from "../system/errors.ts";
import { patiently, Unreachable, type Waiting } from "../system/patience.ts";
import { JOB_REFS } from "./jobs.ts";

const NETWORK = { unattended: 30 * 60_000 };
const PUSH = ["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--no-signed"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune"];

/** Stays when a run's refs go, so that the next run sends only what is new. */
const BASE = "refs/gantry-base/last";
/** Not under refs/tags, where a forge would start its release workflows. */
const TAGS = "refs/gantry-tags";

/** Moves parcels between a repository and the exchange. */
export class Transport {
  readonly #git: Git;
  readonly #url: string;

  constructor(
    repo: Repo,
    { url, env }: Exchange,
    private readonly waiting: Waiting,
  ) {
    this.#git = gitIn(repo.root, env);
    this.#url = url;
  }

  /** The history and the tags, from which build tools take a project's version. */
  async sendBase(base: string): Promise<void> {
    await this.#call(PUSH, [`+${base}:${BASE}`, `+refs/tags/*:${TAGS}/*`]);
  }

  async send(ref: string): Promise<void> {
    await this.#call(PUSH, [`+${ref}:${ref}`]);
  }

  /** False if the exchange has anything but `expected` at that ref. Undefined expects nothing there. */
  async sendOver(ref: string, expected: string | undefined): Promise<boolean> {
    const flags = [...PUSH, `--force-with-lease=${ref}:${expected ?? ""}`];
    const isStale = (output: string): boolean => output.includes("\t[rejected]");
    return !isStale(await this.#call(flags, [`${ref}:${ref}`], isStale));
  }

  /** Whatever there is of one part of a job. A pattern, since that may be nothing. */
  async fetch(...refs: string[]): Promise<void> {
    await this.#call(
      FETCH,
      refs.map((ref) => `+${ref}*:${ref}*`),
    );
  }

  async fetchJob(id: string): Promise<void> {
    const job = `${JOB_REFS}/${id}/*`;
    await this.#call(FETCH, [`+${job}:${job}`, `+${BASE}*:${BASE}*`, `+${TAGS}/*:refs/tags/*`]);
  }

  async list(key = "*"): Promise<string[]> {
    return (await this.#call(["ls-remote"], [`${JOB_REFS}/${key}/*`])).match(/refs\/\S+/g) ?? [];
  }

  async remove(refs: readonly string[]): Promise<void> {
    if (refs.length > 0) await this.#call([...PUSH, "--delete"], refs);
  }

  #call(flags: string[], refs: readonly string[], isAnswer?: (output: string) => boolean): Promise<string> {
    const args = [...flags, "--", this.#url, ...refs];
    return patiently(async () => {
      const result = await this.#git.attempt(args, NETWORK);
      const output = result.stdout.toString();
      if (result.code === 0 || isAnswer?.(output)) return output;
      // Git 2.39 gives the second message where the other side is empty.
      if (/hash algorithm|unexpected capabilities\^\{\}/.test(result.stderr)) {
        throw new UserError(`${this.#url} uses another hash algorithm than this repository`, {
          why: gitFailure(args, result).why,
          fix: "make it again with: git init --bare --object-format=$(git rev-parse --show-object-format)",
        });
      }
      throw new Unreachable(`git cannot use ${this.#url}`, {
        why: gitFailure(args, result).why,
        fix: "make git fetch from it and push to it with no prompt",
      });
    }, this.waiting);
  }
}
