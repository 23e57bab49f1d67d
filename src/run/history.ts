// A record as stretches of time, for the viewer, the statistics and the traces.
import type { Recorded, TurnResult, TurnStarted, Usage } from "../engine/events.ts";

export interface Moment {
  seq: number;
  at: string;
}

interface Stretch {
  start: Moment;
  end?: Moment;
}

export interface Turn extends Stretch, Omit<TurnStarted, "type" | "agent" | "findings"> {
  harness: string;
  model: string | null;
  /** The handoff's outcome, or else the kind of result. */
  outcome?: string;
  result?: TurnResult;
  usage?: Usage;
}

export interface StepSpan extends Stretch {
  step: string;
  round: number;
  /** When its last turn or its program ended. What follows is waiting. */
  worked?: Moment;
  outcome?: string;
  turns: Turn[];
}

/** Work up to an end. A run that is revised or retried after one has a further leg. */
interface AttemptSpan extends Stretch {
  ending?: "ready" | "failed" | "cancelled";
  stays: StepSpan[];
}

/** Takes a record's events in order. */
export class History {
  readonly legs: AttemptSpan[] = [];
  readonly #running = new Map<number, Turn>();
  #stay: StepSpan | undefined;

  get stays(): StepSpan[] {
    return this.legs.flatMap(({ stays }) => stays);
  }

  get turns(): Turn[] {
    return this.stays.flatMap(({ turns }) => turns);
  }

  readonly take = (event: Recorded): void => {
    const now = { seq: event.seq, at: event.at };
    switch (event.type) {
      case "started":
        this.legs.push({ start: now, stays: [] });
        return;
      case "entered":
        this.#enter(event.step, event.round, now);
        return;
      case "turn-started": {
        // Held work is taken with no agent. Its outcome is that of the turn that wrote it.
        if (event.takes) {
          const held = this.turns.findLast(({ step, focus }) => step === event.step && focus === event.focus);
          if (held) held.outcome = event.takes.account.outcome;
          return;
        }
        const { turn: number, step, focus, role, attempt, head, agent } = event;
        const who = { harness: agent.harness, model: agent.model ?? null };
        const turn = { turn: number, step, focus, role, attempt, head, ...who, start: now };
        this.#running.set(number, turn);
        this.#stayIn(step, now).turns.push(turn);
        return;
      }
      case "turn-ended": {
        const { result, usage } = event;
        const outcome = result.kind === "answered" ? result.account.outcome : result.kind;
        Object.assign(this.#running.get(event.turn) ?? {}, { end: now, outcome, result, usage });
        this.#running.delete(event.turn);
        if (this.#stay && !this.#stay.end) this.#stay.worked = now;
        return;
      }
      case "program-ended":
        Object.assign(this.#stayIn(event.step, now), { outcome: event.outcome, worked: now });
        return;
      case "approved":
      case "rejected":
        if (this.#stay) this.#stay.outcome ??= event.type === "approved" ? event.choice : "rejected";
        return;
      case "stopped":
        if (event.status === "ready" || event.status === "failed") this.#endLeg(event.status, now);
        return;
      case "cancelled":
        this.#endLeg("cancelled", now);
        return;
      default:
    }
  };

  #enter(step: string, round: number, now: Moment): StepSpan {
    if (this.#stay) this.#stay.end ??= now;
    if (this.legs.at(-1)?.end) this.legs.push({ start: now, stays: [] });
    this.#stay = { step, round, start: now, turns: [] };
    this.legs.at(-1)?.stays.push(this.#stay);
    return this.#stay;
  }

  /** A retry goes on in its step without entering it again. */
  #stayIn(step: string, now: Moment): StepSpan {
    return this.#stay && !this.#stay.end ? this.#stay : this.#enter(step, this.#stay?.round ?? 0, now);
  }

  #endLeg(ending: AttemptSpan["ending"], now: Moment): void {
    const leg = this.legs.at(-1);
    if (!leg || leg.end) return;
    Object.assign(leg, { ending, end: now });
    if (this.#stay) this.#stay.end ??= now;
  }
}
