import type { Usage } from "../engine/events.ts";

const FIGURES = ["usd", "inputTokens", "outputTokens", "premiumRequests"] as const;

/** A figure that neither has stays unknown. For those in `totals`, the later one already holds the earlier. */
export function addUsage(
  earlier: Usage | undefined,
  later: Usage | undefined,
  totals: readonly (keyof Usage)[] = [],
): Usage | undefined {
  if (!earlier || !later) return earlier ?? later;
  const usage: Usage = {};
  for (const figure of FIGURES) {
    if ((earlier[figure] ?? later[figure]) === undefined) continue;
    const before = earlier[figure] ?? 0;
    const after = later[figure] ?? 0;
    usage[figure] = totals.includes(figure) ? Math.max(before, after) : before + after;
  }
  return usage;
}
