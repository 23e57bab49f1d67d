import pMap from "p-map";
import type { CommandResult, Proof, ProofVerdict, Trial } from "../../engine/verdict.ts";
import { Diff } from "../../git/diff.ts";
import type { Rules } from "../../scope/rules.ts";
import { allSettled } from "../../system/batches.ts";
import { readOutput } from "../../toolchains/results/read.ts";
import { SetupFailed } from "../../workspace/copies/install.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import { type Finished, Trees, type Variant } from "../../workspace/trees.ts";
import { observe, runOnce } from "../observe.ts";
import { baseWithTests, disguised, headOf, hollowHead, sealedHead, testsAndSources } from "../variants.ts";
import { isScript } from "../weakened/test-setup.ts";
import { doubtsAbout } from "./doubts.ts";
import { judgeProof, needsDisguise, needsHollow, passes, type Runs } from "./verdict.ts";

/**
 * Whether the runner has reported a failure of each expected test. A test that fails often skips its clean-up, and the
 * server or timer that it leaves keeps the command from ending.
 */
async function showsFailure(log: string, command: string, expected: readonly (string | undefined)[]): Promise<boolean> {
  const { list } = await readOutput({ log, reports: [], code: 1, command });
  // A runner that retries names a test again.
  const passed = new Set(list.flatMap(({ name, outcome }) => (outcome === "passed" ? name : [])));
  const failed = list.filter(({ name, outcome }) => outcome === "failed" && !passed.has(name));
  return expected.every((expect = "") => failed.some(({ name }) => name.includes(expect)));
}

/** Runs each distinct command once, and reads it for every proof that names it. By criterion. `pass` tells a repeat that is meant from one that is not. */
export async function runProofs(
  trees: Trees,
  variant: Variant,
  proofs: readonly Proof[],
  pass = 1,
): Promise<Map<string, CommandResult>> {
  const results = new Map<string, CommandResult>();
  const runOne = async (line: string): Promise<void> => {
    const own = proofs.filter(({ command }) => command === line);
    const expected = own.map(({ expect }) => expect);
    const isDecided = (log: string): Promise<boolean> => showsFailure(log, line, expected);
    const read = async (finished: Finished): Promise<CommandResult[]> => {
      const hung = finished.end.kind === "idle" && (await isDecided(finished.log));
      const ended: Finished = hung ? { ...finished, end: { kind: "exited", code: 1 } } : finished;
      const readFor = async (expect?: string): Promise<CommandResult> => {
        const { result } = await observe(ended, expect);
        return { ...result, ...(hung && { why: `${result.why}; it then hung` }), evidence: finished.evidence() };
      };
      return pMap(expected, readFor, { concurrency: 1 });
    };
    const inputs = ["proof", variant.place, variant.commit, variant.tree, variant.sealed, line, expected, pass];
    const seen = await runOnce(trees, inputs, () => trees.run(variant, { line, isDecided }, read));
    for (const [index, { ac }] of own.entries()) if (seen[index]) results.set(ac, seen[index]);
  };
  await allSettled([...new Set(proofs.flatMap(({ command }) => command ?? []))].map(runOne));
  return results;
}

/** Runs on the base the proofs that `earlier` has not already tried on this very tree. */
export async function tryOnBase(
  trees: Trees,
  side: Variant & { tree: string },
  proofs: readonly Proof[],
  earlier: Trial | null,
): Promise<Trial> {
  // A command that was missing may have been installed since.
  const usable =
    earlier?.tree === side.tree ? earlier.proofs.filter(({ showing }) => showing.kind !== "missing-command") : [];
  const known = ({ command, expect }: Proof): CommandResult | undefined =>
    usable.find((each) => each.command === command && each.expect === expect)?.showing;
  const fresh = await runProofs(
    trees,
    side,
    proofs.filter((proof) => !known(proof)),
  );
  const tried = proofs.flatMap((proof) => {
    const showing = fresh.get(proof.ac) ?? known(proof);
    return showing ? [{ ...proof, showing }] : [];
  });
  return { base: side.commit, tree: side.tree, proofs: tried };
}

/**
 * Base, head, head, base, then the hollow head and the disguised base where they are needed. In this order,
 * a command that remembers its earlier runs or alternates cannot look red on one side and green on the other.
 */
export async function proveAll(
  trees: Trees,
  diff: Diff,
  rules: Rules,
  proofs: readonly Proof[],
  trial: Trial | null,
): Promise<ProofVerdict[]> {
  const baseSide = await baseWithTests(diff, rules);
  const tried = await tryOnBase(trees, baseSide, proofs, trial);
  const { tests, sources } = await testsAndSources(diff, rules);
  const changed = { tests, sources: sources.map(({ path }) => path), scripts: (await diff.paths()).filter(isScript) };
  const all = proofs.map((proof) => {
    const runs: Runs = {
      head: [],
      base: tried.proofs.filter(({ ac }) => ac === proof.ac).map(({ showing }) => showing),
      doubts: proof.command === null ? [] : doubtsAbout(proof.command, changed),
    };
    return { proof, runs };
  });
  const runOn = async (
    side: Variant,
    wanted: (runs: Runs) => boolean,
    note: (runs: Runs, showing: CommandResult) => unknown,
    pass = 1,
  ): Promise<void> => {
    const results = await runProofs(
      trees,
      side,
      all.flatMap(({ proof, runs }) => (wanted(runs) ? [proof] : [])),
      pass,
    );
    for (const { proof, runs } of all) {
      const showing = results.get(proof.ac);
      if (showing) note(runs, showing);
    }
  };
  const timedOut = (results: CommandResult[]): boolean => results.some(({ kind }) => kind === "timeout");

  for (let pass = 1; pass <= 2; pass += 1) {
    await runOn(
      headOf(diff),
      ({ head }) => !timedOut(head),
      (runs, showing) => runs.head.push(showing),
      pass,
    );
  }
  await runOn(
    baseSide,
    // One green run on the base already decides that it only holds.
    ({ head, base }) => head.every(passes) && !timedOut(base) && !base.some(passes),
    (runs, showing) => runs.base.push(showing),
    2,
  );
  const hollowSide = all.some(({ runs }) => needsHollow(runs)) ? await hollowHead(diff, sources) : undefined;
  if (hollowSide) {
    const { impossible, cutsOff } = await sealOf(trees.workspace);
    const notTried = (runs: Runs, why: string | undefined): unknown =>
      Object.assign(runs, { hollow: undefined, notHollowed: why });
    try {
      if (impossible === undefined) await runOn(hollowSide, needsHollow, (runs, showing) => (runs.hollow = showing));
    } catch (error) {
      if (!(error instanceof SetupFailed)) throw error;
    }
    for (const { runs } of all)
      if (needsHollow(runs) && !runs.hollow) notTried(runs, impossible ?? "setup fails on such code");
    if (cutsOff !== undefined) {
      const hasFailed = ({ hollow }: Runs): boolean => hollow !== undefined && !passes(hollow);
      await runOn(sealedHead(diff), hasFailed, (runs, control) => passes(control) || notTried(runs, cutsOff));
    }
  }
  if (all.some(({ runs }) => needsDisguise(runs))) {
    await runOn(await disguised(diff, baseSide.tree), needsDisguise, (runs, showing) => (runs.disguised = showing));
  }
  return all.map(({ proof, runs }) => judgeProof(proof, runs));
}
