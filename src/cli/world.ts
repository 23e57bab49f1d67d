import type { Ports } from "../ports/index.ts";
import type { Env } from "../system/env.ts";
import type { Terminal } from "./terminal.ts";

/** Everything outside that a command may use. `bin.ts` makes the real one. */
export interface World {
  cwd: string;
  env: Env;
  terminal: Terminal;
  ports: Ports;
  /** The folder of prompts, pipelines and templates that ships with gantry. */
  assets: string;
  /** The folder of the built viewer and manual. */
  site: string;
  /** The command line that starts gantry again, for a detached supervisor. */
  self: readonly [string, ...string[]];
  /** Calls `handler` on Ctrl-C, a closed terminal or a request to end. */
  onInterrupt(handler: (signal: string) => void): void;
}

export const EXIT = { done: 0, failed: 1, drift: 2, needsPerson: 3, timedOut: 124 } as const;
