import fs from "node:fs";
import path from "node:path";
import type { Diff } from "../../git/diff.ts";
import { gantryFolder } from "../../git/repo.ts";
import { configuredRules } from "../../scope/rules.ts";
import { allSettled } from "../../system/batches.ts";
import { readJson, writeWhole } from "../../system/files.ts";
import { plural } from "../../system/text.ts";
import { reuseKey } from "../../workspace/reuse.ts";
import type { Call, Trees, Variant } from "../../workspace/trees.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { leniency, type Problem, type Result, type Subject, today } from "../check.ts";
import type { Observation } from "../experiments/observation.ts";
import { observe } from "../experiments/observe.ts";
import { headOf, untouchedBase } from "../variants.ts";
import { type Baseline, baselineOf, listed, whyBroken } from "./old-failures.ts";
import { callOf, titleOf, type Tool, toolsFor } from "./tool.ts";

// What the configured commands do before there is a change to judge.

export const BROKEN_BASE = "broken-base";

export function brokenBase({ name }: Tool, seen: Observation, why: string, baseBranch = "the base"): Problem {
  return {
    area: "person",
    kind: BROKEN_BASE,
    message: `the check ${name} also fails on the untouched base: it ${seen.ending}. A change cannot be compared with that, since ${why}`,
    detail: seen.output,
    remedies: seen.refused?.remedies,
    fix:
      seen.refused?.fix ??
      `mend it on ${baseBranch} (resume merges that in), or correct the check or worktree.setup, which gantry doctor --fix has an agent try, and add --reload-config`,
  };
}

/** The commands that will run on any change. */
async function standingCalls(subject: Subject): Promise<{ tool: Tool; call: Call }[]> {
  const tools = toolsFor(subject).filter(({ id, paths, files }) => id !== "K10" && !paths && !files);
  const calls = await Promise.all(tools.map(async (tool) => ({ tool, call: await callOf(tool, subject) })));
  return calls.flatMap(({ tool, call }) => ("skipped" in call ? [] : { tool, call }));
}

async function surveyFile(subject: Subject, workspace: Workspace): Promise<string> {
  const command = (await standingCalls(subject)).map(({ call }) => call);
  return path.join(gantryFolder(workspace.repo, "surveys"), await reuseKey(workspace, { tree: null, command }));
}

/** What the checks wrote on some base, if they have been able to run there with this configuration and these tools. */
export async function earlierSurvey(subject: Subject, workspace: Workspace): Promise<string[] | undefined> {
  return readJson(await surveyFile(subject, workspace)) as string[] | undefined;
}

/** Each standing command's result on the base, which may be a stored one. */
async function surveyBase(
  subject: Subject,
  base: string,
  trees: Trees,
): Promise<{ tool: Tool; call: Call; seen: Observation }[]> {
  const found = (await standingCalls(subject)).map(async ({ tool, call }) => ({
    tool,
    call,
    seen: await observe(trees, { variant: untouchedBase(base), call }, { reuses: "any" }),
  }));
  await allSettled(found);
  const all = await Promise.all(found);
  const file = await surveyFile(subject, trees.workspace);
  if (all.some(({ seen }) => seen.failed && hopelessIn(seen) !== undefined)) fs.rmSync(file, { force: true });
  else writeWhole(file, JSON.stringify(all.flatMap(({ seen }) => seen.wrote)));
  return all;
}

/** The files that the checks write on the base, less what git ignores. A folder's path ends in `/`. */
export async function writtenOnBase(subject: Subject, base: string, trees: Trees): Promise<string[]> {
  return (await surveyBase(subject, base, trees)).flatMap(({ seen }) => seen.wrote);
}

