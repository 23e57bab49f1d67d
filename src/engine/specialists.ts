// Reviewers that join a review only for the changes that match them. The check's verdict says which do.
import type { TurnReport } from "./events.ts";
import { type AgentStep, focusesOf, hasHandoff, seatOf, type Step } from "./pipeline.ts";
import type { State } from "./state.ts";

export function specialistAt(step: Step, focus: string | null): { blocks: boolean } | undefined {
  const all = (step.kind === "parallel" && step.specialists) || {};
  return focus !== null && Object.hasOwn(all, focus) ? all[focus] : undefined;
}

/** The step's seats, less the specialists that this change does not match. */
export function focusesFor({ verdict }: State, step: AgentStep): (string | null)[] {
  const isCalled = (focus: string | null): boolean => verdict?.specialists?.some(({ name }) => name === focus) ?? false;
  return focusesOf(step).filter((focus) => !specialistAt(step, focus) || isCalled(focus));
}

/** What a specialist that does not block has found is shown, and sends nothing back. */
export function asHeard(step: Step, focus: string | null, account: TurnReport): TurnReport {
  if (specialistAt(step, focus)?.blocks !== false) return account;
  const findings = account.findings?.map((finding) => ({ ...finding, advisory: true }));
  return { ...account, outcome: "approved", findings, wrongPatches: undefined };
}

/** The seat at which a specialist has approved the work as it is now. */
export function approvingSeat({ pipeline, approvals }: State, specialist: string): string | undefined {
  return Object.entries(pipeline.steps)
    .flatMap(([name, step]) => (hasHandoff(step, "review") ? [seatOf(name, specialist)] : []))
    .find((seat) => approvals.get(seat) === "approved");
}
