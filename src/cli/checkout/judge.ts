// Judges the work in a checkout: what reading shows, then the changed tests, then faults in the changed lines.
import type { Config } from "../../config/schema.ts";
import type { Diff } from "../../git/diff.ts";
import type { Repo } from "../../git/repo.ts";
import type { Result, Subject } from "../../judge/check.ts";
import { judge } from "../../judge/judge.ts";
import { quickStart } from "../../judge/proofs/changed/quick.ts";
import { NeedsSetup } from "../../judge/proofs/changed/tripwire.ts";
import { UserError } from "../../system/errors.ts";
import { chooseSandbox } from "../../workspace/sandbox/choose.ts";
import type { Trees } from "../../workspace/trees.ts";
import { withTemporaryTrees } from "../temporary-trees.ts";
import type { World } from "../world.ts";
import { Answers } from "./answers.ts";

export interface Work {
  repo: Repo;
  subject: Subject & { diff: Diff };
}

/** The results of `proof` and `strength`. */
export interface Tried {
  results: Result[];
  /** The tests used the checkout's packages. */
  isQuick: boolean;
  /** Nothing ran, since nothing has changed since this answer. */
  isEarlier?: boolean;
}

interface Options {
  fresh?: boolean;
  onResult?: (result: Result) => void;
}

/** Weakened tests, secrets and exported names, which take no process but git. */
export async function readWork({ subject }: Work): Promise<Result[]> {
  return (await judge(subject, undefined, { only: ["weakened", "K13", "exports"], isImplied: true })).results;
}

export async function tryWork(world: World, { repo, subject }: Work, { fresh, onResult }: Options): Promise<Tried> {
  const { config, diff, pr } = subject;
  const inCopies = <T>(own: { config: Config; borrowed?: string[] }, work: (trees: Trees) => Promise<T>): Promise<T> =>
    withTemporaryTrees(world, repo, "prove", { ...own, base: diff.base, baseBranch: pr.baseBranch ?? "main" }, work);
  const judgeIn = async (trees: Trees, isWary?: boolean): Promise<Tried> => {
    // The faults meet the changed tests alone, and the description's own table is for `gantry check`.
    const skippedChecks = Object.keys(config.checks);
    const own = { ...subject, pr: { ...pr, body: undefined }, changedTests: { isWary }, skippedChecks };
    const isQuick = trees.workspace.settings.borrowed !== undefined;
    try {
      const { results } = await judge(own, trees, { only: ["proof", "strength"], isImplied: true, onResult });
      return { results, isQuick };
    } catch (error) {
      // Such as a Python outside the checkout that has the project installed. Setup may make one of the copy's own.
      throw isQuick && error instanceof UserError && !trees.signal.aborted ? new NeedsSetup(error.message) : error;
    }
  };

  const answers = await inCopies({ config }, ({ workspace }) =>
    Answers.of<Tried>(workspace, world.ports.version, subject),
  );
  const earlier = fresh ? undefined : answers.read();
  if (earlier) {
    for (const result of earlier.results) onResult?.(result);
    return { ...earlier, isEarlier: true };
  }
  const sandbox = await chooseSandbox(world, config);
  if (!sandbox && config.sandbox !== "off")
    world.terminal.advise("the tests run without a sandbox; gantry doctor says how to get one");
  // Only the sandbox keeps the tests from writing to the checkout's packages, and from reading its code.
  const quick = sandbox && !fresh ? await quickStart(repo, config, diff) : undefined;
  if (quick && "borrowed" in quick) {
    try {
      const { borrowed, isWary } = quick;
      const bare = { ...config, worktree: { ...config.worktree, setup: undefined } };
      return answers.keep(await inCopies({ config: bare, borrowed }, (trees) => judgeIn(trees, isWary)));
    } catch (error) {
      if (!(error instanceof NeedsSetup)) throw error;
      world.terminal.advise(`each copy gets a setup of its own, since ${error.message}`);
    }
  } else if (quick) world.terminal.advise(`each copy gets a setup of its own, since ${quick.why}`);
  return answers.keep(await inCopies({ config }, judgeIn));
}
