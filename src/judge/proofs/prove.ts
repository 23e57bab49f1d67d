// Runs proofs on the variants that decide them.
import { posix } from "node:path";
import pMap from "p-map";
import type { AddedTest } from "../../engine/strength.ts";
import type { CommandResult, EarlierProof, Proof, ProofVerdict, Trial } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import type { FileChange } from "../../git/trees.ts";
import type { Rules } from "../../scope/rules.ts";
import { allSettled } from "../../system/batches.ts";
import { ignoring } from "../../system/errors.ts";
import { loadShell } from "../../toolchains/syntax/shell.ts";
import { SetupFailed } from "../../workspace/copies/install.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import type { Trees, Variant } from "../../workspace/trees.ts";
import type { Subject } from "../check.ts";
import { findTest } from "../commands/find-test.ts";
import type { Experiment, Failure } from "../experiments/observation.ts";
import { observe, repeat, type Terms } from "../experiments/observe.ts";
import {
  baseWithTests,
  disguised,
  headOf,
  hollowHead,
  sealedHead,
  testsAndSources,
  treeFrom,
  trimmedBase,
  untouchedBase,
  withEarlierTests,
} from "../variants.ts";
import { isScript } from "../weakened/test-setup.ts";
import { doubtsAbout } from "./doubts.ts";
import { runSeries } from "./series.ts";
import { judgeProof, needsDisguise, needsHollow, neverRanOnBase, passes, type Runs } from "./verdict.ts";

/** One for each distinct command, to be read for every proof that names it. */
export function experimentsFor(variant: Variant, proofs: readonly Pick<Proof, "command" | "expect">[]): Experiment[] {
  return [...new Set(proofs.flatMap(({ command }) => command ?? []))].map((line) => ({
    variant,
    call: { line },
    expected: proofs.filter(({ command }) => command === line).map(({ expect }) => expect),
  }));
}

export interface Repeats {
  times?: number;
  /** Default: all. */
  isWanted?: (index: number) => boolean;
}

export type NamedTest = Pick<Failure, "name" | "title" | "file">;

/** Gives each of some proofs the results of its runs on a variant. */
export type ProofRunner = (variant: Variant, repeats?: Repeats) => Promise<CommandResult[][]>;

/** For each proof, the results of its runs. The base's first run may be the one from before the developer's turn. */
export async function runProofs(
  trees: Trees,
  variant: Variant,
  proofs: readonly Pick<Proof, "command" | "expect" | "repeated">[],
  { times = 1, isWanted = () => true }: Repeats = {},
): Promise<CommandResult[][]> {
  const results = proofs.map((): CommandResult[] => []);
  const termsOf = (attempt: number): Terms => ({
    reuses: variant.place === "base" && attempt === 1 ? "any" : "passed",
  });
  const runOne = async (experiment: Experiment): Promise<void> => {
    const own = [...proofs.keys()].filter((index) => proofs[index]?.command === experiment.call.line);
    if (!own.some(isWanted)) return;
    const isRepeated = own.some((index) => proofs[index]?.repeated);
    const all = isRepeated
      ? await runSeries(trees, experiment, times)
      : (await repeat(trees, experiment, times, undefined, termsOf)).all;
    for (const [place, index] of own.entries())
      if (isWanted(index)) results[index] = all.flatMap((seen) => seen.proofs[place] ?? []);
  };
  await allSettled(experimentsFor(variant, proofs).map(runOne));
  return results;
}

/** It fails, and nothing in its output is of a test, an assertion or a file that cannot load. */
const failsUnseen = ({ kind, tests, failure }: CommandResult): boolean =>
  kind === "failed" && !tests && (failure?.test ?? failure?.expected) === undefined;

