import { oneLine } from "../system/text.ts";
import type { NewFinding } from "./events.ts";
import { raise } from "./findings.ts";
import { firstStep } from "./graph.ts";
import { writesCode } from "./pipeline.ts";
import { type Probed, type ProbeDifference, unaskedIn } from "./probes.ts";
import { type Finding, maxRounds, type State } from "./state.ts";

// A difference that no criterion asks for goes to the developer once. It blocks nothing, and the PR shows what remains.

/** Why the work goes back. */
export const SIDE_EFFECTS = "differences that no criterion asks for";

function findingFor({ about, command, before, after, isUnstable }: ProbeDifference): NewFinding {
  return {
    severity: "major",
    area: "code",
    probe: command,
    summary: `No criterion asks for this difference: ${oneLine(about, 200)}. Undo it, or give the reason for it in your response, which the PR shows.`,
    detail: `${command}\n\nWithout the change:\n${before}\n\nWith it${isUnstable ? ", and not the same each time" : ""}:\n${after}`,
  };
}

/** The finding with which a difference went to the developer, if it has. */
export const findingAbout = ({ findings }: State, { command }: ProbeDifference): Finding | undefined =>
  findings.find(({ probe }) => probe === command);

/** `movesOn`: nothing else sends the work back, so these do. The first such return costs no round. */
export function takeProbed(state: State, probed: Probed, movesOn: boolean): void {
  state.probed = probed;
  const fresh = unaskedIn(probed).filter((each) => !findingAbout(state, each));
  const hasRoom = !state.wasProbeReturned || state.round < maxRounds(state);
  if (fresh.length === 0 || !hasRoom || firstStep(state.pipeline, writesCode) === undefined) return;
  raise(state, fresh.map(findingFor), "tester", null);
  if (movesOn) state.interruptions.add("side-effects");
}
