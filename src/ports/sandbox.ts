import type { Env } from "../system/env.ts";

/**
 * What a confined process may do with a path and all below it. `scratch` hides what is there; where the system can,
 * it also takes writes and forgets them.
 */
export interface Rule {
  path: string;
  access: "write" | "read" | "scratch" | "none";
  /** What is shown in its place: for `scratch` a folder that keeps the writes, for `none` a file. Needs `hasNamespaces`. */
  standIn?: string;
  /** With a `standIn` folder, the real one shows through, unchanged. This is the system's working folder for that. */
  layerWork?: string;
}

/** No connection leaves the machine. */
export interface ClosedNetwork {
  /** For a system that shares its loopback with the process: the ports of services that it was not given. */
  closedPorts: readonly number[];
}

export interface Limits {
  /**
   * A path that no rule covers is read-only. The rules name real paths, each once, with a folder before what is in it.
   * One may be a link, which is then kept in a hidden folder.
   */
  rules: readonly Rule[];
  /** Without it, the network is open. */
  network?: ClosedNetwork;
}

export interface Sandbox {
  name: string;
  /** How its output begins when it could not start the command. */
  complaint: string;
  /** It can show one path in place of another, and a closed network has a loopback of its own. */
  hasNamespaces: boolean;
  /**
   * Folders of the user's that the system hands to programs whatever TMPDIR says. With a name in `variable`, it hands
   * them the folder of that name inside each.
   */
  systemFolders?: { temporary: string; cache: string; variable: string };
  /** Whether stand-ins in this folder can be layered over real folders. */
  canLayer(folder: string): Promise<boolean>;
  /** The command line that runs `argv` confined. */
  confine(argv: readonly string[], limits: Limits): string[];
}

export interface NoSandbox {
  why: string;
  fix: string;
  /** The system forbids what any sandbox needs, so an agent's own would fail too. */
  isForbidden?: boolean;
}

/** Tries the system's sandbox on an empty command. */
export type FindSandbox = (env: Env) => Promise<Sandbox | NoSandbox>;

export const rulesFor = (access: Rule["access"], paths: readonly (string | undefined)[]): Rule[] =>
  paths.flatMap((each) => (each ? [{ path: each, access }] : []));

/** A place of the user's that a program needs. */
export interface Place {
  path: string;
  /**
   * - `read`, `write`: the real one. Without namespaces, `variable` names it, unless the user has set that.
   * - `state`: an empty folder of the copy's own. Without namespaces, the real one.
   * - `cache`: an empty folder of the copy's own. Without namespaces, `variable` names it.
   * - `seed`: a part of a cache that starts with the user's content, where layers work.
   * - `layer`: the same, for what cannot be fetched again. Without layers, it is read-only.
   */
  use: "read" | "write" | "state" | "cache" | "seed" | "layer";
  variable?: string;
}

export const placesFor = (use: Place["use"], paths: readonly (string | undefined)[]): Place[] =>
  paths.flatMap((each) => (each ? [{ path: each, use }] : []));
