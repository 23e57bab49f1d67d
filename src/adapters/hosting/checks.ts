import type { Check } from "../../ports/forge.ts";

/** A state that a later release of the forge adds is never taken for a pass. */
export function stateFrom(states: Record<string, Check["state"]>, word: string): Check["state"] {
  return (Object.hasOwn(states, word) ? states[word] : undefined) ?? "pending";
}

/** Of the entries with one key, the one with the highest id. */
export function newestBy<T extends { id: number }>(entries: readonly T[], key: (entry: T) => unknown): T[] {
  const sorted = [...entries].sort((one, other) => one.id - other.id);
  return [...new Map(sorted.map((entry) => [key(entry), entry])).values()];
}
