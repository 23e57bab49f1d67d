import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gantryFolder } from "../../git/repo.ts";
import { allSettled } from "../../system/batches.ts";
import { pickEnv } from "../../system/env.ts";
import { parseJson } from "../../system/fenced.ts";
import { listFolder, readIfThere, writeWhole } from "../../system/files.ts";
import { holderOf, tryLock, unlock } from "../../system/lock.ts";
import { surplus } from "../../system/surplus.ts";
import { type Call, Trees } from "../../workspace/trees.ts";
import type { Problem, Subject } from "../check.ts";
import { untouchedBase } from "../variants.ts";
import { type Attempt, readAttempt } from "./attempt.ts";
import { type Failure, inBoth, keyOf, survey, type Survey } from "./failures.ts";
import { callOf, type Tool, toolsFor } from "./tool.ts";

// What a command does on the untouched base. It is found once for each commit, and shared between runs.

/** Services and unpinned dependencies change under a commit that does not. */
const MAX_AGE = 24 * 60 * 60_000;

export interface Baseline
  extends Pick<Attempt, "kind" | "failed" | "succeeded" | "ending" | "tests">, Omit<Survey, "output"> {
  /** They failed in one run of two. `failures` are those of both. */
  flaky: Failure[];
  /** Untracked files that the command leaves behind and that git does not ignore. A folder's path ends in `/`. */
  leftovers: string[];
  /** Tracked files that it rewrites. */
  rewritten: string[];
}

async function measure(trees: Trees, base: string, call: Call): Promise<Baseline> {
  const variant = untouchedBase(base);
  const first = await trees.with(variant, async (tree) => {
    const plain = await tree.run(call, readAttempt);
    const left = await tree.changes();
    return {
      plain,
      left,
      found: plain.failed ? await survey(tree, call, plain) : { failures: [], ran: {}, unclear: undefined },
    };
  });
  const { kind, failed, succeeded, ending, tests, output, why } = first.plain;
  const { failures, ran, unclear } = first.found;
  const baseline: Baseline = {
    kind,
    failed,
    succeeded,
    ending,
    tests,
    failures,
    ran,
    unclear,
    flaky: [],
    ...first.left,
  };
  if (!failed || kind === "timeout") return baseline;

  const second = await trees.with(variant, (tree) => survey(tree, call));
  if (!second.unclear && second.failures.length === 0 && (unclear ?? failures.length > 0))
    return { ...baseline, failed: false, unclear: undefined, failures: [], flaky: failures };
  if (unclear) return baseline;
  // Its stages pass one by one, so only the whole can be judged.
  if (failures.length + second.failures.length === 0)
    return { ...baseline, unclear: { stage: call.line, why, output } };
  const flaky = [...surplus(failures, second.failures, keyOf), ...surplus(second.failures, failures, keyOf)];
  return { ...baseline, unclear: second.unclear, failures: inBoth(failures, second.failures), flaky };
}

const isFresh = (file: string): boolean =>
  Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < MAX_AGE;

async function shared(trees: Trees, key: string, find: () => Promise<Baseline>): Promise<Baseline> {
  const folder = gantryFolder(trees.workspace.repo, "baselines");
  const [file, lock] = [path.join(folder, `${key}.json`), path.join(folder, key)];
  while (!tryLock(lock)) await sleep(100, undefined, { signal: trees.signal });
  try {
    const stored = isFresh(file) ? (parseJson(readIfThere(file) ?? "") as Baseline | undefined) : undefined;
    if (stored) return stored;
    const baseline = await find();
    // What cannot be compared may be the machine's fault, and a person is about to mend it.
    if (!baseline.unclear) writeWhole(file, trees.workspace.secrets.mask(JSON.stringify(baseline)));
    for (const old of listFolder(folder).map((name) => path.join(folder, name)))
      if (!isFresh(old) && !holderOf(old.replace(/\.json$/, ""))) fs.rmSync(old, { recursive: true, force: true });
    return baseline;
  } finally {
    unlock(lock);
  }
}

export async function baselineOf(trees: Trees, base: string, call: Call): Promise<Baseline> {
  const { settings, known, env } = trees.workspace;
  const { worktree, sandbox, sandboxPaths, network } = settings.config;
  const limits = [sandbox, sandboxPaths, network, settings.allowedHosts];
  const inputs = [base, call, worktree, limits, env.PATH, pickEnv(env, worktree.env)];
  const key = createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 32);
  // After `resume`, one that was not stored is tried again.
  const own = `${key} ${settings.generation}`;
  const baseline =
    (known.results.get(own) as Baseline | undefined) ?? (await shared(trees, key, () => measure(trees, base, call)));
  known.results.set(own, baseline);
  return baseline;
}

/** The commands that will run on any change, each with its baseline. */
export async function surveyBase(
  subject: Subject,
  base: string,
  trees: Trees,
): Promise<{ tool: Tool; baseline: Baseline }[]> {
  const found = toolsFor(subject)
    .filter(({ id, paths, files }) => id !== "K10" && !paths && !files)
    .map(async (tool) => {
      const call = await callOf(tool, subject);
      return "skipped" in call ? [] : [{ tool, baseline: await baselineOf(trees, base, call) }];
    });
  await allSettled(found);
  return (await Promise.all(found)).flat();
}

/** For a base on which the command fails in such a way that a change cannot be compared with it. */
export function brokenBase({ name }: Tool, { unclear, ending }: Baseline, baseBranch = "the base"): Problem {
  return {
    area: "person",
    kind: BROKEN_BASE,
    message: `the check ${name} also fails on the untouched base: it ${ending}. A change cannot be compared with that, since ${unclear?.why ?? ""}`,
    detail: unclear?.output,
    fix:
      unclear?.refused?.fix ??
      `mend it on ${baseBranch} (resume merges that in), or correct the check or worktree.setup and add --reload-config`,
  };
}

export const BROKEN_BASE = "broken-base";
