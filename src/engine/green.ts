// The green rule: when the checks on a forge count as passed. Silence is never a pass.

interface CiCheck {
  name: string;
  id: string;
  state: "passed" | "skipped" | "pending" | "failed" | "cancelled" | "approval";
}

export interface Read {
  /** Milliseconds since the checks were given cause to start. */
  at: number;
  /** Null where the forge could not be read, or did not yet have the head. */
  checks: readonly CiCheck[] | null;
}

export interface GreenRules {
  window: number;
  cap: number;
  required: readonly string[];
}

export type CiState = "wait" | "green" | "none" | "failed" | "approval" | "pending";

export const isRed = ({ state }: CiCheck): boolean => state === "failed" || state === "cancelled";

export function missingFrom(checks: readonly CiCheck[], required: readonly string[]): string[] {
  return required.filter((name) => !checks.some((check) => check.name === name));
}

const print = (checks: readonly CiCheck[]): string =>
  checks
    .map(({ name, id, state }) => JSON.stringify([name, id, state]))
    .sort()
    .join();

/** What the newest read means, given the one before it. `pending` is a wait that has reached its cap. */
export function weigh(
  previous: Read | undefined,
  { at, checks }: Read,
  { window, cap, required }: GreenRules,
): CiState {
  const isComplete = checks?.every(({ state }) => state !== "pending");
  if (checks && isComplete && previous?.checks && print(previous.checks) === print(checks)) {
    // No check that appears later can undo a failure.
    if (checks.some(isRed)) return "failed";
    if (previous.at >= window) {
      if (checks.some(({ state }) => state === "approval")) return "approval";
      if (checks.length === 0) return "none";
      if (missingFrom(checks, required).length === 0) return "green";
    }
  }
  // Two reads after the window are always waited for, however short the cap.
  if (at < cap || (previous?.at ?? -1) < window) return "wait";
  return checks?.some(isRed) ? "failed" : checks?.some(({ state }) => state === "approval") ? "approval" : "pending";
}
