// Whether all that fails in a command on the head is old.
import { purposeOf } from "../../config/detect/work.ts";
import { Diff } from "../../git/diff.ts";
import { checkoutFiles } from "../../git/repo.ts";
import { workingTree } from "../../git/trees.ts";
import { surplus } from "../../system/surplus.ts";
import { runnerOf } from "../../toolchains/results/asking.ts";
import { type Call, Trees, type Variant } from "../../workspace/trees.ts";
import type { Subject } from "../check.ts";
import { compareRuns, type Delta, idOf } from "../experiments/compare.ts";
import type { Failure, Observation } from "../experiments/observation.ts";
import { observe, repeat } from "../experiments/observe.ts";
import { addedLines, removedLines } from "../lines.ts";
import { testsAndSources, untouchedBase } from "../variants.ts";
import {
  type Baseline,
  baselineOf,
  listed,
  peel,
  type Peeling,
  whyBroken,
  whyIncomparable,
  withoutFigures,
} from "./old-failures.ts";
import { reachesChange } from "./reach.ts";
import { type Stage, stageAlone, stagesOf } from "./stages.ts";
import type { Source } from "./take-out.ts";

export interface Comparison {
  subject: Subject & { diff: Diff };
  trees: Trees;
  head: Variant;
  call: Call;
  /** The same command as the base can run it. */
  baseCall: Call;
  /** How often a new failure may be tried, in case it is flaky. */
  tries: number;
}

export type Excuse =
  /** `old` is empty if it passed when it was run again. */
  | { kind: "excused"; old: Failure[]; undecided: number }
  | { kind: "new"; failures: Failure[]; old: Failure[]; seen: Observation; isBaseRed: boolean }
  | { kind: "incomparable"; why: string; baseline: Baseline };

/** The base, with its files under the names that the head gives them. */
async function renamed(diff: Diff, failures: readonly Failure[]): Promise<Failure[]> {
  const moves = (await diff.files()).flatMap(({ path, from }) => (from === undefined ? [] : [{ from, path }]));
  const move = (text: string): string => moves.reduce((moved, { from, path }) => moved.replaceAll(from, path), text);
  return failures.map((each) => ({ ...each, name: move(each.name), file: each.file && move(each.file) }));
}

/**
 * A checkout has variables and untracked files that a copy lacks, and the base may pass with those. But they may also
 * hold a build of the head. So there a failure is old only if the base has it both without those files and with them.
 */
async function baselineFor({ subject, trees, baseCall: call }: Comparison): Promise<Baseline> {
  const variant = untouchedBase(subject.diff.base);
  if (!subject.inCheckout) return baselineOf({ trees, variant, call });
  const bare = await baselineOf({ trees, variant: { ...variant, likeCheckout: "variables" }, call });
  const hasFiles = (await checkoutFiles(subject.diff.git, "--others", "--directory")).length > 0;
  if (!hasFiles || !bare.first.failed || whyIncomparable(bare.first) !== undefined) return bare;
  const full = await baselineOf({ trees, variant: { ...variant, likeCheckout: "files" }, call });
  const inBoth = (one: Failure[], other: Failure[]): Failure[] =>
    compareRuns({ failures: one, list: [] }, { failures: other, list: [] }).same;
  return {
    ...full,
    old: inBoth(bare.old, full.old),
    last: { ...full.last, failures: inBoth(bare.last.failures, full.last.failures) },
    isBroken: bare.isBroken || full.isBroken,
  };
}

/** The failures that nothing excuses, whatever the base does: a proof's test, and a file that would have tested the change. */
async function neverOld({ subject }: Comparison, failures: readonly Failure[]): Promise<Failure[]> {
  const expected = subject.proofs?.list.flatMap(({ expect }) => expect ?? []) ?? [];
  const isProof = ({ title, name }: Failure): boolean => expected.some((text) => text === title || text === name);
  const found = failures.filter(isProof);
  for (const each of failures)
    if (each.kind === "load" && (each.file === undefined || (await reachesChange(subject, each.file))))
      found.push(each);
  return found;
}

