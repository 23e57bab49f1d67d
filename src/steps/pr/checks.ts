// The parts of a PR's text that `gantry check` reads again.
import { proofsToJudge } from "../../engine/requests.ts";
import { approvingSeat } from "../../engine/specialists.ts";
import type { State } from "../../engine/state.ts";
import type { Concern, Proof } from "../../engine/verdict.ts";
import { fitsCell } from "../../judge/text/proof-table.ts";
import { fence } from "../../system/fenced.ts";
import { printable } from "../../system/text.ts";
import { cell, code, plain } from "../markdown.ts";

const fits = ({ command, expect }: Proof): boolean => fitsCell(command ?? "") && fitsCell(expect ?? "");

export function commandCell(proof: Proof | undefined): string {
  if (!proof?.command) return "none";
  if (!fits(proof)) return "see below";
  return cell(code(proof.command) + (proof.expect === undefined ? "" : `, expecting ${code(proof.expect)}`));
}

export function longCommands(proofs: readonly Proof[]): object[] {
  return proofs
    .filter((proof) => proof.command !== null && !fits(proof))
    .flatMap(({ ac, command, expect }) => [
      { label: `${plain(ac)} runs`, block: fence(printable(command ?? ""), "sh") },
      ...(expect === undefined ? [] : [{ label: `${plain(ac)} expects`, block: fence(printable(expect), "text") }]),
    ]);
}

export const concernLine = ({ summary, explained }: Concern): string =>
  plain(`${summary} ${explained ?? "Nobody has explained it."}`);

/** An approval has no finding that sends work back: what is left is minor, or comes from one that does not block. */
function reports(state: State): object[] {
  return (state.verdict?.specialists ?? []).flatMap(({ name }) => {
    const seat = approvingSeat(state, name);
    if (seat === undefined) return [];
    const noted = state.unsettled.filter(({ reviewer }) => reviewer === seat).map(({ id }) => id);
    const left =
      noted.length === 0 ? "No finding stands." : `It noted ${noted.join(", ")}, which the table above shows.`;
    return [{ name: plain(name), report: `${code(seat)} has reviewed this change, and holds nothing back. ${left}` }];
  });
}

export function checkedParts(state: State): object {
  const { verdict, ticket, pipeline } = state;
  const passed = (verdict?.rules ?? []).filter(({ result }) => result === "passed");
  return {
    ticket: code(ticket.id),
    profile: code(pipeline.name),
    longCommands: longCommands(proofsToJudge(state)),
    passedRules: passed.map(({ title }) => title).join(", "),
    specialists: reports(state),
  };
}
