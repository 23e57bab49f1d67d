// The only way from the judge to a process.
import type { Refusal } from "../../engine/verdict.ts";
import { UserError } from "../../system/errors.ts";
import { readOutput } from "../../toolchains/results/read.ts";
import { reuseKey } from "../../workspace/reuse.ts";
import type { Trees } from "../../workspace/trees.ts";
import { type Variant } from "../../workspace/trees.ts";
import type { Problem } from "../check.ts";
import { untouchedBase } from "../variants.ts";
import { type Experiment, isUntouchedBase, type Observation, observationOf } from "./observation.ts";
import { type Reuse, storedOr } from "./store.ts";

export interface Terms {
  /** Default: `passed`, since a failure blames or excuses. */
  reuses?: Reuse;
  /** In milliseconds, where that is less than `limits.stepTime`. */
  timeLimit?: number;
}

/**
 * Whether the runner has reported a failure of each expected test. A test that fails often skips its clean-up, and the
 * server or timer that it leaves keeps the command from ending.
 */
async function showsFailure(log: string, { call, expected = [] }: Experiment): Promise<boolean> {
  const { list } = await readOutput({ log, reports: [], code: 1, command: call.line });
  // A runner that retries names a test again.
  const passed = new Set(list.flatMap(({ name, outcome }) => (outcome === "passed" ? name : [])));
  const failed = list.filter(({ name, outcome }) => outcome === "failed" && !passed.has(name));
  return expected.every((expect = "") => failed.some(({ name }) => name.includes(expect)));
}

export async function observe(trees: Trees, experiment: Experiment, terms: Terms = {}): Promise<Observation> {
  const { variant, call, expected, looksFor, report, attempt = 1 } = experiment;
  const { reuses = "passed", timeLimit } = terms;
  const isDecided = expected && ((log: string) => showsFailure(log, experiment));
  const measure = async (): Promise<Observation> => {
    const seen = await trees.run(variant, call, { timeLimit, isDecided }, (ended) => observationOf(ended, experiment));
    if (seen.serverFailure !== undefined && !variant.isWrong) await requireServersOnBase(trees);
    return seen;
  };

  const key = await reuseKey(trees.workspace, {
    tree: [{ ...variant, label: undefined }, trees.workspace.settings.base],
    command: [call, expected, looksFor, report, experiment.keepsOutput],
  });
  return storedOr(
    trees,
    { key, attempt, reuses, isShared: isUntouchedBase(variant) && !experiment.keepsOutput },
    measure,
  );
}

/** A server that fails is the change's fault only if it starts on the base. */
async function requireServersOnBase(trees: Trees): Promise<void> {
  const variant: Variant = { ...untouchedBase(trees.workspace.settings.base), label: "base" };
  const why = await trees.run(variant, { line: ":" }, {}, ({ serverFailure }) => Promise.resolve(serverFailure));
  if (why === undefined) return;
  throw new UserError("a server does not start on the untouched base", {
    why,
    fix: "correct it under worktree.servers in .gantry/config.yaml, or have an agent try with gantry doctor --fix",
    remedies: [{ type: "reload" }],
  });
}

/** Runs an experiment up to `times` times, and stops once the newest observation `isEnough`. This is how flakiness shows. */
export async function repeat(
  trees: Trees,
  experiment: Experiment,
  times: number,
  isEnough: (newest: Observation, attempt: number) => boolean = () => false,
  termsOf: (attempt: number) => Terms = () => ({}),
): Promise<{ all: Observation[]; first: Observation; last: Observation }> {
  const first = await observe(trees, experiment, termsOf(1));
  const all = [first];
  let last = first;
  while (all.length < times && last.kind !== "timeout" && !isEnough(last, all.length)) {
    const attempt = all.length + 1;
    last = await observe(trees, { ...experiment, attempt }, termsOf(attempt));
    all.push(last);
  }
  return { all, first, last };
}

/** For a command that failed after the sandbox had refused it something. No agent can mend that. */
export const refusalProblem = (what: string, { reason, fix, remedies }: Refusal): Problem => ({
  area: "person",
  message: `${what}, and ${reason}`,
  fix,
  remedies,
});
