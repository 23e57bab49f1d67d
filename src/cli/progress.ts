import type { Recorded } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import type { Observer } from "../run/context.ts";
import { oneLine } from "../system/text.ts";
import { shortDuration } from "../system/time.ts";
import { Narrator } from "./narrate.ts";
import type { Terminal } from "./terminal.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME = 125;

/** A line for each event, and on a terminal a live row for all that is at work. */
export class Progress implements Observer {
  readonly #narrators = new Map<string, Narrator>();
  readonly #rows = new Map<string, { since: number; text: string; changed: number }>();
  readonly #timer: NodeJS.Timeout | undefined;

  constructor(private readonly terminal: Terminal) {
    this.#timer = terminal.isLive ? setInterval(() => this.#draw(), FRAME).unref() : undefined;
  }

  event(state: State, event: Recorded): void {
    const narrator = this.#narrators.get(state.run) ?? new Narrator();
    this.#narrators.set(state.run, narrator);
    if (event.type === "turn-ended") this.#rows.delete(`[${state.run}] ${narrator.seatOfTurn(event.turn)}`);
    if (["program-ended", "stopped", "cancelled"].includes(event.type)) {
      for (const key of this.#rows.keys()) if (key.startsWith(`[${state.run}] `)) this.#rows.delete(key);
    }
    for (const line of narrator.tell(event)) this.terminal.note(["dim", `[${state.run}] `], line);
  }

  notice(run: string, text: string): void {
    this.terminal.note(["dim", `[${run}] `], ["yellow", text]);
  }

  activity(run: string, who: string, text: string): void {
    const key = `[${run}] ${who}`;
    if (this.#timer)
      this.#rows.set(key, {
        since: this.#rows.get(key)?.since ?? Date.now(),
        text,
        changed: this.#rows.get(key)?.text === text ? (this.#rows.get(key)?.changed ?? 0) : Date.now(),
      });
  }

  close(): void {
    clearInterval(this.#timer);
    this.terminal.live([]);
  }

  #draw(): void {
    const now = Date.now();
    const frame = SPINNER.charAt(Math.floor(now / FRAME) % SPINNER.length);
    this.terminal.live(
      [...this.#rows].map(
        ([key, { since, text, changed }]) =>
          `${frame} ${key} ${shortDuration(now - since)}  ${oneLine(text, 200)} (${shortDuration(now - changed)})`,
      ),
    );
  }
}
