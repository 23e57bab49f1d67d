// The rule that turns the runs of one proof command into its result.
import type { CommandResult, Proof, ProofVerdict } from "../../engine/verdict.ts";
import { anyPattern } from "../../toolchains/all.ts";
import type { Doubt } from "./doubts.ts";

export interface Runs {
  head: CommandResult[];
  /** With the head's tests: one run before the head's, and one after. */
  base: CommandResult[];
  /** On the head with its changed functions made to fail. Absent if it was not needed, or nothing could be hollowed. */
  hollow?: CommandResult;
  /** Why the hollow head could show nothing, though it was needed. */
  notHollowed?: string;
  /** On the base without the tests that need a new name. Only for a test that could not load there, and needs none. */
  trimmed?: CommandResult;
  /** The base's files in the head's copy, committed on top of the head. Only for a proof that may ask where it runs. */
  disguised?: CommandResult;
  doubts?: readonly Doubt[];
}

/** How a test, or the mock that it sets up, fails when a name does not exist yet. */
const MISSING_NAME = anyPattern("missingName");

export const passes = (result: CommandResult): boolean => result.kind === "passed";
/** A runner's message often leaves out the values, or ends just before them. */
export function whatFailed({ why, failure: { expected, got } = {} }: CommandResult): string {
  if (expected === undefined || got === undefined || (why.includes(expected) && why.includes(got))) return why;
  return `${why.replace(/:?(?: [+-] (?:actual|expected))*$/, "")}: expected ${expected}, got ${got}`;
}

/** Other tests of the same command do not speak for the one that the proof names. */
const staysGreen = (result: CommandResult): boolean => passes(result) || result.expectedPassed === true;
const isSilent = ({ kind }: CommandResult): boolean => kind === "timeout" || kind === "missing-command";

/** Whether a run on the base can be the red half of a proof. */
export function isRed(result: CommandResult): boolean {
  return !staysGreen(result) && !isSilent(result) && result.kind !== "skipped" && result.kind !== "no-tests";
}

const turnedGreen = ({ head, base }: Runs): boolean =>
  head.every(passes) && !base.some((result) => staysGreen(result) || isSilent(result));

/** Even an empty test would have "failed" there. */
export const neverRanOnBase = ({ base }: Runs): boolean => base.some(({ kind }) => kind !== "failed");

/** Whether the base's failure leaves it open that the proof never runs the change. */
export function needsHollow(runs: Runs): boolean {
  const { base, doubts = [] } = runs;
  const lackedName = base.some(({ why }) => MISSING_NAME.test(why));
  return turnedGreen(runs) && (neverRanOnBase(runs) || lackedName || doubts.length > 0);
}

export const needsDisguise = (runs: Runs): boolean => turnedGreen(runs) && runs.doubts?.includes("side") === true;

export function judgeProof(proof: Proof, runs: Runs): ProofVerdict {
  if (proof.command === null) return { ...proof, result: proof.deferred ? "deferred" : "judged" };
  const { hollow } = runs;
  const head = runs.head.find((result) => !passes(result)) ?? runs.head[0];
  const base = runs.base.find(staysGreen) ?? runs.base.find(isSilent) ?? runs.base.at(-1);
  const seen = { ...proof, head, base, hollow };

  if (!head || !passes(head)) {
    const flips = runs.head.some(passes);
    return {
      ...seen,
      result: "failed",
      ...(flips && { flaky: true, note: "flaky: it both passed and failed on the head" }),
    };
  }
  if (!base || isSilent(base)) return { ...seen, result: "holds", note: "the base gave no evidence" };
  if (staysGreen(base)) {
    const flips = runs.base.some((result) => !staysGreen(result) && !isSilent(result));
    return {
      ...seen,
      result: "holds",
      ...(flips && { flaky: true, note: "flaky: it both passed and failed on the base" }),
    };
  }
  if (runs.trimmed && staysGreen(runs.trimmed)) {
    const note = "it passes without the change, once the tests that need a new name are left out";
    return { ...seen, base: runs.trimmed, result: "holds", note };
  }
  if (runs.disguised && staysGreen(runs.disguised)) {
    const note =
      "it also passes without the change in a checkout that looks like the head's, so it tests where it runs";
    return { ...seen, result: "holds", note };
  }
  if (runs.doubts?.includes("script") && (base.tests?.failed ?? 0) > 0 && !head.tests) {
    const note =
      "the change edits a script that starts the tests, and the runner that reports on the base no longer does";
    return { ...seen, result: "holds", note };
  }
  if (!needsHollow(runs)) return { ...seen, result: "proven" };

  const failsHollow = hollow && !staysGreen(hollow) && (hollow.kind === "failed" || hollow.kind === "not-shown");
  if (failsHollow) return { ...seen, result: "proven" };
  // A criterion can be about the text itself, so a proof that reads it is shown for what it is, and not refused.
  if (!neverRanOnBase(runs) && runs.doubts?.includes("source")) {
    const note = "weak evidence: the proof reads the source, and nothing shows that it runs it";
    return { ...seen, result: "proven", weak: true, note };
  }
  if (hollow && staysGreen(hollow)) {
    const note = "it also passes with the changed functions made to fail, so it never runs them";
    return { ...seen, result: "holds", note };
  }
  if (!neverRanOnBase(runs) && runs.notHollowed === undefined) return { ...seen, result: "proven" };
  const onBase = neverRanOnBase(runs) ? "the test cannot run on the base" : "the test may only look for a name";
  const why = hollow
    ? "nor with the changed functions made to fail"
    : runs.notHollowed === undefined
      ? "and the change has no function that could be made to fail"
      : `and the changed functions were not made to fail, since ${runs.notHollowed}`;
  return { ...seen, result: "proven", weak: true, note: `weak evidence: ${onBase}, ${why}` };
}
