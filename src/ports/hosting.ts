import type { Config } from "../config/schema.ts";
import type { Env } from "../system/env.ts";
import { UserError } from "../system/errors.ts";
import type { Forge } from "./forge.ts";
import type { TicketReading } from "./ticket-files.ts";
import type { Issue, Tracker } from "./tracker.ts";

export type ForgeType = NonNullable<Config["forge"]["type"]>;

/** What says where a repository's forge and tracker are. */
export interface Site {
  config: Pick<Config, "forge" | "tracker">;
  /** The URL of the remote that has the base branch: as written, then as git rewrites it. */
  remote: string[];
  /** The same for a fork that the branches go to. */
  fork: string[];
  /** The shell command that git uses in place of `ssh`. */
  sshCommand?: string;
  env: Env;
}

export interface Patience {
  signal?: AbortSignal;
  /** Milliseconds that one request may spend waiting for a rate limit or between attempts. */
  wait: number;
  /** Milliseconds before the first retry. Each further one waits twice as long. */
  pause?: number;
}

/** A request that a forge or a tracker refused, or did not answer. */
export class ServiceError extends UserError {
  readonly status: number | undefined;
  /** It may pass by itself, and a write may have taken effect all the same. */
  readonly passing: boolean;

  constructor(what: string, details: { why?: string; fix: string; status?: number; passing?: boolean }) {
    super(what, details);
    this.status = details.status;
    this.passing = details.passing ?? false;
  }
}

export interface Hosting {
  /** The kind of forge that the remote is on, if any. */
  detect(site: Site): Promise<ForgeType | undefined>;
  /** Undefined for the `local` forge. Nothing is sent until a method is called. */
  forge(site: Site, patience: Patience): Forge | undefined;
  tracker(site: Site, patience: Patience): Tracker | undefined;
  readIssue(issue: Issue): TicketReading;
}
