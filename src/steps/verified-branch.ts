// `verify` judges its own branch, which has the tester's changes. What gets merged is the branch that it was given.
import type { Verdict } from "../engine/verdict.ts";
import { Diff } from "../git/diff.ts";
import { judge } from "../judge/judge.ts";
import { runProofs } from "../judge/proofs/prove.ts";
import { headOf, treeFrom } from "../judge/variants.ts";
import type { Run } from "../run/context.ts";
import type { Trees } from "../workspace/trees.ts";
import { subjectOf } from "./subject.ts";

async function failingChecks(run: Run, theirs: string, verdict: Verdict, trees: Trees): Promise<string[]> {
  const only = verdict.checks.map(({ name }) => name);
  if (only.length === 0) return [];
  const { results } = await judge(subjectOf(run, theirs), trees, { only, isImplied: true });
  // A project whose first tests are the tester's has none to fail.
  return results
    .filter(({ result, seen }) => result === "failed" && seen?.kind !== "no-tests")
    .map(({ id, name = id }) => `the check ${name} fails`);
}

/** Runs the proofs with the files that the tester changed put back. No configured check may run those. */
async function failingProofs(run: Run, testers: Diff, files: string[], trees: Trees): Promise<string[]> {
  const tree = await treeFrom(testers, "head", { fromOther: files });
  const variant = { ...headOf(testers), label: "head with the branch's own tests", tree };
  // A proof in a file that the tester added may need the tester's helpers, and is not the branch's to pass.
  const added = (await testers.paths()).filter((file) => !files.includes(file));
  const proofs = run.state.proofs.filter(({ command }) => !added.some((file) => command?.includes(file)));
  const [results, texts] = await Promise.all([runProofs(trees, variant, proofs), testers.read(files)]);
  const isTesters = (name: string): boolean =>
    texts.some(({ before, after }) => after?.includes(name) && !before?.includes(name));
  return proofs.flatMap(({ ac, expect }) => {
    const result = results.get(ac);
    if (result?.kind !== "failed" && result?.kind !== "load-error") return [];
    // Some runners fail when they are asked for a test that is not there. Only another test's failure counts then.
    const isAbsent = expect !== undefined && isTesters(expect) && (result.failure?.test ?? expect).includes(expect);
    return isAbsent ? [] : [`the proof of ${ac} fails (${result.why})`];
  });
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
