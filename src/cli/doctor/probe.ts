import type { Config } from "../../config/schema.ts";
import type { Repo } from "../../git/repo.ts";
import { asUserError, inFull } from "../../system/errors.ts";
import type { World } from "../world.ts";

/** A `problem` would stop a run. A `warning` may not. */
export type Diagnosis = { name: string; detail: string } & (
  { status: "ok" | "skipped" } | { status: "warning" | "problem"; fix: string }
);

/** `repo` and `config` are missing where they cannot be read, which a probe of their own reports. */
export interface Patient {
  world: World;
  repo?: Repo;
  config?: Config;
  options: { checks: boolean; json?: boolean };
}

export type Probe = (patient: Patient) => Promise<Diagnosis[]>;

/** An error that the user can fix becomes a problem, and the other probes still run. */
export async function diagnose(name: string, look: () => Diagnosis[] | Promise<Diagnosis[]>): Promise<Diagnosis[]> {
  try {
    return await look();
  } catch (error) {
    const known = asUserError(error);
    if (!known) throw error;
    return [{ name, status: "problem", detail: inFull(known), fix: known.fix }];
  }
}
