// The green rule: when the checks on a forge count as passed. Silence is never a pass.

interface CiCheck {
  name: string;
  id: string;
  state: "passed" | "skipped" | "pending" | "failed" | "cancelled" | "approval";
  isExcused?: boolean;
  /** Only a job of the forge's own CI has one of these. */
  log?: unknown;
  rerun?: unknown;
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

/** In a pattern, `*` stands for any text. */
function isCalled(name: string, pattern: string): boolean {
  const parts = pattern.split(/\*+/).map((part) => part.replace(/[^\w ]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}$`).test(name);
}

export const isAmong = (name: string, patterns: readonly string[]): boolean =>
  patterns.some((pattern) => isCalled(name, pattern));

export function missingFrom(checks: readonly CiCheck[], required: readonly string[]): string[] {
  return required.filter((pattern) => !checks.some(({ name }) => isCalled(name, pattern)));
}

/** What the repository means by green. */
export interface CiStandard {
  ignore: readonly string[];
  required: readonly string[];
  /** Whether the repository does without a check that is not required. */
  isOptional: (name: string) => boolean;
}

/** The checks that decide. An optional one is left out where it would hold the run up. */
export function counted<T extends CiCheck>(all: readonly T[], { ignore, required, isOptional }: CiStandard): T[] {
  const checks = all
    .filter(({ name }) => !isAmong(name, ignore))
    .map((check): T => (check.isExcused && isAmong(check.name, required) ? { ...check, state: "failed" } : check));
  // A required job that only sums up others is skipped when one of them fails.
  const hidesFailure = checks.some(({ name, state }) => state === "skipped" && isAmong(name, required));
  return checks.filter((check) => {
    if (isAmong(check.name, required) || !isOptional(check.name)) return true;
    // A job ends by itself. A status from outside may be waiting for a person.
    if (check.state === "pending") return (check.log ?? check.rerun) !== undefined;
    return isRed(check) ? hidesFailure : check.state !== "approval";
  });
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
