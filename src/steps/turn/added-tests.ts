import path from "node:path";
import type { NewFinding, TurnReport, TurnResult } from "../../engine/events.ts";
import { standingTests } from "../../engine/state.ts";
import type { AddedTest } from "../../engine/strength.ts";
import type { CommandResult } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import { compare, type Difference, editTree } from "../../git/trees.ts";
import { tryOffered, tryOfferedOnBase } from "../../judge/proofs/prove.ts";
import { findWeakenings } from "../../judge/weakened/find.ts";
import { setupChanges } from "../../judge/weakened/test-setup.ts";
import { pathKind } from "../../scope/rules.ts";
import { takeSnapshot } from "../../workspace/copies/snapshot.ts";
import { judging, rulesOf, subjectOf } from "../subject.ts";
import type { TurnAtWork } from "./at-work.ts";
import { commitTurn } from "./commit.ts";
import { withDefects } from "./defects.ts";
import { formatted } from "./format.ts";
import { keepLeftOut, type Omission, writtenBeside } from "./left-out.ts";
import { outcomeOf } from "./report.ts";
import { violationsOf } from "./scope.ts";

// The tests that a validator has written. gantry takes just those files from its copy, and runs each test itself.

interface Offer {
  test: AddedTest;
  /** Why it does not join the branch. */
  refusal?: string;
  result?: CommandResult;
}

const standing = (offers: readonly Offer[]): Offer[] => offers.filter(({ refusal }) => refusal === undefined);

/** By path: why a file is not one that the validator may add. */
async function refusals(
  { run, step, turn }: TurnAtWork,
  tree: string,
  changes: Difference[],
): Promise<Map<string, string>> {
  const rules = rulesOf(run);
  const isTest = (path: string): boolean => pathKind(rules)(path) === "test";
  const diff = new Diff(run.repo, turn.head, tree);
  const paths = changes.map(({ path }) => path);
  const setup = await setupChanges({ paths, rules, read: (wanted) => diff.read(wanted) });
  const weakenings = await findWeakenings(await diff.texts(changes), isTest);
  const violations = await violationsOf(run, { ...step, writes: ["new-tests"] }, tree, changes);
  return new Map([
    ...setup.map(({ path }) => [path, "it can act on other tests"] as const),
    ...weakenings.map(({ file = "", message }) => [file, message] as const),
    ...violations.map(({ path, why }) => [path, why] as const),
    ...paths.filter((path) => !isTest(path)).map((path) => [path, "it is not a test file"] as const),
  ]);
}

function refusalOf({ test: { files }, refusal }: Offer): NewFinding[] {
  const summary = `The validator's test ${files.join(", ")} was left out: ${refusal ?? ""}`;
  return refusal === undefined ? [] : [{ severity: "minor", area: "tests", summary }];
}

/** A test that passes or fails joins the branch. One that cannot run shows nothing, and is left out. */
export async function takeTests(at: TurnAtWork, account: TurnReport, signal: AbortSignal): Promise<TurnResult> {
  const { run, step, turn, copy } = at;
  const { git } = run.repo;
  const fromRoot = (file: string): string => path.relative(copy.folder, path.resolve(copy.folder, file));
  const known = standingTests(run.state).flatMap(({ files }) => files);
  const offers = (account.tests ?? [])
    .map(({ files, command, expect, ac }): Offer => ({
      test: { files: files.map(fromRoot), command, expect: expect || undefined, ac },
    }))
    .filter(({ test }) => !test.files.every((file) => known.includes(file)));
  const isOffered = ({ path: file }: { path: string }): boolean =>
    standing(offers).some(({ test }) => test.files.includes(file));

  const left = (await takeSnapshot(copy)).tree;
  const tidy = await formatted(run, copy, left, (await compare(git, turn.head, left)).filter(isOffered), signal);
  const offered = (await compare(git, turn.head, tidy)).filter(isOffered);
  const added = offered.filter((each) => !each.before);
  const beside = (await writtenBeside(at)).filter(isOffered);
  const treeNow = (): Promise<string> =>
    editTree(
      run.repo,
      turn.head,
      added.filter(isOffered).map(({ path: file, after }) => ({ path: file, entry: after })),
    );

  const refused = await refusals(at, await treeNow(), added);
  for (const offer of offers) {
    const whyNot = (file: string): string | undefined =>
      added.some((each) => each.path === file) || known.includes(file)
        ? refused.get(file)
        : "it is no new file that git tracks";
    const file = offer.test.files.find(whyNot);
    if (file !== undefined) offer.refusal = `${file}: ${whyNot(file) ?? ""}`;
  }

  const tried = standing(offers);
  const tree = await treeNow();
  const runs = await judging(run, turn.step, signal, (trees) =>
    tryOffered(
      trees,
      turn.head,
      tree,
      tried.map(({ test }) => test),
    ),
  );
  for (const [index, offer] of tried.entries()) {
    const [result, again = result] = runs[index] ?? [];
    offer.result = result;
    if (result?.kind !== again?.kind) offer.refusal = "it is flaky";
    else if (result?.refused) offer.refusal = result.refused.reason;
    else if (result?.kind !== "passed" && result?.kind !== "failed") offer.refusal = result?.why ?? "it did not run";
  }

  const failing = standing(offers).flatMap(({ test, result }) => (result?.kind === "failed" ? { test, result } : []));
  const onBase = await judging(run, turn.step, signal, async (trees) =>
    tryOfferedOnBase(trees, subjectOf(run, await treeNow()), failing),
  );
  for (const [index, { test }] of failing.entries()) Object.assign(test, { failed: true, isRegression: onBase[index] });

  const proven = (run.state.verdict?.proofs ?? []).flatMap(({ ac, result }) => (result === "proven" ? ac : []));
  const findings = [...withDefects(account.findings ?? [], failing, proven), ...offers.flatMap(refusalOf)];
  const tests = standing(offers).map(({ test }) => test);
  const judged = { ...account, outcome: outcomeOf(step, findings), findings, tests };
  const omitted = offered
    .filter((each) => each.before !== null || !isOffered(each))
    .map(({ path: file }): Omission => ({ path: file, why: "refused" }));
  const leftOut = await keepLeftOut(at, tidy, omitted, beside);
  if (!added.some(isOffered)) return { kind: "answered", account: { ...judged, tests: [] }, leftOut };
  return {
    kind: "answered",
    leftOut,
    account: judged,
    written: await commitTurn(run, turn, await treeNow(), account, []),
  };
}
