import { setTimeout as sleep } from "node:timers/promises";

const UNITS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000 };

/** `90s`, `15m` or `2h` in milliseconds. */
export function milliseconds(time: string): number {
  return Number.parseFloat(time) * (UNITS[time.slice(-1)] ?? Number.NaN);
}

export function shortDuration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** By the wall clock, which goes on while a laptop sleeps and its timers do not. */
export async function sleepUntil(moment: number, signal: AbortSignal): Promise<void> {
  while (Date.now() < moment) await sleep(Math.min(1000, moment - Date.now()), undefined, { signal });
}

/** Counts only time that this process was awake to see. Read it several times a second. */
export class AwakeClock {
  #last = Date.now();
  #total = 0;

  read(): number {
    const now = Date.now();
    const gap = now - this.#last;
    // A longer gap between two readings means that the machine slept, the process was stopped or the clock was set.
    this.#total += gap > 2000 || gap < 0 ? 0 : gap;
    this.#last = now;
    return this.#total;
  }
}

/** A wake-up call that can be waited for again and again without piling up listeners. */
export class Wakeup {
  #resolve: (() => void) | undefined;
  #woken = false;

  wake(): void {
    this.#woken = true;
    this.#resolve?.();
  }

  /** For one waiter at a time. Returns at once if it was woken since the last wait. */
  async wait(ms: number): Promise<void> {
    if (!this.#woken) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ms);
        this.#resolve = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    this.#woken = false;
    this.#resolve = undefined;
  }
}
