import type { Recorded } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import type { Observer } from "../run/context.ts";
import { oneLine } from "../system/text.ts";
import { shortDuration } from "../system/time.ts";
import { Narrator } from "./narrate.ts";
import type { Terminal } from "./terminal.ts";

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME = 125;

/** What a live row shows, or what only says that all is as usual. `gantry record` tells these too. */
function isRoutine(event: Recorded, isLive: boolean): boolean {
  if (event.type === "turn-started") return isLive && event.attempt === 1;
  if (event.type !== "program-ended") return event.type === "skipped";
  return ["useful", "published", "delivered"].includes(event.outcome) && !event.pr?.url;
}

/** A line for each piece of news, and on a terminal a live row for all that is at work. */
export class Progress implements Observer {
  readonly #narrators = new Map<string, Narrator>();
  readonly #rows = new Map<string, { since: number; text: string; changed: number }>();
  /** By run: the lines since its last turn began. A check that follows a merge, for one, often has nothing new to say. */
  readonly #told = new Map<string, Set<string>>();
  readonly #notices = new Set<string>();
  readonly #timer: NodeJS.Timeout | undefined;

  /** Live rows are for the process that does the work, since no other hears of each activity. */
  constructor(
    private readonly terminal: Terminal,
    private readonly isLive = terminal.isLive,
  ) {
    this.#timer = isLive ? setInterval(() => this.#draw(), FRAME).unref() : undefined;
  }

  /** Takes in an event that is no news, so that the later ones read right. */
  recall(run: string, event: Recorded): void {
    this.#narratorOf(run).tell(event);
  }

  event(state: Pick<State, "run">, event: Recorded): void {
    const narrator = this.#narratorOf(state.run);
    if (event.type === "turn-ended") this.#rows.delete(`[${state.run}] ${narrator.seatOfTurn(event.turn)}`);
    if (["program-ended", "stopped", "cancelled"].includes(event.type)) {
      for (const key of this.#rows.keys()) if (key.startsWith(`[${state.run}] `)) this.#rows.delete(key);
    }
    const lines = narrator.tell(event);
    const told = this.#told.get(state.run) ?? new Set<string>();
    this.#told.set(state.run, told);
    if (event.type === "turn-started") told.clear();
    if (isRoutine(event, this.isLive)) return;
    for (const line of lines.filter((each) => !told.has(each))) {
      told.add(line);
      this.terminal.note(["dim", `[${state.run}] `], line);
    }
  }

  notice(run: string, text: string): void {
    if (!this.#notices.has(`${run} ${text}`)) this.terminal.note(["dim", `[${run}] `], ["yellow", text]);
    this.#notices.add(`${run} ${text}`);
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

  #narratorOf(run: string): Narrator {
    const narrator = this.#narrators.get(run) ?? new Narrator();
    this.#narrators.set(run, narrator);
    return narrator;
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
