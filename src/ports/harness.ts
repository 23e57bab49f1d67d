import type { Agent } from "../config/schema.ts";
import type { Usage } from "../engine/events.ts";
import type { JsonSchema } from "../engine/pipeline.ts";
import type { Env } from "../system/env.ts";
import type { Place } from "./sandbox.ts";

/** What a turn may do: read files; also run commands; also edit files. */
export type Access = "read" | "run" | "write";

/** The files of one turn. The prompt arrives on standard input. */
export interface TurnFiles {
  /** The agent may read it. */
  folder: string;
  /** The agent may write in it. */
  out: string;
  request: string;
  answer: string;
  stdout: string;
  stderr: string;
}

export interface Launch {
  agent: Agent;
  access: Access;
  /** JSON Schema (draft 7) of `{outcome, handoff}`. */
  answerSchema: Record<string, unknown>;
  files: TurnFiles;
  /** The user's checkout, against which paths in the configuration resolve. */
  checkout: string;
  /** The turn's work tree. */
  cwd: string;
  /** The folder of files that ship with gantry. */
  assets: string;
  /** The user's variables, as far as the turn gets them. */
  env: Env;
  /** Whether gantry's sandbox confines the turn. */
  sandboxed: boolean;
  /** The user has asked for no sandbox at all. */
  sandboxIsOff?: boolean;
  /** The conversation to continue, from an earlier report. */
  session?: string;
}

interface Invocation {
  argv: string[];
  env: Record<string, string>;
  /** Files to write first, by path. */
  inputs?: Record<string, string>;
}

/** One thing that an agent did, in the shape that all harnesses share. */
export interface Activity {
  kind: "text" | "tool" | "result" | "notice";
  text: string;
}

export interface Pulse {
  /** A tool call is open, so silence is not idleness. */
  busy: boolean;
  /** The final answer is there, even if the program has not exited. */
  answered: boolean;
  /** The newest activity, for the progress line. */
  latest?: string;
}

export type Ending =
  | { kind: "answer"; value: unknown }
  | { kind: "crash"; reason: string }
  /** `until` is in milliseconds since 1970, where the program says when the limit resets. */
  | { kind: "rate-limit"; until?: number; said?: string }
  /** Another attempt cannot help, as with a missing login. */
  | { kind: "unusable"; reason: string; fix: string };

export type Report = Ending & {
  usage?: Usage;
  /** Set if the conversation ended in order, with or without an answer, and can be continued. */
  session?: string;
};

/** Reads a turn's files from their start, so it serves a new turn and an adopted one alike. */
export interface Follower {
  poll(): Pulse;
  /** `code` is null where gantry ended the program, or its exit was not seen. */
  finish(code: number | null): Report;
}

export interface Harness {
  /** The program's name for people. */
  readonly title: string;
  /** Variables that its logins, clouds and proxies need. A name may end in `*`. */
  readonly env: readonly string[];
  /** More of them, which it gets only where its settings put its model in a cloud. */
  cloudEnv?(env: Env): readonly string[];
  /** How to get the program, for the message that it is missing. */
  readonly install: string;
  /** How to log in. */
  readonly logIn: string;
  /** The version that the adapter was tested with. */
  readonly tested?: string;
  /** It writes nothing into the copy of a turn that only reads, so the sandbox can make that read-only. */
  readonly readsOnly?: boolean;
  /** Whether it hands this schema to the model itself, so that the prompt can leave it out. */
  takesSchema?(schema: JsonSchema): boolean;
  /** The figures that a continued conversation reports from its very start. */
  readonly sessionTotals?: readonly (keyof Usage)[];
  /** It is known to report no dollars. Of a command or an ACP agent, only its first answer shows that. */
  readonly isUnpriced?: boolean;
  /** Its logins, sessions and settings: what its turns need, and nothing else may see. */
  places(agent: Agent, env: Env): Place[];
  /** The hosts of its model and its login, with those that its settings name. */
  hosts(agent: Agent, env: Env): string[];
  /**
   * With these and no input, the program opens its folders and exits with 0, and calls no model. The sandbox's self-test
   * starts no program that has none.
   */
  readonly idleArgs?: readonly string[];
  /** It confines its own commands where gantry does not, by the same means. */
  readonly hasOwnSandbox?: boolean;
  /** Who pays for its turns, as far as variables and files show. Undefined if they show no login. */
  payer(agent: Agent, env: Env): string | undefined;
  /** The folder in which it looks for the user's skills. */
  skills?(env: Env): string;
  /** The program that `launch` starts: a name on PATH, or an absolute path. */
  program(agent: Agent, checkout: string): string;
  launch(turn: Launch): Invocation;
  follow(files: TurnFiles): Follower;
  /** What one line of standard output says, for `gantry logs`. */
  describe(line: string): Activity[];
}

/** The names of the user's variables that only this agent's turns get. */
export const variablesFor = (harness: Harness, agent: Agent, env: Env): string[] => [
  ...harness.env,
  ...(harness.cloudEnv?.(env) ?? []),
  ...(agent.env ?? []),
];
