import fs from "node:fs";
import path from "node:path";
import type { Recorded } from "../../engine/events.ts";
import { apply } from "../../engine/fold.ts";
import type { State } from "../../engine/state.ts";
import { keep } from "../../git/commits.ts";
import { isAncestor, readBranch } from "../../git/repo.ts";
import type { Services } from "../../run/context.ts";
import { pendingMessages, settleMessage } from "../../run/inbox.ts";
import type { RunFiles } from "../../run/layout.ts";
import { recordRef } from "../../run/publishing/published.ts";
import { readRecord } from "../../run/record.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { type Refs, takeKept, unpack, writeRefs } from "../bundle.ts";
import { jobRef } from "../jobs.ts";
import { writeLogs } from "../logs.ts";
import { recordBytes, type SupervisorReport } from "../requests.ts";
import type { Transport } from "../transport.ts";

/** The copy here of a run that a worker supervises: its record, its logs, its branch and the work that it set aside. */
export class Mirror {
  readonly state: State;
  /** The newest that has been taken in. */
  bundle: string | undefined;
  isAtRest = false;

  constructor(
    private readonly services: Services,
    private readonly files: RunFiles,
    private readonly job: string,
  ) {
    this.state = readRecord(files.record).state;
  }

  async pull(post: Transport): Promise<void> {
    const { files, state } = this;
    const { repo, observer } = this.services;
    await post.fetch(jobRef(this.job, "state"));
    const bundle = await unpack<SupervisorReport>(repo.git, jobRef(this.job, "state"));
    if (!bundle || bundle.commit === this.bundle) return;
    const { refs, logs, refused, isAtRest } = bundle.data;
    const known = recordBytes(files);
    if (!bundle.record.subarray(0, known.length).equals(known)) {
      throw new UserError(`the worker's record of run ${state.run} does not continue the one here`, {
        fix: `both are kept; the worker's is in ${jobRef(this.job, "state")}`,
      });
    }

    // The record comes last, so that whoever reads it finds all that it names.
    const isNew = (name: string): boolean => name === "pr.md" || !fs.existsSync(path.join(files.folder, name));
    await writeLogs(repo.git, files, bundle.commit, logs.filter(isNew));
    await this.#takeRefs(refs);
    writeWhole(files.record, bundle.record);
    for (const line of bundle.record.subarray(known.length).toString().split("\n").slice(0, -1)) {
      const event = JSON.parse(line) as Recorded;
      apply(state, event);
      observer.event(state, event);
    }
    for (const id of pendingMessages(files))
      if (state.messages.has(id) || id in refused) settleMessage(files, id, refused[id]);
    [this.bundle, this.isAtRest] = [bundle.commit, isAtRest];
  }

  async #takeRefs(refs: Refs): Promise<void> {
    const { git } = this.services.repo;
    const { run, branch, tip } = this.state;
    const published = refs[recordRef(run)];
    const wanted = refs[`refs/heads/${branch}`];
    await takeKept(git, run, refs);
    if (published !== undefined) await writeRefs(git, [[recordRef(run), published]]);

    const here = await readBranch(git, branch);
    if (wanted === undefined || here?.commit === wanted) return;
    const isOurs =
      !here || (!here.checkedOutIn && (here.commit === tip || (await isAncestor(git, here.commit, wanted))));
    const move = ["update-ref", "-m", "gantry", `refs/heads/${branch}`, wanted, here?.commit ?? ""];
    // A person's commit or checkout is left alone. The run then does not count as ready until it is resumed.
    if (!isOurs || (await git.attempt(move)).code !== 0) await keep(git, run, "waiting", wanted);
  }
}
