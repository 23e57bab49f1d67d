import type { Env } from "../system/env.ts";

/**
 * What a confined process may do with a path and all below it. `scratch` hides what is there; where the system can,
 * it also takes writes and forgets them.
 */
export interface Rule {
  path: string;
  access: "write" | "read" | "scratch" | "none";
}

export interface Sandbox {
  name: string;
  /** How its output begins when it could not start the command. */
  complaint: string;
  /**
   * The command line that runs `argv` confined. A path that no rule covers is read-only. The rules name real paths,
   * each once, with a folder before what is in it. One may be a link, which is then kept in a hidden folder.
   */
  confine(argv: readonly string[], rules: readonly Rule[]): string[];
}

export interface NoSandbox {
  why: string;
  fix: string;
}

/** Tries the system's sandbox on an empty command. */
export type FindSandbox = (env: Env) => Promise<Sandbox | NoSandbox>;

export const rulesFor = (access: Rule["access"], paths: readonly (string | undefined)[]): Rule[] =>
  paths.flatMap((each) => (each ? [{ path: each, access }] : []));