/** One run of each proof on the base with the head's tests, before there is a change to judge. */
export async function tryOnBase(trees: Trees, diff: Diff, rules: Rules, proofs: readonly Proof[]): Promise<Trial> {
  const side = await baseWithTests(diff, rules);
  const results = await runProofs(trees, side, proofs);
  const { tests } = await testsAndSources(diff, rules);
  const namesNewTest = ({ command, expect }: Proof): boolean =>
    tests.some(
      ({ path, before, after }) =>
        command?.includes(posix.basename(path)) === true ||
        (expect !== undefined && after?.includes(expect) === true && !before?.includes(expect)),
    );
  // A command that fails just so where its new tests are missing never came to them, as with a mistyped option.
  const isInDoubt = (index: number): boolean => {
    const proof = proofs[index];
    const result = results[index]?.[0];
    return !!proof && !!result && failsUnseen(result) && namesNewTest(proof);
  };
  const bare = await runProofs(trees, untouchedBase(diff.base), proofs, { isWanted: isInDoubt });
  const tried = proofs.flatMap((proof, index) =>
    (results[index] ?? []).map((showing) => {
      const [without] = bare[index] ?? [];
      const isUnstarted = without?.kind === showing.kind && without.why === showing.why;
      return { ...proof, showing, isUnstarted: isUnstarted || undefined };
    }),
  );
  return { base: side.commit, tree: side.tree, proofs: tried };
}

/** Runs the proofs that need it on the hollow head. A failure there counts only if the seal is not its cause. */
async function tryHollow(trees: Trees, diff: Diff, hollow: Variant, run: ProofRunner, all: Runs[]): Promise<void> {
  const { impossible, cutsOff } = await sealOf(trees.workspace);
  const needed = all.map(needsHollow);
  const isWanted = (index: number): boolean => needed[index] === true;
  const results = (impossible === undefined && (await run(hollow, { isWanted }).catch(ignoring(SetupFailed)))) || [];
  const hasFailed = (index: number): boolean => results[index]?.some((each) => !passes(each)) === true;
  const controls = cutsOff === undefined ? [] : await run(sealedHead(diff), { isWanted: hasFailed });
  for (const [index, runs] of all.entries()) {
    if (!needed[index]) continue;
    const [result] = results[index] ?? [];
    if (!result) runs.notHollowed = impossible ?? "setup fails on such code";
    else if (controls[index]?.every(passes) === false) runs.notHollowed = cutsOff;
    else runs.hollow = result;
  }
}

/** Runs on the trimmed base each proof that is `doubted`, if its own test is whole there. */
async function tryTrimmed(
  diff: Diff,
  { withTests, sources }: { withTests: string; sources: FileChange[] },
  doubted: readonly (NamedTest | undefined)[],
  run: ProofRunner,
): Promise<CommandResult[][]> {
  const trimmed = doubted.some(Boolean) ? await trimmedBase(diff, withTests, sources) : undefined;
  if (!trimmed) return [];
  // What is left of a command would pass, and say nothing of a test that is gone.
  const isWhole = async (test: NamedTest | undefined): Promise<boolean> => {
    const own = test && (await findTest(diff.git, withTests, { ...test, kind: "test", message: "" }));
    const cuts = trimmed.files.find(({ path }) => path === own?.file)?.cuts ?? [];
    return !!own && !cuts.some(({ start, end }) => start < own.deleted.end && own.deleted.start < end);
  };
  const wanted = await pMap(doubted, isWhole, { concurrency: 4 });
  const isWanted = (index: number): boolean => wanted[index] === true;
  return (wanted.includes(true) && (await run(trimmed.variant, { isWanted }).catch(ignoring(SetupFailed)))) || [];
}

/**
 * Base, head, head, base, then the hollow head and the disguised and trimmed bases where they are needed. In this order,
 * a command that remembers its earlier runs or alternates cannot look red on one side and green on the other.
 * `named` has the test that each proof stands for, where it stands for one.
 */
