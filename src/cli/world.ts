import type { Caller } from "../operations/caller.ts";
import type { Terminal } from "./terminal.ts";

/** Everything outside that a command may use. `bin.ts` makes the real one. */
export interface World extends Caller {
  terminal: Terminal;
  /** The folder of the built viewer and manual. */
  site: string;
  /** Calls `handler` on Ctrl-C, a closed terminal or a request to end. */
  onInterrupt(handler: (signal: string) => void): void;
}

export const EXIT = { done: 0, failed: 1, drift: 2, needsPerson: 3, timedOut: 124 } as const;
