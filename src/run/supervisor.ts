import { type Action, decide, type Work } from "../engine/decide.ts";
import type { Event, Stop } from "../engine/events.ts";
import { isExecution } from "../engine/feature/feature.ts";
import { stepOf } from "../engine/pipeline.ts";
import { asUserError, inFull } from "../system/errors.ts";
import { Wakeup } from "../system/time.ts";
import { endLeftoverCommands } from "../workspace/commands.ts";
import type { Run } from "./context.ts";
import { drain, pendingMessages } from "./inbox.ts";
import { Publisher } from "./publishing/publisher.ts";
import type { RecordWriter } from "./record.ts";

export interface Steps {
  perform(run: Run, work: Work, signal: AbortSignal): Promise<Event>;
  /** Lets the forge and the tracker show how the run stands, or will once `stop` is recorded. */
  show(run: Run, signal: AbortSignal, stop?: Stop): Promise<void>;
  /** Gives up what the run's steps hold on other machines. */
  rest?(run: Run, hasEnded: boolean): Promise<void>;
}

interface Task {
  abort: AbortController;
  done: Promise<void>;
  result?: { event: Event | undefined } | { error: unknown };
}

const SLOT = "slot";

function keyOf(work: Work): string {
  if (work.type === "turn" || work.type === "abort-turn") return `${work.type} ${work.turn.turn}`;
  return work.type === "wait" ? `wait ${work.focus ?? ""}` : work.type;
}

/** Carries out what the engine decides, for one run that this process owns, until the run is at rest. */
export class Supervisor {
  readonly #tasks = new Map<string, Task>();
  readonly #wakeup = new Wakeup();
  readonly #publisher: Publisher;
  #releaseSlot: (() => void) | undefined;
  /** The event as of which the forge shows the run, and the newest. */
  #shown: Event | null = null;
  #last: Event | undefined;

  constructor(
    private readonly run: Run,
    private readonly record: RecordWriter,
    private readonly steps: Steps,
    /** Ends the supervision at once. Turns go on, for the next supervisor to adopt. */
    private readonly interrupt: AbortSignal,
  ) {
    this.#publisher = new Publisher(run);
  }

