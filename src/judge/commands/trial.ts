// Whether a configuration is fit to judge this project, by trying it on the base.
import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Config } from "../../config/schema.ts";
import { Diff } from "../../git/diff.ts";
import type { Repo } from "../../git/repo.ts";
import { editTree, listTree, readTexts, writeBlob } from "../../git/trees.ts";
import { configuredRules, PathRules } from "../../scope/rules.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { plural } from "../../system/text.ts";
import { languageOf, manifestOf, withTree } from "../../toolchains/all.ts";
import { callsIn } from "../../toolchains/syntax/shell.ts";
import { SetupFailed } from "../../workspace/copies/install.ts";
import type { Call, Trees, Variant } from "../../workspace/trees.ts";
import { compareRuns } from "../experiments/compare.ts";
import type { Observation } from "../experiments/observation.ts";
import { observe } from "../experiments/observe.ts";
import { untouchedBase } from "../variants.ts";
import { mayBeCode } from "../weakened/find.ts";
import { type BaseDiagnosis, callWithoutChange, diagnoseBase, subjectWithoutChange } from "./base.ts";
import { stagesOf } from "./stages.ts";
import { type Tool, toolsOf } from "./tool.ts";

/** No language's parser gets past it, so a spoilt file does nothing at all. */
const PLANTED_ERROR = ")]} planted error {[(\n";
const MOST_TEST_FILES = 2000;

export interface TriedCheck {
  tool: Tool;
  /** Undefined if it works. */
  fault?: string;
  /** Undefined if it names no runner's totals. */
  testsPassed?: number;
  /** With those that fail or cannot load. */
  testsSeen: number;
}

export interface ConfigurationTrial {
  /** Why no check could run. */
  setupFault?: string;
  checks: TriedCheck[];
}

function faultOf({ state, summary, output = "", baseline }: BaseDiagnosis): string | undefined {
  const { old, last, undecided } = baseline;
  const isSound =
    state === "passes" ||
    (state === "old" && !old.some(({ kind }) => kind === "load") && undecided <= (last.tests?.passed ?? 0));
  return isSound ? undefined : `${summary}\n${(output || (baseline.first.output ?? "")).slice(0, 3000)}`.trim();
}

/** The base with every file of code spoilt, but for the tools' settings and the scripts that the check itself calls. */
async function spoilt({ workspace }: Trees, call: Call): Promise<Variant> {
  const { repo, settings } = workspace;
  const { base, config } = settings;
  const stages = await stagesOf(new Diff(repo, base, base), call);
  const own = stages
    .flatMap((stage) => callsIn(stage.call))
    .flatMap(({ words }) => words.slice(0, 2))
    .map((word) => posix.join(call.cwd ?? ".", word));
  const rules = PathRules.of(configuredRules(config));
  const files = (await listTree(repo.git, base)).filter(
    (file) =>
      posix.extname(file) !== "" &&
      mayBeCode(file) &&
      !rules.protection(file) &&
      !manifestOf(file) &&
      (rules.isTest(file) || !own.includes(file)),
  );
  const entry = { mode: "100755", id: await writeBlob(repo.git, PLANTED_ERROR) };
  const tree = await editTree(
    repo,
    base,
    files.map((path) => ({ path, entry })),
  );
  return { place: "base", label: "base with planted errors", commit: base, tree };
}

async function noticesPlantedError(trees: Trees, call: Call, before: Observation): Promise<boolean> {
  const variant = await spoilt(trees, call);
  // With its own setup where that can be, since a setup that puts the base's files back would hide every change.
  const seen = await observe(trees, { variant, call }).catch((error: unknown) => {
    if (!(error instanceof SetupFailed)) throw error;
    return observe(trees, { variant: { ...variant, skipsSetup: true }, call });
  });
  const { added, altered } = compareRuns(before, seen);
  return seen.failed && (!before.failed || seen.failures.length === 0 || added.length + altered.length > 0);
}

/** Runs setup and each check that needs no change. Those for which `isNew` holds must also fail for a planted error. */
export async function tryConfiguration(trees: Trees, isNew: (tool: Tool) => boolean): Promise<ConfigurationTrial> {
  const { config, base } = trees.workspace.settings;
  const subject = subjectWithoutChange(config);
  const checks: TriedCheck[] = [];
  try {
    await trees.prepare(untouchedBase(base));
    for (const tool of toolsOf(config)) {
      const call = await callWithoutChange(tool, subject);
      if (!call) continue;
      const diagnosis = await diagnoseBase(trees, call);
      const { first, last, undecided } = diagnosis.baseline;
      let fault = faultOf(diagnosis);
      if (fault === undefined && isNew(tool) && !(await noticesPlantedError(trees, call, first)))
        fault = "it does not fail when every file of code has a syntax error, so it checks nothing";
      const testsPassed = last.tests?.passed;
      checks.push({ tool, fault, testsPassed, testsSeen: (testsPassed ?? 0) + undecided });
    }
  } catch (error) {
    if (!(error instanceof UserError) || trees.signal.aborted) throw error;
    return { setupFault: inFull(error), checks };
  }
  return { checks };
}

export const testsPassedIn = ({ checks }: ConfigurationTrial): number =>
  checks.reduce((sum, { fault, testsPassed = 0 }) => sum + (fault === undefined ? testsPassed : 0), 0);

export const faultsOfTrial = ({ setupFault, checks }: ConfigurationTrial): string[] => [
  ...(setupFault === undefined ? [] : [setupFault]),
  ...checks.flatMap(({ tool, fault }) => (fault === undefined ? [] : `The check ${tool.name} (${tool.run}): ${fault}`)),
];

/** How many tests the base declares, in the languages that gantry reads. A table of cases counts as one. */
export async function testsDeclared({ git }: Repo, base: string): Promise<number> {
  const files = (await listTree(git, base))
    .filter((file) => languageOf(file)?.tests.isCollected(file))
    .slice(0, MOST_TEST_FILES);
  const texts = await readTexts(
    git,
    files.map((file) => `${base}:${file}`),
  );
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
  // A test command may be replaced, since the totals show what is lost. With a failed setup, any check may be a good one.
  const mayGo = ({ name }: Tool): boolean =>
    before.trial.checks.some(
      ({ tool, fault, testsPassed }) => tool.name === name && (fault ?? testsPassed) !== undefined,
    ) ||
    (before.trial.setupFault !== undefined && tools.some((each) => each.name === name));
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
