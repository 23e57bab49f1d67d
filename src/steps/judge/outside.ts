// Proofs for a branch that belongs to no run here. They get the judge copies that a run's would.
import type { Config } from "../../config/schema.ts";
import { RECORD_VERSION } from "../../engine/events.ts";
import { initialState } from "../../engine/state.ts";
import type { Proof, ProofVerdict } from "../../engine/verdict.ts";
import type { Workshop } from "../../run/context.ts";
import { inThrowawayCopies } from "../../run/throwaway.ts";
import { Change } from "./change.ts";
import { inJudgingTurn, Judge } from "./judge.ts";
import { proveAll } from "./proofs.ts";

const NAME = "check";

export interface Outside {
  config: Config;
  base: string;
  head: string;
  baseBranch: string;
}

export function proveOutside(
  workshop: Workshop,
  outside: Outside,
  proofs: Proof[],
  signal: AbortSignal,
): Promise<ProofVerdict[]> {
  const state = initialState({
    ...{ type: "started", version: RECORD_VERSION, run: NAME, id: NAME, branch: NAME, allowedPaths: [], ...outside },
    pipeline: { name: NAME, start: NAME, shape: null, requireProven: true, steps: {} },
    ticket: { id: NAME, title: "", body: "", criteria: [], source: null },
  });
  return inThrowawayCopies(workshop, state, async (run) => {
    const change = await Change.between(run, outside.base, outside.head);
    const judge = new Judge(run, "proof", signal);
    return run.secrets.maskProse(await inJudgingTurn(run, signal, () => proveAll(judge, change, proofs, null)));
  });
}