  async supervise(): Promise<void> {
    await endLeftoverCommands(this.run.workspace);
    try {
      while (!this.interrupt.aborted && (await this.#advance()));
      if (!this.interrupt.aborted && this.#shown !== this.#last) await this.#show();
      if (!this.interrupt.aborted) await this.#publishAtRest();
    } finally {
      await this.#abort([...this.#tasks.keys()]);
      this.#freeSlot();
    }
    this.record.flush();
  }

  /** One look at the state. False when there is nothing left to do. */
  async #advance(): Promise<boolean> {
    const { state, files, observer } = this.run;
    this.#collect();
    for (const event of drain(files, this.record).events) observer.event(state, (this.#last = event));

    const actions = decide(state);
    // A feature that waits for its increments must not hold a place that they need.
    const delegates = state.visit !== null && isExecution(stepOf(state.pipeline, state.visit.step));
    if (delegates) this.#freeSlot();
    const queued = actions.length > 0 && !delegates && !this.#releaseSlot && !state.cancelled && !state.paused;
    const [first] = actions;
    if (first?.type === "record" && !queued) {
      if (first.event.type === "stopped") {
        // First, so that a crash in between leaves a run that `resume` takes up, and not a question that nobody sees.
        await this.#show(first.event);
        this.#shown = first.event;
      }
      if (!this.interrupt.aborted) this.#append(first.event);
      return true;
    }
    const work = queued ? [] : actions.filter((action: Action): action is Work => action.type !== "record");
    const wanted = queued ? [SLOT] : work.map(keyOf);
    const unwanted = [...this.#tasks.keys()].filter((key) => !wanted.includes(key));
    if (unwanted.length > 0) await this.#abort(unwanted);
    if (wanted.length === 0) return false;

    this.record.flush();
    if (queued) this.#start(SLOT, (signal) => this.#takeSlot(signal));
    else if (!(await this.#startAll(work))) return true;

    const isNews = (): boolean =>
      [...this.#tasks.values()].some(({ result }) => result) || pendingMessages(files).length > 0;
    while (!this.interrupt.aborted && !isNews()) await this.#wakeup.wait(queued ? 500 : 100);
    return true;
  }

  #freeSlot(): void {
    this.#releaseSlot?.();
    this.#releaseSlot = undefined;
  }

  async #takeSlot(signal: AbortSignal): Promise<undefined> {
    const { runSlots, state } = this.run;
    const taken = runSlots.take(state.run, () => state.config.limits.parallel, signal);
    // A run that is cancelled in the queue leaves it at once, without waiting for its turn.
    const left = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
    void taken.then(
      (release) => (signal.aborted ? release() : (this.#releaseSlot = release)),
      () => undefined,
    );
    await Promise.race([taken, left]);
    return undefined;
  }

  /** False if the run was stopped instead. */
  async #startAll(work: Work[]): Promise<boolean> {
    const fresh = work.filter((each) => !this.#tasks.has(keyOf(each)));
    try {
      // Before each paid turn, this also shows that no other clone has taken the run.
      if (fresh.some(({ type }) => type === "turn" || type === "program")) await this.#publisher.publish(true);
    } catch (error) {
      this.#stopFor(error);
      return false;
    }
    for (const each of fresh) this.#start(keyOf(each), (signal) => this.steps.perform(this.run, each, signal));
    return true;
  }

  #start(key: string, job: (signal: AbortSignal) => Promise<Event | undefined>): void {
    if (this.#tasks.has(key)) return;
    const abort = new AbortController();
    const settle = (result: Task["result"]): void => {
      task.result = result;
      this.#wakeup.wake();
    };
    const task: Task = {
      abort,
      done: job(abort.signal).then(
        (event) => settle({ event }),
        (error: unknown) => settle({ error }),
      ),
    };
    this.#tasks.set(key, task);
  }

  #collect(): void {
    for (const [key, { result }] of this.#tasks) {
      if (!result) continue;
      this.#tasks.delete(key);
      if ("error" in result) this.#stopFor(result.error);
      else if (result.event) this.#append(result.event);
    }
  }

  /** Whatever these tasks still come up with is dropped, and done again if it is wanted again. */
  async #abort(keys: string[]): Promise<void> {
    const tasks = keys.flatMap((key) => this.#tasks.get(key) ?? []);
    for (const key of keys) this.#tasks.delete(key);
    for (const task of tasks) task.abort.abort();
    await Promise.all(tasks.map(({ done }) => done));
  }

  /** A problem that a person can mend blocks the run. The work that met it is tried again on `resume`. */
  #stopFor(error: unknown): void {
    const problem = asUserError(error);
    if (!problem || this.run.state.cancelled) throw error;
    // Ctrl-C reaches the git processes too, and their failure is no problem of the run's.
    if (this.interrupt.aborted) return;
    this.#append({
      type: "stopped",
      status: "blocked",
      cause: "problem",
      reason: inFull(problem),
      fix: problem.fix,
      remedies: problem.remedies,
    });
  }

  #append(event: Event): void {
    const { state, observer } = this.run;
    observer.event(state, this.record.append(event));
    this.#last = event;
  }

  async #show(stop?: Stop): Promise<void> {
    await this.steps.show(this.run, this.interrupt, stop).catch((error: unknown) => {
      if (!this.interrupt.aborted) throw error;
    });
  }

  async #publishAtRest(): Promise<void> {
    await this.#publisher.publish(false).catch((error: unknown) => {
      const problem = asUserError(error);
      if (!problem) throw error;
      this.run.observer.notice(this.run.state.run, `its record was not published: ${inFull(problem)}`);
    });
  }
}
