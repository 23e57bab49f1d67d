// Whoever starts, resumes or steers a run: the command line, the viewer or the MCP server.
import type { Ports } from "../ports/index.ts";
import type { Observer } from "../run/context.ts";
import type { Env } from "../system/env.ts";

export interface Person {
  /** Something that they should know, and that stops nothing. */
  advise(text: string): void;
  readonly canAsk: boolean;
  confirm(question: string): Promise<boolean>;
}

export interface Caller {
  cwd: string;
  env: Env;
  ports: Ports;
  /** The folder of prompts, pipelines and templates that ships with gantry. */
  assets: string;
  /** The command line that starts gantry again, for a detached supervisor. */
  self: readonly [string, ...string[]];
  user: Person;
}

/** The same caller with nobody to ask. Advice is added to `notes`. */
export function unattended(caller: Caller, notes: string[] = []): Caller {
  const user = {
    canAsk: false,
    advise: (text: string) => void notes.push(text),
    confirm: () => Promise.resolve(false),
  };
  return { ...caller, user };
}

/** For a caller that shows no progress. */
export const noticesTo = ({ user }: Caller): Observer => ({
  event: () => undefined,
  activity: () => undefined,
  notice: (run, text) => user.advise(`[${run}] ${text}`),
});
