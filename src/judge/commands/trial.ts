// Whether a configuration is fit to judge this project, by trying it on the base.
import { isDeepStrictEqual } from "node:util";
import pMap from "p-map";
import type { Config } from "../../config/schema.ts";
import type { Repo } from "../../git/repo.ts";
import { listTree, readFiles } from "../../git/trees.ts";
import { ignoring, inFull, UserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import { SetupFailed } from "../../workspace/copies/install.ts";
import { sealOf } from "../../workspace/sandbox/seal.ts";
import type { Call, Trees, Variant } from "../../workspace/trees.ts";
import { compareRuns } from "../experiments/compare.ts";
import type { Observation } from "../experiments/observation.ts";
import { observe } from "../experiments/observe.ts";
import { untouchedBase } from "../variants.ts";
import { type BaseDiagnosis, callWithoutChange, diagnoseBase, subjectWithoutChange } from "./base.ts";
import { baseWithErrors, hollowBase } from "./planted.ts";
import { type Tool, toolsOf } from "./tool.ts";

const MOST_TEST_FILES = 2000;
const MISSES_CODE =
  "The tests still pass once every function of the code is made to fail. They may run a committed build or an installed copy, and not this tree's code.";

export interface TriedCheck {
  tool: Tool;
  /** Undefined if it works. */
  fault?: string;
  /** What fails in it already, if a change can still be compared with that. */
  oldFailures?: string;
  /** Undefined if it names no runner's totals. */
  testsPassed?: number;
  /** With those that fail or cannot load. */
  testsSeen: number;
  testsSkipped: number;
}

export interface ConfigurationTrial {
  /** Why no check could run. */
  setupFault?: string;
  /** Tests pass, and all of them still do once every function of the code fails. */
  missesCode?: boolean;
  checks: TriedCheck[];
}

function faultOf({ state, summary, output = "", baseline }: BaseDiagnosis): string | undefined {
  const { old, last, undecided } = baseline;
  const isSound =
    state === "passes" ||
    (state === "old" && !old.some(({ kind }) => kind === "load") && undecided <= (last.tests?.passed ?? 0));
  return isSound ? undefined : `${summary}\n${(output || (baseline.first.output ?? "")).slice(0, 3000)}`.trim();
}

/** A check, and what it did on the base. */
interface Ran {
  check: TriedCheck;
  call: Call;
  first: Observation;
}

async function notices(trees: Trees, variant: Variant, { call, first }: Ran): Promise<boolean> {
  // Wrong code may leave a test waiting for ever.
  const seen = await observe(trees, { variant, call }, { timeLimit: 5 * (first.ms ?? 0) + 60_000 });
  const { added, altered } = compareRuns(first, seen);
  return seen.failed && (!first.failed || seen.failures.length === 0 || added.length + altered.length > 0);
}

/** The checks whose tests run this tree's code, and not a committed build or an installed copy. Undefined if nothing can tell. */
async function reachingCode(trees: Trees, testing: readonly Ran[]): Promise<Ran[] | undefined> {
  if (testing.length === 0 || (await sealOf(trees.workspace)).noFaults !== undefined) return undefined;
  const variant = await hollowBase(
    trees.workspace,
    testing.map(({ call }) => call),
  );
  if (!variant) return undefined;
  // Setup may run the code, as a seed does.
  const noticed = await pMap(testing, (each) => notices(trees, variant, each), { concurrency: 1 }).catch(
    ignoring(SetupFailed),
  );
  return noticed && testing.filter((_, index) => noticed[index]);
}

async function whyBlind(trees: Trees, ran: Ran): Promise<string | undefined> {
  const ofTypes = ran.check.tool.id === "K2";
  const variant = await baseWithErrors(trees.workspace, ran.call, ofTypes);
  // With its own setup where that can be, since a setup that puts the base's files back would hide every change.
  const isNoticed =
    (await notices(trees, variant, ran).catch(ignoring(SetupFailed))) ??
    (await notices(trees, { ...variant, skipsSetup: true }, ran));
  const error = ofTypes ? "type error" : "syntax error";
  return isNoticed ? undefined : `it does not fail when every file of code has a ${error}, so it checks nothing`;
}

/** Runs each of these that needs no change. */
async function tryChecks(trees: Trees, tools: readonly Tool[]): Promise<Ran[]> {
  const subject = subjectWithoutChange(trees.workspace.settings.config);
  const all: Ran[] = [];
  for (const tool of tools) {
    const call = await callWithoutChange(tool, subject);
    if (!call) continue;
    const diagnosis = await diagnoseBase(trees, call);
    const { first, last, undecided } = diagnosis.baseline;
    const check = {
      tool,
      fault: faultOf(diagnosis),
      oldFailures: diagnosis.state === "old" ? diagnosis.summary : undefined,
      testsPassed: last.tests?.passed,
      testsSeen: (last.tests?.passed ?? 0) + undecided,
      testsSkipped: first.tests?.skipped ?? 0,
    };
    all.push({ check, call, first });
  }
  return all;
}

/** What other checks do with the setup of `trial`. Those that it has tried are not run again. */
export async function tryOthers(
  trees: Trees,
  tools: readonly Tool[],
  trial: ConfigurationTrial,
): Promise<ConfigurationTrial> {
  const known = trial.checks.filter(({ tool }) => tools.some((each) => isDeepStrictEqual(each, tool)));
  const rest = tools.filter((each) => !known.some(({ tool }) => tool.name === each.name));
  return { checks: [...known, ...(await tryChecks(trees, rest)).map(({ check }) => check)] };
}

/** Runs setup and the checks. Those for which `isNew` holds must also fail for a planted error. */
export async function tryConfiguration(trees: Trees, isNew: (tool: Tool) => boolean): Promise<ConfigurationTrial> {
  const { config, base } = trees.workspace.settings;
  try {
    await trees.prepare(untouchedBase(base));
    const ran = await tryChecks(trees, toolsOf(config));
    const checks = ran.map(({ check }) => check);
    // The proposal is refused anyway, and each planted error costs a setup.
    if (checks.some(({ fault }) => fault !== undefined)) return { checks };

    const reaching = await reachingCode(
      trees,
      ran.filter(({ check }) => check.testsPassed),
    );
    for (const each of ran)
      if (isNew(each.check.tool) && !reaching?.includes(each)) each.check.fault = await whyBlind(trees, each);
    return { checks, missesCode: reaching?.length === 0 };
  } catch (error) {
    if (!(error instanceof UserError) || trees.signal.aborted) throw error;
    return { setupFault: inFull(error), checks: [] };
  }
}

export const testsPassedIn = ({ checks }: ConfigurationTrial): number =>
  checks.reduce((sum, { fault, testsPassed = 0 }) => sum + (fault === undefined ? testsPassed : 0), 0);

export const faultsOfTrial = ({ setupFault, missesCode, checks }: ConfigurationTrial): string[] => [
  ...(setupFault === undefined ? [] : [setupFault]),
  ...checks.flatMap(({ tool, fault }) => (fault === undefined ? [] : `The check ${tool.name} (${tool.run}): ${fault}`)),
  ...(missesCode ? [MISSES_CODE] : []),
];

/** How many tests the base declares, in the languages that gantry reads. A table of cases counts as one. */
export async function testsDeclared({ git }: Repo, base: string): Promise<number> {
  const files = (await listTree(git, base))
    .filter((file) => languageOf(file)?.tests.isCollected(file))
    .slice(0, MOST_TEST_FILES);
  const texts = await readFiles(git, base, files);
  let count = 0;
  for (const [index, file] of files.entries())
    count += await withTree(file, texts[index] ?? "", (root) => languageOf(file)?.tests.tests(root).length ?? 0);
  return count;
}

interface Tried {
  config: Config;
  trial: ConfigurationTrial;
}

/** Why `after` may not take the place of `before`. `declared` is the number of tests that gantry has found. */
export function objectionsTo(after: Tried, before: Tried, declared: number): string[] {
  const faults = faultsOfTrial(after.trial);
  if (faults.length > 0) return faults;
  const tools = toolsOf(after.config);
  // A test command may be replaced, since the totals show what is lost.
  const mayGo = ({ name }: Tool): boolean =>
    before.trial.checks.some(
      ({ tool, fault, testsPassed }) => tool.name === name && (fault ?? testsPassed) !== undefined,
    );
  const isKept = (old: Tool): boolean =>
    tools.some((each) => isDeepStrictEqual(each, old) || (each.run.endsWith(`&& ${old.run}`) && each.cwd === old.cwd));
  const lost = toolsOf(before.config).filter((old) => !isKept(old) && !mayGo(old));
  const was = testsPassedIn(before.trial);
  const is = testsPassedIn(after.trial);
  // A check that is at fault may be narrowed to the tests that pass, and then hides the others.
  const ran = after.trial.checks.reduce((sum, each) => sum + each.testsSeen, 0);
  const had = before.trial.checks.reduce((sum, each) => sum + each.testsSeen, 0);
  return [
    ...lost.map(({ name, run }) => `It drops the check ${name} (${run}), which is not known to be at fault.`),
    ...(is < was ? [`It passes ${plural(is, "test")}, and the configuration now passes ${was}.`] : []),
    ...(ran < had
      ? [`It runs ${plural(ran, "test")}, and the configuration now has ${had}, with those that fail or cannot load.`]
      : []),
    ...(is === 0 && declared > 0 ? [`No check is seen to run a test, and the project has ${declared}.`] : []),
    ...(tools.length === 0 ? ["It has no check."] : []),
  ];
}