/** Those of `files` that setup, the checks and the proofs write by themselves, on a tree that lacks them. */
export async function writtenByChecks(
  subject: Subject & { diff: Diff },
  trees: Trees,
  commit: string,
  files: string[],
  proofCommands: readonly string[],
): Promise<Set<string>> {
  const variant: Variant = { place: "head", label: "what the checks write", commit, tree: subject.diff.head };
  const calls = await Promise.all(
    toolsFor(subject).flatMap((tool) => (tool.id === "K10" ? [] : callOf(tool, subject))),
  );
  const written = new Set<string>();
  for (const call of [{ line: ":" }, ...calls, ...proofCommands.map((line) => ({ line }))]) {
    if ("skipped" in call || written.size === files.length) continue;
    for (const file of (await observe(trees, { variant, call, looksFor: files })).found) written.add(file);
  }
  return written;
}

/** Why no change of the project's files could make this pass. */
export const hopelessIn = ({ machineError, kind, why }: Observation): string | undefined =>
  // A script of the project's may be what the change adds.
  machineError ?? (kind === "missing-command" && !/[\w.]\/\S+: /.test(why.replace(/^\S*sh: /, "")) ? why : undefined);

/** The checks that no developer could pass. The tester's commit is tried too, since it may add what the base lacks. */
export async function hopelessChecks(subject: Subject & { diff: Diff }, trees: Trees): Promise<Result[]> {
  const { diff, skippedChecks, pr } = subject;
  // With no new test, the ticket is about a check that is red on the base.
  if ((await diff.paths()).length === 0) return [];
  // They have run before. If one has broken since, the head's run of it shows that.
  if (await earlierSurvey(subject, trees.workspace)) return [];
  const results: Result[] = [];
  for (const { tool, call, seen } of await surveyBase(subject, diff.base, trees)) {
    const isExempt = skippedChecks?.includes(tool.name) === true || leniency(tool, subject) !== undefined;
    if (isExempt || !seen.failed || hopelessIn(seen) === undefined) continue;
    const onBase = await observe(trees, { variant: untouchedBase(diff.base), call }, { reuses: "none" });
    const why = hopelessIn(onBase);
    if (why === undefined || hopelessIn(await observe(trees, { variant: headOf(diff), call })) === undefined) continue;
    const problems = [brokenBase(tool, onBase, why, pr.baseBranch)];
    results.push({
      id: tool.id,
      name: tool.name,
      title: titleOf(tool),
      summary: onBase.ending,
      result: "failed",
      problems,
      notices: [],
    });
  }
  return results;
}

/** What the checks are given where there is no change to judge. */
export function subjectWithoutChange(config: Subject["config"]): Subject {
  return { config, selected: [], paths: configuredRules(config), pr: { labels: [] }, today: today() };
}

/** Undefined for a tool that needs a change: one that is given the changed files, and mutation testing. */
export async function callWithoutChange(tool: Tool, subject: Subject): Promise<Call | undefined> {
  const call = await callOf(tool, subject);
  return "skipped" in call || tool.id === "K10" ? undefined : call;
}

export interface BaseDiagnosis {
  /** `old`: it fails, and a change can be compared with that. */
  state: "passes" | "old" | "incomparable";
  summary: string;
  output?: string;
  fix?: string;
  baseline: Baseline;
}

/** For `gantry doctor`. */
export async function diagnoseBase(trees: Trees, call: Call): Promise<BaseDiagnosis> {
  const baseline = await baselineOf({ trees, variant: untouchedBase(trees.workspace.settings.base), call });
  const { first, last, old, obstacle } = baseline;
  if (!first.failed || (first.succeeded && obstacle !== undefined)) return { state: "passes", summary: "", baseline };
  const why = baseline.isBroken ? whyBroken(baseline) : obstacle;
  if (why !== undefined)
    return {
      state: "incomparable",
      summary: `${first.ending}, and ${why}`,
      output: first.output,
      fix: first.refused?.fix,
      baseline,
    };
  const failures = [...old, ...last.failures, ...baseline.flaky];
  return { state: "old", summary: `${plural(failures.length, "failure")}: ${listed(failures, 10)}`, baseline };
}
