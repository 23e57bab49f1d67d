// What the probes have shown, and the exported names that changed.
import { type Probed, type ProbeDifference, unaskedIn } from "../../engine/probes.ts";
import { findingAbout } from "../../engine/side-effects.ts";
import type { State } from "../../engine/state.ts";
import { plural } from "../../system/text.ts";
import { code, codeBlock, plain } from "../markdown.ts";
import { fillTemplate } from "../template.ts";

function view(state: State, difference: ProbeDifference): object {
  const { about, command, before, after, isUnstable, saved = [] } = difference;
  const reason = findingAbout(state, difference)?.response?.response;
  const isShort = [before, after].every((text) => text !== "" && text.length <= 120 && !text.includes("\n"));
  return {
    about: plain(about, 300),
    command: !command.includes("\n") && code(command),
    script: command.includes("\n") && codeBlock(command, "sh"),
    files: (state.probes.find((each) => each.command === command)?.files ?? [])
      .map(({ path }) => code(path))
      .join(", "),
    isUnstable,
    saved: saved.map(({ name }) => code(name)).join(", "),
    inline: before !== after && isShort && { before: code(before), after: code(after) },
    blocks: before !== after && !isShort && { before: codeBlock(before, "text"), after: codeBlock(after, "text") },
    reason: reason && plain(reason, 600),
  };
}

function tally({ differences, same, unstable, unrun, notTried }: Probed): string {
  if (notTried !== undefined) return `The validator's ${plural(unrun, "probe")} did not run, since ${plain(notTried)}.`;
  const asked = differences.filter(({ ac }) => ac !== undefined).length;
  const parts = [
    same > 0 && `${same} showed no change`,
    asked > 0 && `${asked} changed as a criterion asks`,
    unstable > 0 && `${unstable} gave no steady output without the change`,
    unrun > 0 && `${unrun} failed alike on both sides, could not run or printed nothing`,
  ];
  const all = differences.length + same + unstable + unrun;
  const results = parts.filter(Boolean).join(", ");
  return `gantry ran the validator's ${plural(all, "probe")} without the change and with it${results && `: ${results}`}.`;
}

const listed = (assets: string, state: State, differences: readonly ProbeDifference[]): string =>
  fillTemplate(assets, "differences.md", { differences: differences.map((each) => view(state, each)) }).trim();

/** For the top of the PR. False if nothing was measured. */
export function sideEffectsView(assets: string, state: State): object | false {
  const { probed, verdict } = state;
  const exported = (verdict?.exports ?? []).map(({ file, message }) => `${code(file)}: ${plain(message)}`);
  if (!probed && exported.length === 0) return false;
  return { unasked: listed(assets, state, unaskedIn(probed)), exported, tally: probed && tally(probed) };
}

/** By criterion: the differences that it asks for. */
export function askedDifferences(assets: string, state: State): object[] {
  return state.ticket.criteria.flatMap(({ id }) => {
    const own = (state.probed?.differences ?? []).filter(({ ac }) => ac === id);
    const summary = `${plain(id)}: ${plural(own.length, "difference")} that it asks for`;
    return own.length === 0 ? [] : { summary, list: listed(assets, state, own) };
  });
}
