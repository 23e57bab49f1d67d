// This machine's side of a run that a worker supervises.
import { setTimeout as sleep } from "node:timers/promises";
import type { Problem, Progress, RemoteJob } from "../../ports/remote-runner.ts";
import { type Away, readAway, writeAway } from "../../run/away.ts";
import type { Services } from "../../run/context.ts";
import { readMessages } from "../../run/inbox.ts";
import type { RunFiles } from "../../run/layout.ts";
import { notifyDesktop } from "../../run/notify.ts";
import { hasEnded } from "../../run/own.ts";
import { readRecord, RecordWriter } from "../../run/record.ts";
import { inFull } from "../../system/errors.ts";
import { pack } from "../bundle.ts";
import { jobRef, supervisorJob } from "../jobs.ts";
import { Link } from "../link.ts";
import { fromProblem, type Mail } from "../requests.ts";
import type { Transport } from "../transport.ts";
import { Mirror } from "./mirror.ts";
import { packOrder } from "./request.ts";

const NUDGE_AGAIN = 5000;
const NOTE_EVERY = 10_000;

/** From here on, nothing on this machine adds to the run's record. */
export function depart({ repo }: Services, files: RunFiles): void {
  const { state, last } = readRecord(files.record);
  writeAway(repo, files, { job: supervisorJob(state, last.seq).id });
}

class Relay {
  readonly #job: RemoteJob;
  #progress: Progress | undefined;
  #mailed = { ids: "", at: 0 };

  constructor(
    private readonly services: Services,
    private readonly files: RunFiles,
    private readonly mirror: Mirror,
    private readonly link: Link,
    private readonly post: Transport,
    private away: Away,
  ) {
    this.#job = { id: away.job, purpose: "supervisor" };
  }

  /** Follows the supervisor until it has ended, and gives its problem if it met one. */
  async follow(signal: AbortSignal): Promise<Problem | undefined> {
    const { mirror, link, post } = this;
    await mirror.pull(post);
    if (mirror.isAtRest) return undefined;
    this.#note();
    if (!this.away.isHandedOver) {
      await packOrder(this.services, this.files, this.#job, await link.order(post));
      await post.send(jobRef(this.#job.id, "order"));
    }

    const done = new AbortController();
    const attending = link.runner.attend(this.#job, {
      signal: AbortSignal.any([signal, done.signal]),
      progress: (progress) => (this.#progress = progress),
    });
    const ended = { isSo: false };
    const end = (): boolean => (ended.isSo = true);
    attending.then(end, end);
    try {
      while (!ended.isSo) {
        await this.#look(signal);
        await sleep(100);
      }
      const { problem } = await attending;
      await mirror.pull(post);
      return problem;
    } finally {
      done.abort();
    }
  }

  async #look(signal: AbortSignal): Promise<void> {
    const progress = this.#progress;
    this.#progress = undefined;
    if (progress) {
      if (progress.bundle !== undefined && progress.bundle !== this.mirror.bundle) await this.mirror.pull(this.post);
      const { isQueued = false } = progress;
      const isStale = Date.now() - Date.parse(this.away.heard ?? "") > NOTE_EVERY;
      if (isStale || isQueued !== this.away.isQueued) this.#note({ isHandedOver: true, isQueued });
    }
    const mail = readMessages(this.files);
    const ids = Object.keys(mail).join();
    if (ids === "" || (ids === this.#mailed.ids && Date.now() - this.#mailed.at < NUDGE_AGAIN)) return;
    // The run comes back to be cancelled, so that this works with no worker too.
    if (Object.values(mail).some(({ type }) => type === "cancelled")) await this.link.runner.cancel(this.#job, signal);
    else await this.#send(mail, ids);
    this.#mailed = { ids, at: Date.now() };
  }

  async #send(mail: Mail, ids: string): Promise<void> {
    if (ids !== this.#mailed.ids) {
      await pack(this.services.repo.git, jobRef(this.#job.id, "mail"), { data: mail });
      await this.post.send(jobRef(this.#job.id, "mail"));
    }
    await this.link.runner.nudge?.(this.#job);
  }

  #note(news: Partial<Away> = {}): void {
    this.away = { ...this.away, ...news, heard: new Date().toISOString() };
    writeAway(this.services.repo, this.files, this.away);
  }
}

/**
 * Keeps the record here current until the worker gives the run back, and says whether it is then at rest. If the fleet
 * cannot be reached this throws, and the run stays the worker's.
 */
export async function relay(services: Services, files: RunFiles, interrupt: AbortSignal): Promise<boolean> {
  const away = readAway(services.repo, files);
  if (!away) return false;
  const mirror = new Mirror(services, files, away.job);
  const link = await Link.of({ ...services, state: mirror.state });
  try {
    const post = await link.post(interrupt);
    const problem = await new Relay(services, files, mirror, link, post, away).follow(interrupt);
    if (problem && !mirror.isAtRest) {
      const error = fromProblem(problem);
      const stop = { status: "blocked", cause: "problem", reason: inFull(error), fix: error.fix } as const;
      const record = new RecordWriter(files.record, services.secrets);
      services.observer.event(record.state, record.append({ type: "stopped", ...stop }));
      record.flush();
    }
  } catch (error) {
    if (interrupt.aborted) return false;
    throw error;
  }
  writeAway(services.repo, files, undefined);
  if (!mirror.isAtRest) return false;
  // `notify.command` has run on the worker, which is there also when this machine is not.
  const { state } = mirror;
  if (state.config.notify.command === undefined && !state.paused) await notifyDesktop(services.ports, state);
  await link.rest(hasEnded(state));
  return true;
}
