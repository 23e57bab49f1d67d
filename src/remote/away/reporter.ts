import path from "node:path";
import type { Repo } from "../../git/repo.ts";
import { readRefusals } from "../../run/inbox.ts";
import type { RunFiles } from "../../run/layout.ts";
import { replay } from "../../run/record.ts";
import { type JobBundle, pack, RECORD } from "../bundle.ts";
import { jobRef } from "../jobs.ts";
import { logsOfTurn, readLogs } from "../logs.ts";
import type { JobAtWork } from "../machine/job.ts";
import { commitsOf, recordBytes, type SupervisorReport } from "../requests.ts";
import type { Transport } from "../transport.ts";
import { refsOfRun } from "./request.ts";

/** Events come in bursts, and the next piece of work usually reports them before this. */
const LULL = 1000;

/** Puts a run's standing in the exchange. Each bundle must follow the last, which shuts out a second supervisor. */
export class Reporter {
  readonly #outdated = new AbortController();
  readonly #logs: Set<string>;
  #previous: string | undefined;
  #said = "";
  #turnsSent = new Set<number>();
  #queue: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #isOver = false;

  constructor(
    private readonly job: JobAtWork,
    private readonly repo: Repo,
    private readonly files: RunFiles,
    private readonly post: Transport,
    last: JobBundle<SupervisorReport> | undefined,
  ) {
    this.#previous = last?.commit;
    this.#logs = new Set(last?.data.logs);
  }

  /** Aborts once another supervisor has the run, or the user has taken it back. */
  get outdated(): AbortSignal {
    return this.#outdated.signal;
  }

  soon(): void {
    this.#timer ??= setTimeout(() => void this.report(false).catch(() => undefined), LULL).unref();
  }

  report(isAtRest: boolean): Promise<void> {
    const sent = this.#queue.then(() => this.#send(isAtRest));
    this.#queue = sent.catch(() => undefined);
    return sent;
  }

  async close(): Promise<void> {
    this.#isOver = true;
    await this.#queue;
  }

  async #send(isAtRest: boolean): Promise<void> {
    const { files, repo } = this;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.outdated.throwIfAborted();
    const record = recordBytes(files);
    const refused = readRefusals(files);
    const saying = JSON.stringify([record.length, refused, isAtRest]);
    if (this.#isOver || saying === this.#said) return;

    const ended: number[] = [];
    const { state } = replay(record.toString().split("\n").slice(0, -1), files.record, (event) => {
      if (event.type === "turn-ended") ended.push(event.turn);
    });
    const fresh = ended.filter((turn) => !this.#turnsSent.has(turn)).flatMap((turn) => logsOfTurn(files, turn));
    const logs = readLogs(files, [...fresh, path.join(files.folder, "pr.md")]);
    for (const name of logs.keys()) this.#logs.add(name);
    const refs = await refsOfRun(repo.git, state);
    const ref = jobRef(this.job.id, "state");
    const bundle = await pack<SupervisorReport>(repo.git, ref, {
      data: { refs, logs: [...this.#logs], refused, isAtRest },
      files: new Map([...logs, [RECORD, record]]),
      commits: commitsOf(state, refs),
      previous: this.#previous,
    });
    if (!(await this.post.sendOver(ref, this.#previous))) this.#outdated.abort();
    this.outdated.throwIfAborted();
    [this.#previous, this.#said, this.#turnsSent, this.#isOver] = [bundle, saying, new Set(ended), isAtRest];
    this.job.progress({ bundle });
  }
}
