import fs from "node:fs";
import { isAncestor, resolveCommit, setRef } from "../../git/repo.ts";
import { UserError } from "../../system/errors.ts";
import type { Run } from "../context.ts";
import { pushRemoteOf } from "../hosting.ts";
import { pushChecked } from "./branch.ts";
import { maskCredentials } from "./masked.ts";
import { cloneId, commitRecord, recordRef } from "./published.ts";
import { isKeptAsPushed, keepAsPushed } from "./replacing.ts";

/** Publishes one run's record to the remote, and so holds this clone's claim on the run. */
export class Publisher {
  /** The record's lines so far, with secrets masked. */
  #lines: string[] = [];
  #active: boolean | undefined;
  #announced = false;
  #warned = false;

  constructor(private readonly run: Run) {}

  /** Throws if another clone has taken the run over, or a commit holds a secret. An absent remote is only noted. */
  async publish(active: boolean): Promise<void> {
    const { run } = this;
    const { git } = run.repo;
    const { config, head } = run.state;
    const remote = config.remote.record ? pushRemoteOf(run, config) : undefined;
    if (!remote) return;
    const fresh = fs.readFileSync(run.files.record, "utf8").split("\n").slice(this.#lines.length, -1);
    if (fresh.length === 0 && active === this.#active) return;

    for (const line of fresh) this.#lines.push(JSON.stringify(await this.#masked(JSON.parse(line))));
    const ref = recordRef(run.state.run);
    const previous = await this.#chainToContinue(ref);
    const claim = { clone: cloneId(run.repo), active };
    const commit = await commitRecord(
      git,
      `${this.#lines.join("\n")}\n`,
      claim,
      previous === undefined ? [head] : [previous, head],
    );
    await setRef(git, ref, commit);

    const result = await pushChecked(run, remote, { commit, ref }, (theirs) =>
      isKeptAsPushed(git, run.state.run, theirs),
    );
    if (result.kind === "outdated") {
      throw new UserError(`another clone has taken over run ${run.state.run}`, {
        fix: `leave it to that clone, or take it back with gantry resume ${run.state.run} --take-over`,
        remedies: [{ type: "resume" }],
      });
    }
    this.#active = active;
    if (result.kind === "pushed" && !this.#announced) {
      this.#announced = true;
      run.observer.notice(run.state.run, `pushed its record to ${ref} on ${remote.name}, as it will before each step`);
    }
    if (result.kind === "failed" && !this.#warned) {
      this.#warned = true;
      run.observer.notice(
        run.state.run,
        `its record is not being published (remote.record: false turns that off): ${result.why}`,
      );
    }
  }

  /** None if the branch has dropped a commit that the chain holds, which would otherwise be pushed for ever. */
  async #chainToContinue(ref: string): Promise<string | undefined> {
    const { repo, state } = this.run;
    const previous = await resolveCommit(repo.git, ref);
    if (previous === undefined) return undefined;
    const itsHead = (await repo.git(["rev-parse", `${previous}^@`])).split("\n").at(-1) ?? "";
    if (await isAncestor(repo.git, itsHead, state.head)) return previous;
    await keepAsPushed(repo.git, state.run, previous);
    return undefined;
  }

  /** String by string, since JSON's escapes would hide a key of several lines from the scanner. */
  async #masked(value: unknown): Promise<unknown> {
    if (typeof value === "string") {
      const text = this.run.secrets.maskProse(value);
      // The scanner is slow, and knows no credential that is this short or looks like a commit's id.
      return text.length < 16 || /^[0-9a-f]{40}$/.test(text) ? text : maskCredentials(text);
    }
    if (typeof value !== "object" || value === null) return value;
    const entries = await Promise.all(
      Object.entries(value).map(async ([key, item]) => [key, await this.#masked(item)] as const),
    );
    return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
  }
}
