// What the agent is told of past runs, within a limit.
import type { RunHistory } from "../../run/setbacks.ts";
import { oneLine } from "../../system/text.ts";

/** In characters, for all setbacks together. */
export const MOST_BRIEFING = 60_000;
const LONGEST_SETBACK = 500;
const MOST_EXAMPLES = 3;

export interface Briefing {
  lines: string[];
  /** Setbacks for which there was no room. */
  leftOut: number;
}

/** Setbacks in the same words make one line. What most runs have met comes first, and then the newest. */
export function briefingOf(runs: readonly RunHistory[]): Briefing {
  const groups = new Map<string, { count: number; examples: Map<string, string> }>();
  for (const { run, head, setbacks } of runs.toSorted((one, other) => other.at.localeCompare(one.at))) {
    for (const setback of setbacks) {
      const said = `${setback.kind}: ${JSON.stringify(oneLine(setback.text, LONGEST_SETBACK))}`;
      const group = groups.get(said) ?? { count: 0, examples: new Map<string, string>() };
      group.count += 1;
      group.examples.set(run, `${run} at ${setback.head.slice(0, 10)}, ending at ${head.slice(0, 10)}`);
      groups.set(said, group);
    }
  }
  const briefing: Briefing = { lines: [], leftOut: 0 };
  let room = MOST_BRIEFING;
  for (const [said, group] of [...groups].sort(([, one], [, other]) => other.examples.size - one.examples.size)) {
    const examples = [...group.examples.values()];
    const more = examples.length > MOST_EXAMPLES ? `; and ${examples.length - MOST_EXAMPLES} more runs` : "";
    const line = `- ${said} (${examples.slice(0, MOST_EXAMPLES).join("; ")}${more})`;
    room -= line.length + 1;
    if (room < 0) briefing.leftOut += group.count;
    else briefing.lines.push(line);
  }
  return briefing;
}