/** The tests that ran on the base and no longer do, less those that the change's tests have dropped or renamed. */
async function lostTests({ subject }: Comparison, before: Observation, after: Observation): Promise<Failure[]> {
  const { tests } = await testsAndSources(subject.diff, subject.paths);
  const edits = tests.filter((test) => removedLines(test).length > 0);
  const titleOf = (name: string): string =>
    before.list.find((each) => each.name === name)?.title.replace(/\[.*/, "") ?? "";
  const wasEdited = (name: string): boolean =>
    edits.some((test) => name.includes(test.path) || test.before?.includes(titleOf(name)));
  return compareRuns(before, after)
    .lost.filter((name) => !wasEdited(name))
    .map((name) => ({
      kind: "test",
      name: name === "" ? "fewer tests run than on the base" : `${name} no longer runs`,
      message: "",
    }));
}

const stagesFor = ({ subject, call }: Comparison): Promise<Stage[]> => stagesOf(subject.diff, call);

/** No figure can be taken out. It is excused only where nothing was left to run after it. */
async function endsWithFigure(comparison: Comparison, { failures, lastLine, tests }: Observation): Promise<boolean> {
  const [only, ...more] = await stagesFor(comparison);
  if (!only || more.length > 0) return false;
  const isRunner = runnerOf(only.call) !== undefined || purposeOf(only.call) === "unit";
  return isRunner || (tests === undefined && failures.some(({ message }) => message === lastLine));
}

/** The change's own lines stay, since a later phase of the tool has yet to see them. A linter that is called directly has none. */
async function deletable(comparison: Comparison): Promise<Source["mayDelete"]> {
  const { diff } = comparison.subject;
  const stages = await stagesFor(comparison);
  if (stages.every(({ call }) => ["lint", "format"].includes(purposeOf(call) ?? ""))) return () => true;
  const changes = await diff.read(await diff.paths());
  return (file, lines) => {
    const change = changes.find(({ path }) => path === file);
    const own = new Set(change ? addedLines(change).map(({ text }) => text) : []);
    const deleted = lines.trim().split("\n");
    return deleted.length === 1 || !deleted.some((line) => own.has(line.trim()));
  };
}

async function headInCopy({ head, subject }: Comparison): Promise<Variant> {
  if (head.place !== "checkout") return head;
  const { git, repo } = subject.diff;
  const commit = await git(["rev-parse", "HEAD"]);
  return { place: "head", label: "head", commit, tree: await workingTree(repo), likeCheckout: "files" };
}

async function excuseWhole(comparison: Comparison, first: Observation): Promise<Excuse> {
  const { subject, trees, head, call, tries } = comparison;
  const baseline = await baselineFor(comparison);
  const incomparable = (why: string): Excuse => ({ kind: "incomparable", why, baseline });
  if (baseline.isBroken) return incomparable(whyBroken(baseline));
  const figures = baseline.last.failures.filter(({ kind }) => kind === "figure");
  const old = await renamed(subject.diff, [...baseline.old, ...figures]);
  const flaky = new Set((await renamed(subject.diff, baseline.flaky)).map(idOf));

  let unexcused: Failure[] = [];
  const compareWithOld = (seen: Observation, taken: readonly Failure[]): Delta => {
    const left = surplus(old, taken, (each) => (each.kind === "diagnostic" ? idOf(each) + each.message : idOf(each)));
    return compareRuns({ failures: left, list: [] }, seen);
  };
  const start = old.length > 0 ? await headInCopy(comparison) : head;
  const look: Peeling["look"] = async (variant, taken) => {
    const newIn = (seen: Observation): Failure[] => {
      const { altered, added } = compareWithOld(seen, taken);
      return [...altered, ...added];
    };
    // A test that is flaky on the base gets one more try.
    const isEnough = (seen: Observation, attempt: number): boolean =>
      !seen.failed ||
      (newIn(seen).length === 0 && whyIncomparable(seen) === undefined) ||
      attempt >= tries + Number(seen.failures.length > 0 && newIn(seen).every((each) => flaky.has(idOf(each))));
    const place = taken.length === 0 ? head : variant;
    const { all, last } = await repeat(trees, { variant: place, call }, tries + 1, isEnough);
    // Nothing resets a checkout, so a second run there may pass on what the first has left.
    const isInDoubt =
      place.place === "checkout" && all.length > 1 && (!last.failed || newIn(last).length < newIn(first).length);
    const seen = isInDoubt ? await observe(trees, { variant: await headInCopy(comparison), call }) : last;
    const { same } = compareWithOld(seen, taken);
    unexcused = [...newIn(seen), ...(await neverOld(comparison, same))];
    const goesOn = unexcused.length === 0 && whyIncomparable(seen) === undefined;
    return { seen, next: goesOn ? withoutFigures(same) : [] };
  };
  // A table's other cases go with the failing one. They were all run only if the runner goes on after that many failures.
  const objects: Peeling["objects"] = async ({ doubled }, before) => {
    if (!doubled) return undefined;
    const twice = await observe(trees, {
      variant: { ...doubled.variant, label: "head with its failing cases twice" },
      call,
    });
    const testsOf = ({ failures }: Observation): number => failures.filter(({ kind }) => kind === "test").length;
    const goesOn = testsOf(twice) >= testsOf(before) + doubled.failures;
    return goesOn ? undefined : "the runner stops at a failing case of a test, and so hides its other cases";
  };
  const mayDelete = old.length > 0 ? await deletable(comparison) : () => false;
  const peeled = await peel({ trees, variant: start, call, method: baseline.method, mayDelete, look, objects });
  const { last, taken } = peeled;
  const isBaseRed = baseline.first.failed;

  // Where the base could not be made green, what it would have shown next is not known.
  const isUnknown =
    baseline.obstacle !== undefined &&
    unexcused.length > 0 &&
    !baseline.last.failures.every((each) => flaky.has(idOf(each)));
  const { same } = compareWithOld(last, taken);
  if (isUnknown) {
    const { altered, added } = compareRuns(
      { failures: await renamed(subject.diff, [...baseline.last.failures, ...baseline.old]), list: [] },
      last,
    );
    const failures = [...altered, ...added];
    return failures.length > 0
      ? { kind: "new", failures, old: [], seen: last, isBaseRed }
      : incomparable(baseline.obstacle ?? "");
  }
  if (unexcused.length > 0)
    return {
      kind: "new",
      failures: unexcused,
      old: [...taken, ...same.filter((each) => !unexcused.includes(each))],
      seen: last,
      isBaseRed,
    };
  const obstacle = peeled.obstacle ?? (last.failed ? whyIncomparable(last) : undefined);
  if (obstacle !== undefined) return incomparable(obstacle);
  if (last.failed && !(await endsWithFigure(comparison, last)))
    return incomparable(`later steps may not have run after this: ${listed(last.failures)}`);

  const excused = [...taken, ...last.failures];
  const lost = excused.length > 0 ? await lostTests(comparison, baseline.last, last) : [];
  if (lost.length > 0) return { kind: "new", failures: lost, old: excused, seen: first, isBaseRed };
  const hasTests = excused.some(({ kind }) => kind === "test" || kind === "load");
  return { kind: "excused", old: excused, undecided: hasTests ? baseline.undecided : 0 };
}

/** Where the whole cannot be made green, as with an old lint error before an old failing test, each stage may be. */
export async function excuse(comparison: Comparison, first: Observation): Promise<Excuse> {
  const whole = await excuseWhole(comparison, first);
  if (whole.kind !== "incomparable" || whole.baseline.isBroken || whyIncomparable(first) !== undefined) return whole;
  const stages = comparison.call.args ? [] : await stagesFor(comparison);
  if (stages.length < 2) return whole;

  const all: Excuse = { kind: "excused", old: [], undecided: 0 };
  for (const index of stages.keys()) {
    const call = { ...comparison.call, line: stageAlone(stages, index) };
    const seen = await observe(comparison.trees, { variant: comparison.head, call });
    const own = seen.failed ? await excuseWhole({ ...comparison, call, baseCall: call }, seen) : undefined;
    if (own && own.kind !== "excused") return own;
    all.old.push(...(own?.old ?? []));
    all.undecided += own?.undecided ?? 0;
  }
  // Its stages pass one by one, so only the whole can be judged.
  return all.old.length > 0 ? all : whole;
}
