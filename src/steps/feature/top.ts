// Judges the commit that has every increment of a feature.
import type { Top } from "../../engine/feature.ts";
import type { Run } from "../../run/context.ts";
import { subjectOf } from "../judge/catalog.ts";
import { Change } from "../judge/change.ts";
import { runChecks } from "../judge/checks.ts";
import { Judge } from "../judge/judge.ts";
import { featureOf } from "./documents.ts";
import { builtIncrements, decidedIn, proofsOf } from "./increments.ts";

/** Returns what fails, in words. */
export async function judgeTop(
  run: Run,
  step: string,
  head: string,
  signal: AbortSignal,
): Promise<{ top: Top; failures: string[] }> {
  const { state } = run;
  const judge = new Judge(run, step, signal);
  const change = await Change.between(run, state.base, head);
  const isBranch = featureOf(state).delivery === "branch";
  const built = builtIncrements(run);
  const all = proofsOf(built);
  const shown = await judge.show(
    change.headSide,
    all.map((proof, index) => ({ ...proof, ac: String(index) })),
  );
  const proofs = all.map((proof, index) => {
    const showing = shown.get(String(index));
    return showing && showing.kind !== "passed" ? { ...proof, result: "failed" as const, note: showing.why } : proof;
  });
  // A stack's top has had its checks in its own run. A branch has since taken in the base.
  const checks = isBranch ? await runChecks(judge, change, subjectOf(run), true) : [];
  const failures = [
    ...proofs
      .filter(({ result }) => result === "failed")
      .map(
        ({ ac, increment, command, note }) =>
          `${ac} of increment ${increment} (${command ?? ""}) fails with all increments together: ${note ?? ""}`,
      ),
    ...checks
      .filter(({ verdict }) => verdict.result === "failed")
      .map(({ verdict }) => `the check ${verdict.name} ${verdict.why ?? "fails"}`),
  ];
  return { top: { head, proofs, decided: isBranch ? decidedIn(built) : undefined }, failures };
}
