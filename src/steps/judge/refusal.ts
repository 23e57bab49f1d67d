// Failed checks, in words.
import type { Result } from "../../catalog/check.ts";
import { placed } from "../../catalog/report/report.ts";
import type { Ending } from "../program.ts";

export const MOST_SHOWN = 20;

export function inWords({ problems }: Pick<Result, "problems">): string {
  const more = problems.length > MOST_SHOWN ? [`And ${problems.length - MOST_SHOWN} more.`] : [];
  return [...problems.slice(0, MOST_SHOWN).map(placed), ...more].join("\n");
}

/** For failures that only a person can mend. */
export function refusalOf(failed: readonly Result[]): Ending["problem"] {
  if (failed.length === 0) return undefined;
  const fixes = new Set(failed.flatMap(({ problems }) => problems.map(({ fix }) => fix)));
  const reason = failed.map((each) => `the check ${each.id} (${each.title}) fails: ${inWords(each)}`).join("\n");
  return { reason, fix: [...fixes].join(" ").replace(/\.$/, "") };
}
