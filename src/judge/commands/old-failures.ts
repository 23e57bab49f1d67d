// An old failure is excused by a green run. Two equal lists of failures show nothing, since both runs may have stopped
// at the same place. So the old ones are taken out of the tree, until the unchanged command passes.
import { readFiles } from "../../git/trees.ts";
import { ignoring } from "../../system/errors.ts";
import { surplus } from "../../system/surplus.ts";
import { firstOf, oneLine } from "../../system/text.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import { SetupFailed } from "../../workspace/copies/install.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import { type Call, Trees, type Variant } from "../../workspace/trees.ts";
import { compareRuns, idOf, steadyFailures } from "../experiments/compare.ts";
import type { Failure, Observation } from "../experiments/observation.ts";
import { repeat } from "../experiments/observe.ts";
import { placed } from "../report/report.ts";
import { type Method, type Source, type TakenOut, takeOut } from "./take-out.ts";

/** A runner that stops at its first failure shows one in each round. */
const MOST_ROUNDS = 5;
const FEWEST_IN_BROKEN_SUITE = 5;

export interface Side {
  trees: Trees;
  variant: Variant;
  call: Call;
}

/** What a command does on the base. */
export interface Baseline {
  first: Observation;
  /** The last run, with all of `old` taken out. */
  last: Observation;
  /** Each failed twice, and was gone once it had been taken out. */
  old: Failure[];
  /** These failed in one run of two. */
  flaky: Failure[];
  /** How many tests `old` stands for. A file that cannot load counts as the tests in it. */
  undecided: number;
  method: Method;
  /** Why the run could not be made green. */
  obstacle?: string;
  /** So much fails that the configuration must be wrong. */
  isBroken: boolean;
}

export function describe({ kind, name, file, line, message }: Failure): string {
  if (kind === "load") return `${file ?? "a test file"} cannot load: ${oneLine(message, 160)}`;
  return name === "" ? placed({ file, line, message: oneLine(message, 120) }) : oneLine(name, 120);
}

export const listed = (failures: readonly Failure[], most = 5): string =>
  firstOf(failures.map(describe), most).join("; ");

/** Why nothing of this run can be compared with another. */
export function whyIncomparable({ machineError, kind, why, failures }: Observation): string | undefined {
  if (machineError !== undefined) return machineError;
  if (kind === "timeout" || kind === "missing-command") return why;
  return failures.length === 0 ? `it names no test and no line that fails: ${why}` : undefined;
}

export const withoutFigures = (failures: readonly Failure[]): Failure[] =>
  failures.filter(({ kind }) => kind !== "figure");

export interface Peeled {
  last: Observation;
  taken: Failure[];
  obstacle?: string;
}

export interface Peeling extends Side, Pick<Source, "method" | "mayDelete"> {
  /** Runs a variant, and says which of its failures go next. None ends the peeling. */
  look: (variant: Variant, taken: readonly Failure[]) => Promise<{ seen: Observation; next: Failure[] }>;
  /** Why a variant may not be used, if there is a reason. */
  objects?: (taken: TakenOut, before: Observation) => Promise<string | undefined>;
}

