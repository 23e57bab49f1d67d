import { profileOf } from "../../config/profile.ts";
import type { Top } from "../../engine/feature/feature.ts";
import type { Subject } from "../../judge/check.ts";
import { judge } from "../../judge/judge.ts";
import { refusalOf, resultOf } from "../../judge/report/report.ts";
import type { Run } from "../../run/context.ts";
import { resolutionsIn } from "../resolutions.ts";
import { judging, subjectOf } from "../subject.ts";
import { checksIn } from "../verdict.ts";
import { featureOf } from "./documents.ts";
import { builtIncrements, decidedIn, proofsOf } from "./increments.ts";

// Judges the commit that has every increment of a feature.

export interface JudgedTop {
  top: Top;
  /** What fails, in words. */
  failures: string[];
}

export async function judgeTop(run: Run, step: string, head: string, signal: AbortSignal): Promise<JudgedTop> {
  const built = builtIncrements(run);
  const all = proofsOf(built);
  const decided = decidedIn(built);
  const own = subjectOf(run, head);
  const subject: Subject = {
    ...own,
    selected: built.length > 0 ? built.map(({ state }) => profileOf(state.pipeline)) : own.selected,
    skippedChecks: [run, ...built].flatMap(({ state }) => [...state.skippedChecks]),
    tickets: built.map(({ state }) => state.ticket),
    paths: { ...own.paths, allowed: [...own.paths.allowed, ...decided.allowedPaths] },
    // Each was proven against the base in its own run.
    proofs: {
      list: all.map((proof) => ({ ...proof, ac: `${proof.ac} of increment ${proof.increment}` })),
      only: "head",
    },
    explain: ({ file, kind, message }) =>
      decided.concerns.find((each) => each.path === file && each.kind === kind && each.summary.includes(message))
        ?.explained,
  };
  // A stack's top has had its checks in its own run. A branch has since taken in the base, and perhaps a person's commits.
  const isBranch = featureOf(run.state).delivery === "branch";
  const report = await judging(run, step, signal, (trees) =>
    judge(subject, trees, isBranch ? { stage: "check" } : { only: ["proof"] }),
  );

  const results = resultOf(report, "proof")?.proofs ?? [];
  const proofs = all.map((proof, index) =>
    results[index]?.result === "failed"
      ? { ...proof, result: "failed" as const, note: results[index].head?.why }
      : proof,
  );
  // Each increment was held to the size limit, and the whole is as large as its plan makes it.
  const others = report.results.filter(({ id, size }) => id !== "proof" && !size);
  const failures = [
    ...proofs
      .filter(({ result }) => result === "failed")
      .map(
        ({ ac, increment, command, note }) =>
          `${ac} of increment ${increment} (${command ?? ""}) fails with all increments together: ${note ?? ""}`,
      ),
    ...others.flatMap((each) => refusalOf([each])?.reason ?? []),
  ];
  if (!isBranch) return { top: { head, proofs }, failures };
  const { checks, rules, concerns } = checksIn(report);
  const resolutions = await resolutionsIn(own.diff);
  return { top: { head, proofs, checks, rules, resolutions, decided: { ...decided, concerns } }, failures };
}
