import type { NewFinding, TurnReport } from "../../engine/events.ts";
import { edgeFor } from "../../engine/pipeline.ts";
import { maxRounds } from "../../engine/state.ts";
import type { WrongPatch } from "../../engine/strength.ts";
import { TESTS_AT_FAULT } from "../../engine/validate.ts";
import { tryPatches } from "../../judge/strength/patches.ts";
import { judging, subjectOf } from "../subject.ts";
import type { TurnAtWork } from "./at-work.ts";
import { outcomeOf } from "./report.ts";

// A reviewer's doubt about the tests, as an experiment.

function findingFor({ ac, file, from, to, why }: WrongPatch, sendsBack: boolean): NewFinding {
  const marked = (text: string, mark: string): string => text.replace(/^/gm, mark);
  return {
    severity: sendsBack ? "major" : "minor",
    area: "tests",
    saidOnce: true,
    summary: `The tests of ${ac} also pass with a wrong version of ${file}: ${why}`,
    detail: `gantry ran them with this patch. Add a test, from the ticket, that fails with it. Leave the code as it is.\n\n${marked(from, "- ")}\n${marked(to, "+ ")}`,
  };
}

/** The tester is shown one patch for each criterion in a run, and none that would spend the last round. */
export async function withPatchesTried(
  { run, step, turn }: TurnAtWork,
  account: TurnReport,
  signal: AbortSignal,
): Promise<TurnReport> {
  const { state } = run;
  const isKnown = ({ file, from, to }: WrongPatch): boolean =>
    state.wrongPatches.some((each) => each.file === file && each.from === from && each.to === to);
  const patches = state.ticket.criteria.flatMap(
    ({ id }) => account.wrongPatches?.find((each) => each.ac === id && !isKnown(each)) ?? [],
  );
  const proofs = [...(state.verdict?.proofs ?? state.proofs), ...(state.verdict?.added ?? [])];
  const wrongPatches = await judging(run, turn.step, signal, (trees) =>
    tryPatches(subjectOf(run), trees, proofs, patches),
  );

  const canGoBack =
    state.round < maxRounds(state) &&
    (edgeFor(step, TESTS_AT_FAULT) ?? edgeFor(step, "changes_requested"))?.costsRound === true;
  const wasShown = ({ ac }: WrongPatch): boolean =>
    state.wrongPatches.some((each) => each.ac === ac && each.result === "passes");
  const findings = [
    ...(account.findings ?? []),
    ...wrongPatches
      .filter(({ result }) => result === "passes")
      .map((patch) => findingFor(patch, canGoBack && !wasShown(patch))),
  ];
  return { ...account, outcome: outcomeOf(step, findings), findings, wrongPatches };
}
