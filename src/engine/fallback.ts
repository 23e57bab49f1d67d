import type { TurnResult } from "./events.ts";
import type { Role } from "./pipeline.ts";
import { agentsFor, type Seat, type State } from "./state.ts";

/**
 * Passes the seat to the role's next agent when this one is rate-limited, unusable or out of attempts.
 * When none is left and one was only rate-limited, the seat waits for it. False if the result stands as it is.
 */
export function fallBack(state: State, seat: Seat, role: Role, result: TurnResult): boolean {
  const count = agentsFor(state, role).length;
  const crashedOut = result.kind === "crashed" && seat.crashes >= state.config.limits.crashes;
  if (count === 1 || !(crashedOut || result.kind === "rate-limited" || result.kind === "unusable")) return false;

  if (result.kind === "rate-limited") seat.limitedUntil = Math.min(seat.limitedUntil ?? Infinity, result.until);
  if (seat.fallbacks + 1 < count) seat.fallbacks += 1;
  else if (seat.limitedUntil === null) return false;
  else Object.assign(seat, { waitUntil: seat.limitedUntil, waits: seat.waits + 1, fallbacks: 0, limitedUntil: null });
  seat.crashes = 0;
  seat.setback = result.kept === undefined ? null : { reason: "another agent could not finish it", kept: result.kept };
  return true;
}
