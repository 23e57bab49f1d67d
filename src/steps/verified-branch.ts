// `verify` judges its own branch, which has the tester's changes. What gets merged is the branch that it was given.
import type { State } from "../engine/state.ts";
import type { Verdict } from "../engine/verdict.ts";
import { Diff } from "../git/diff.ts";
import { judge } from "../judge/judge.ts";
import { tryWithFilesUndone } from "../judge/proofs/prove.ts";
import type { Run } from "../run/context.ts";
import { shellWord } from "../system/text.ts";
import type { Trees } from "../workspace/trees.ts";
import type { Ending } from "./program.ts";
import { subjectOf } from "./subject.ts";

async function failingChecks(run: Run, theirs: string, verdict: Verdict, trees: Trees): Promise<string[]> {
  const only = verdict.checks.map(({ name }) => name);
  if (only.length === 0) return [];
  const { results } = await judge(subjectOf(run, theirs), trees, { only, isImplied: true });
  // A project whose first tests are the tester's has none to fail.
  return results
    .filter(({ result, foundNoTests }) => result === "failed" && !foundNoTests)
    .map(({ id, name = id }) => `the check ${name} fails`);
}

/** Runs the proofs with the files that the tester changed put back. No configured check may run those. */
async function failingProofs(run: Run, testers: Diff, files: string[], trees: Trees): Promise<string[]> {
  // A proof in a file that the tester added may need the tester's helpers, and is not the branch's to pass.
  const added = (await testers.paths()).filter((file) => !files.includes(file));
  const proofs = run.state.proofs.filter(({ command }) => !added.some((file) => command?.includes(file)));
  const [results, texts] = await Promise.all([tryWithFilesUndone(trees, testers, files, proofs), testers.read(files)]);
  const isTesters = (name: string): boolean =>
    texts.some(({ before, after }) => after?.includes(name) && !before?.includes(name));
  return proofs.flatMap(({ ac, expect }, index) => {
    const result = results[index]?.[0];
    if (result?.kind !== "failed" && result?.kind !== "load-error") return [];
    // Some runners fail when they are asked for a test that is not there. Only another test's failure counts then.
    const isAbsent = expect !== undefined && isTesters(expect) && (result.failure?.test ?? expect).includes(expect);
    return isAbsent ? [] : [`the proof of ${ac} fails (${result.why})`];
  });
}

export function unmendedProblem({ follows, branch, pr }: State, unmended: readonly string[]): Ending["problem"] {
  const theirs = pr?.url ?? follows?.ref.replace(/^refs\/(?:heads|remotes)\//, "") ?? "";
  return {
    reason: `the work passes only with the tester's changes on ${branch}. On ${theirs} itself, ${unmended.join("; ")}`,
    fix: `correct the tests on ${theirs}, or take the tester's there with git merge ${shellWord(branch)}`,
  };
}

/** What fails on the commit `theirs`, although `verdict` passes the head that the tester made of it. */
export async function unmendedOn(run: Run, theirs: string, verdict: Verdict, trees: Trees): Promise<string[]> {
  const testers = new Diff(run.repo, theirs, run.state.head);
  const differences = await testers.differences();
  if (differences.length === 0) return [];
  const checks = await failingChecks(run, theirs, verdict, trees);
  const mended = differences.filter(({ before }) => before).map(({ path }) => path);
  if (checks.length > 0 || mended.length === 0) return checks;
  const proofs = await failingProofs(run, testers, mended, trees);
  if (proofs.length > 0 || verdict.checks.some(({ result }) => result !== "skipped")) return proofs;
  return mended
    .filter((file) => run.state.explanations.has(file) || verdict.concerns.some(({ path }) => path === file))
    .map((file) => `${file} lacks the tester's correction, and no check shows that it passes without`);
}
