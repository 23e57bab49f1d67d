import { oneLine } from "../system/text.ts";
import type { NewFinding } from "./events.ts";
import type { State } from "./state.ts";

// When another round cannot end differently, a person is asked instead.

/** Times, counts and ids differ between two runs that fail alike. */
const signatureOf = (findings: readonly NewFinding[]): string =>
  findings
    .map(({ summary, detail = "" }) =>
      `${summary}\n${detail}`.replace(
        /\b[\da-f]{40,}\b|[\d.]+ ?(?:m?s|sec\w*)\b|duration_ms:? [\d.]+|\d\d:\d\d[:.\d]*|seed \d+|\/tmp\/\S+/g,
        "",
      ),
    )
    .sort()
    .join("\n");

/** Call it with what gantry itself holds against the work in a step, before its earlier findings are closed. */
export function noteObjections(state: State, step: string, findings: readonly NewFinding[]): void {
  const signature = signatureOf(findings);
  const contested = state.unsettled.find(
    ({ by, response, summary }) =>
      by === "gantry" && response?.contested && findings.some((each) => each.summary === summary),
  );
  state.impasse = contested
    ? `an agent contests ${contested.id}, which gantry finds again: ${oneLine(contested.response?.response ?? "", 500)}`
    : findings.length > 0 && state.lastObjections.get(step) === signature
      ? `${step} has failed twice in the same way`
      : null;
  state.lastObjections.set(step, signature);
}
