// Every increment is in place: all their proofs run together on the top, and a feature's one PR is delivered.
import type { Event, Merged } from "../../engine/events.ts";
import { ownsPull } from "../../engine/state.ts";
import type { Run } from "../../run/context.ts";
import { pushBranch } from "../../run/publishing/branch.ts";
import { UserError } from "../../system/errors.ts";
import type { Remedy } from "../../system/remedy.ts";
import { mergeBase } from "../base.ts";
import { handIn } from "../forge/hand-in.ts";
import type { Ending } from "../program.ts";
import { featureOf } from "./documents.ts";
import { registerStack } from "./graphite.ts";
import type { JudgedTop } from "./top.ts";

/** Judges a feature's top wherever the run's checks are done. */
export type TopJudge = (run: Run, step: string, head: string, signal: AbortSignal) => Promise<JudgedTop>;

function takeBase({ state }: Run, merged: Merged): Event {
  if (!merged.conflicts) return { type: "base-merged", merged, tip: state.head };
  throw new UserError(`merging ${state.baseBranch} gives a conflict in ${merged.conflicts.join(", ")}`, {
    fix: `merge ${state.baseBranch} into ${state.branch} yourself`,
  });
}

export async function finish(
  run: Run,
  step: string,
  head: string,
  signal: AbortSignal,
  checkTop: TopJudge,
): Promise<Event> {
  const { state } = run;
  const { children, delivery, top: known } = featureOf(state);
  const ended = (ending: Ending): Event => ({ type: "program-ended", step, ...ending });
  const isStack = delivery !== "branch";
  const merged = isStack || state.baseMerged ? undefined : await mergeBase(run);
  if (merged) return takeBase(run, merged);

  const last = children.findLast(({ outcome }) => outcome === "placed")?.run;
  const mend =
    isStack && last
      ? `gantry revise ${last} "<what to mend>"`
      : `commit a correction to ${isStack ? state.baseBranch : state.branch}, then: gantry resume ${state.run}`;
  const remedies: Remedy[] = isStack && last ? [] : [{ type: "resume" }];
  const blocked = (reason: string, more: Partial<Ending> = {}): Event =>
    ended({ ...more, outcome: "blocked", problem: { reason, fix: mend, remedies, cause: "children" } });
  if (known?.head !== head) {
    const { top, failures } = await checkTop(run, step, head, signal);
    return failures.length > 0 ? blocked(failures.join("\n")) : { type: "children-changed", children, top };
  }
  if (isStack) await registerStack(run);
  if (isStack || !ownsPull(state) || state.head === state.base) {
    if (!isStack) await pushBranch(run);
    return ended({ outcome: "executed" });
  }

  const handedIn = await handIn(run, signal);
  if (!("outcome" in handedIn)) return takeBase(run, handedIn.merged);
  const { outcome, findings = [], ...rest } = handedIn;
  // Somebody has pushed, which the next sync takes in.
  if (outcome === "merged") return { type: "children-changed", children };
  if (outcome === "failed")
    return blocked(findings.map(({ summary, detail }) => `${summary}\n${detail ?? ""}`).join("\n"), rest);
  return ended({ ...rest, outcome: outcome === "delivered" ? "executed" : outcome });
}
