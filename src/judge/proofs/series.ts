// A proof that fails only some of the time without the change, as for a race. Each of its runs is a series.
import type { CommandResult } from "../../engine/verdict.ts";
import type { Trees } from "../../workspace/trees.ts";
import type { Experiment, Observation } from "../experiments/observation.ts";
import { observe, repeat } from "../experiments/observe.ts";
import { passes } from "./verdict.ts";

/** A test that fails less often than about one time in eight shows nothing in a series of this length. */
const MOST_ON_BASE = 30;
/** Before the head's series, and after it. */
const FAILURES_WANTED = [4, 1];
/** With as many as the base has at most, chance alone puts all five failures on its side at most one time in thirty. */
const HEAD_RUNS = 2 * MOST_ON_BASE;

const hasFailed = ({ proofs }: Observation): boolean => proofs.some((result) => !passes(result));

async function onBase(trees: Trees, experiment: Experiment, series: number): Promise<Observation> {
  const wanted = FAILURES_WANTED[series] ?? 1;
  const failed: Observation[] = [];
  for (let runs = 1; ; runs += 1) {
    const attempt = series * MOST_ON_BASE + runs;
    const seen = await observe(trees, { ...experiment, attempt }, { reuses: series === 0 ? "any" : "none" });
    if (seen.kind === "timeout") return seen;
    if (hasFailed(seen)) failed.push(seen);
    const count = `${failed.length} of ${runs} runs failed`;
    if (failed.length === wanted) return seen;
    if (runs === MOST_ON_BASE) {
      const tooRare = seen.proofs.map((result): CommandResult => ({ ...result, kind: "passed", why: `only ${count}` }));
      return { ...seen, proofs: tooRare };
    }
  }
}

/**
 * Observations that stand for whole series. One on the base fails if enough of its runs do, and the head has to pass
 * every time. Other variants, such as the hollow head, run once.
 */
export async function runSeries(trees: Trees, experiment: Experiment, times: number): Promise<Observation[]> {
  if (experiment.variant.place === "head") {
    const { first, last } = await repeat(trees, experiment, times > 1 ? HEAD_RUNS : 1, hasFailed);
    return times > 1 ? [first, last] : [first];
  }
  const all: Observation[] = [];
  for (let series = 0; series < times; series += 1) all.push(await onBase(trees, experiment, series));
  return all;
}