/** Takes failures out round by round. `taken` has only those that were seen to be gone afterwards. */
export async function peel({ trees, variant: start, call, look, objects, ...rest }: Peeling): Promise<Peeled> {
  const { workspace } = trees;
  const taken: Failure[] = [];
  const touched = new Set<string>();
  const passed = new Set<string>();
  let variant = start;
  let { seen, next } = await look(variant, taken);
  for (let round = 1; next.length > 0; round += 1) {
    const stop = (obstacle: string): Peeled => ({ last: seen, taken, obstacle });
    if (round > MOST_ROUNDS) return stop(`it still fails after ${MOST_ROUNDS} rounds of taking old failures out`);
    // What gantry's own edits have broken is no old failure, and could hide a new one.
    const induced = next.find(({ kind, name, file = "" }) =>
      kind === "diagnostic"
        ? false
        : variant.isWrong === true || (kind === "load" ? touched.has(file) : passed.has(name)),
    );
    if (induced) return stop(`with its first failures taken out, this fails: ${describe(induced)}`);
    for (const { name, outcome } of seen.list)
      if (outcome === "passed" && !next.some((each) => each.name === name)) passed.add(name);

    const out = await takeOut({ ...rest, repo: workspace.repo, variant, cwd: call.cwd ?? "." }, next);
    if (!("variant" in out)) return stop(`gantry cannot take this out by itself: ${describe(out)}`);
    const objection = (out.variant.isWrong && (await sealOf(workspace)).impossible) || (await objects?.(out, seen));
    if (objection) return stop(objection);

    variant = { ...out.variant, label: `${start.label} without its old failures` };
    const after = await look(variant, [...taken, ...next]).catch(ignoring(SetupFailed));
    if (!after) return stop("setup fails once its failures are taken out");
    const [stays] = compareRuns({ ...seen, failures: next }, after.seen).same;
    // A tool that lists only its first errors now shows others with the same words.
    if (stays && (stays.kind !== "diagnostic" || round > 2))
      return stop(`this still fails once it is taken out: ${describe(stays)}`);
    const hasOwnPasses = ({ tests }: Observation): boolean => (tests?.passed ?? 0) < (seen.tests?.passed ?? 0);
    if (out.whole.length > 0 && hasOwnPasses(after.seen))
      return stop(`${out.whole.join(", ")} also holds tests that pass`);
    taken.push(...next);
    for (const file of out.files) touched.add(file);
    ({ seen, next } = after);
  }
  return { last: seen, taken };
}

async function testsIn({ trees, variant }: Side, { kind, file = "" }: Failure): Promise<number> {
  if (kind !== "load") return Number(kind === "test");
  const syntax = languageOf(file)?.tests;
  const [text] = syntax ? await readFiles(trees.workspace.repo.git, variant.commit, [file]) : [];
  return text ? withTree(file, text, (root) => Math.max(1, syntax?.tests(root).length ?? 0)) : 1;
}

async function baselineBy(side: Side, method: Method): Promise<Baseline> {
  const { trees, call } = side;
  const flaky: Failure[] = [];
  let first: Observation | undefined;
  const look: Peeling["look"] = async (variant) => {
    const isClear = (seen: Observation): boolean => !seen.failed || whyIncomparable(seen) !== undefined;
    const runs = await repeat(trees, { variant, call }, 2, isClear, () => ({ reuses: "none" }));
    first ??= runs.first;
    const steady = isClear(runs.last) ? [] : steadyFailures(runs.first, runs.last);
    flaky.push(...surplus(runs.first.failures, steady, idOf), ...surplus(runs.last.failures, steady, idOf));
    const seen = isClear(runs.last) ? runs.last : { ...runs.last, failures: steady };
    return { seen, next: withoutFigures(steady) };
  };
  const { last, taken, obstacle } = await peel({ ...side, method, look, mayDelete: () => true });
  const bad = [...taken, ...(obstacle === undefined ? [] : last.failures)];
  const counts = await Promise.all(bad.map((each) => testsIn(side, each)));
  const undecided = counts.reduce((sum, count) => sum + count, 0);
  const passes = Math.max(last.tests?.passed ?? 0, first?.tests?.passed ?? 0);
  const isOnlyFigures = last.failures.length > 0 && withoutFigures(last.failures).length === 0;
  return {
    first: first ?? last,
    last,
    old: taken,
    flaky,
    undecided,
    method,
    obstacle: obstacle ?? (last.failed && !isOnlyFigures ? whyIncomparable(last) : undefined),
    isBroken: undecided >= FEWEST_IN_BROKEN_SUITE && undecided > passes,
  };
}

/** Always measured now: a stored result may neither excuse a change nor blame it. */
export async function baselineOf(side: Side): Promise<Baseline> {
  const marked = await baselineBy(side, "mark");
  if (marked.obstacle === undefined || whyIncomparable(marked.first) !== undefined || marked.isBroken) return marked;
  const deleted = await baselineBy(side, "delete");
  return deleted.obstacle === undefined || deleted.old.length > marked.old.length ? deleted : marked;
}

export function whyBroken({ first, old, last, undecided }: Baseline): string {
  const bad = old.length > 0 ? old : first.failures;
  return `most of its tests fail or cannot load (${undecided}, and ${last.tests?.passed ?? 0} pass): ${listed(bad)}`;
}