export async function proveAll(
  trees: Trees,
  diff: Diff,
  rules: Rules,
  proofs: readonly Proof[],
  run: ProofRunner = (variant, repeats) => runProofs(trees, variant, proofs, repeats),
  named = proofs.map(({ expect }): NamedTest | undefined => (expect ? { name: expect, title: expect } : undefined)),
): Promise<ProofVerdict[]> {
  await loadShell();
  const baseSide = await baseWithTests(diff, rules);
  const { tests, sources } = await testsAndSources(diff, rules);
  const changed = { tests, sources: sources.map(({ path }) => path), scripts: (await diff.paths()).filter(isScript) };
  const onBase = await run(baseSide);
  const onHead = await run(headOf(diff), { times: 2 });
  // One green run on the base already decides that it only holds.
  const isOpen = (index: number): boolean =>
    onHead[index]?.every(passes) === true &&
    onBase[index]?.some((each) => passes(each) || each.kind === "timeout") === false;
  const again = await run(baseSide, { times: 2, isWanted: isOpen });
  const commands = new Set(proofs.flatMap(({ command }) => command ?? []));
  const doubts = new Map([...commands].map((command) => [command, doubtsAbout(command, changed)]));
  const all = proofs.map(({ command }, index): Runs => ({
    head: onHead[index] ?? [],
    base: (isOpen(index) ? again : onBase)[index] ?? [],
    doubts: command === null ? [] : doubts.get(command),
  }));

  const hollow = all.some(needsHollow) ? await hollowHead(diff, sources) : undefined;
  if (hollow) await tryHollow(trees, diff, hollow, run, all);
  if (all.some(needsDisguise)) {
    const wanted = all.map(needsDisguise);
    const results = await run(await disguised(diff, baseSide.tree), {
      isWanted: (index) => wanted[index] === true,
    });
    for (const [index, runs] of all.entries()) runs.disguised = results[index]?.[0];
  }
  const runsOf = (index: number): Runs => all[index] ?? { head: [], base: [] };
  const doubted = proofs.map((proof, index) =>
    neverRanOnBase(runsOf(index)) && judgeProof(proof, runsOf(index)).result === "proven" ? named[index] : undefined,
  );
  const trimmed = await tryTrimmed(diff, { withTests: baseSide.tree, sources }, doubted, run);
  return proofs.map((proof, index) => judgeProof(proof, { ...runsOf(index), trimmed: trimmed[index]?.[0] }));
}

/** Runs tests that a validator offers, twice each, on `tree`: the head with their files. */
export function tryOffered(
  trees: Trees,
  head: string,
  tree: string,
  tests: readonly AddedTest[],
): Promise<CommandResult[][]> {
  return runProofs(trees, { place: "head", label: "head with the validator's tests", commit: head, tree }, tests, {
    times: 2,
  });
}

/** Whether each of these tests, which failed with that result, passes on the base. The subject's head has their files. */
export async function tryOfferedOnBase(
  trees: Trees,
  { diff, paths }: Subject & { diff: Diff },
  tests: readonly { test: AddedTest; result: CommandResult }[],
): Promise<boolean[]> {
  if (tests.length === 0) return [];
  const variant = await baseWithTests(diff, paths);
  const tried = tests.map(async ({ test: { command, expect }, result }) => {
    // The ticket may be about a hang.
    const timeLimit = 3 * (result.ms ?? 0) + 30_000;
    const { proofs } = await observe(trees, { variant, call: { line: command }, expected: [expect] }, { timeLimit });
    return proofs.some((each) => passes(each) || each.expectedPassed);
  });
  await allSettled(tried);
  return Promise.all(tried);
}

/** Runs proofs on the head with some files as they were before the change. */
export async function tryWithFilesUndone(
  trees: Trees,
  diff: Diff,
  files: string[],
  proofs: readonly Proof[],
): Promise<CommandResult[][]> {
  const tree = await treeFrom(diff, "head", { fromOther: files });
  return runProofs(trees, { ...headOf(diff), label: "head with the branch's own tests", tree }, proofs);
}

/** Why the test that once proved a criterion fails on this head, if it has been rewritten since and does. */
export async function whyEarlierProofFails(
  { diff, paths }: Subject & { diff: Diff },
  trees: Trees,
  earlier: EarlierProof,
  now: Proof | undefined,
): Promise<string | undefined> {
  const variant = await withEarlierTests(diff, new Diff(diff.repo, earlier.base, earlier.head), paths);
  if (!variant && now?.command === earlier.command && now.expect === earlier.expect) return undefined;
  const [result] = (await runProofs(trees, variant ?? headOf(diff), [earlier])).flat();
  return result && !passes(result) && !result.expectedPassed ? result.why : undefined;
}
