// Which of a turn's files the project's own commands wrote. A name or a folder only raises a doubt, which a run settles.
import type { State } from "../../engine/state.ts";
import { Diff } from "../../git/diff.ts";
import { type Difference, editTree } from "../../git/trees.ts";
import { writtenByChecks } from "../../judge/commands/base.ts";
import { newlyImported } from "../../scope/layout.ts";
import { pathKind } from "../../scope/rules.ts";
import type { Violation } from "../../scope/violations.ts";
import { UserError } from "../../system/errors.ts";
import { anywhere } from "../../system/globs.ts";
import { fromAll } from "../../toolchains/all.ts";
import { judging, rulesOf, subjectOf } from "../subject.ts";
import type { TurnAtWork } from "./at-work.ts";

const looksLikeOutput = anywhere(fromAll(({ leftovers }) => leftovers).map((pattern) => pattern.replace(/\/$/, "")));

/** Those of `doubted` that setup, the checks and the proofs write by themselves, in a copy of `tree` that lacks them. */
async function writtenAgain(
  { run, turn }: TurnAtWork,
  tree: string,
  doubted: Difference[],
  proofs: State["proofs"],
  signal: AbortSignal,
): Promise<Difference[]> {
  if (doubted.length === 0) return [];
  const removals = doubted.map(({ path }) => ({ path, entry: null }));
  const rest = await editTree(run.repo, tree, removals);
  const subject = subjectOf(run, rest);
  const commands = [...new Set(proofs.flatMap(({ command }) => command ?? []))];
  try {
    const files = doubted.map(({ path }) => path);
    const written = await judging(run, turn.step, signal, (trees) =>
      writtenByChecks(subject, trees, turn.head, files, commands),
    );
    return doubted.filter(({ path }) => written.has(path));
  } catch (error) {
    // Setup may fail without the files, which only shows that they are work.
    if (error instanceof UserError) return [];
    throw error;
  }
}

export interface Leftovers {
  /** The project's commands were seen to write each of these. One that they rewrite is still work, if it is in scope. */
  written: Difference[];
  /** New files among their output that the step may not write anyway. The rest of the turn is not rejected for them. */
  outOfScope: Difference[];
}

/** `signal` is absent for a turn that was held, whose files were sorted then. */
export async function leftoversAmong(
  at: TurnAtWork,
  tree: string,
  changes: Difference[],
  violations: Violation[],
  proofs: State["proofs"],
  signal?: AbortSignal,
): Promise<Leftovers> {
  const { run, turn, copy } = at;
  // A key that is out of scope casts doubt on its file. A protected one may be what the ticket calls for.
  const refused = new Set(
    violations.flatMap(({ path, kind }) => (kind === "out-of-scope" ? [path, path.replace(/#.*/, "")] : path)),
  );
  const suspects = changes.filter(({ path, before }) => !before || refused.has(path));
  if (suspects.length === 0 || !signal) return { written: [], outOfScope: [] };

  const known = new Set(
    await at.writtenOnBase(
      suspects.map(({ path }) => path),
      suspects.some(({ path }) => refused.has(path)),
    ),
  );
  const folders = [...known, ...copy.memo.made].filter((entry) => entry.endsWith("/"));
  const kindOf = pathKind(rulesOf(run));
  const isTest = (path: string): boolean => kindOf(path) === "test";
  const isDoubted = ({ path, before }: Difference): boolean =>
    !before && (looksLikeOutput(path) || folders.some((folder) => path.startsWith(folder)));
  const candidates = suspects.filter((each) => known.has(each.path) || isDoubted(each));
  const imported = await newlyImported(
    new Diff(run.repo, turn.head, tree),
    candidates.map(({ path }) => path),
    isTest,
  );
  const unused = candidates.filter(({ path }) => !imported.has(path));
  const doubted = unused.filter(({ path }) => !known.has(path));
  const again = new Set(await writtenAgain(at, tree, doubted, proofs, signal));
  const unseen = doubted.filter((each) => !again.has(each));
  return {
    written: unused.filter((each) => known.has(each.path) || again.has(each)),
    // Half of a folder is of no use to anyone.
    outOfScope: unseen.every(({ path }) => refused.has(path) && !isTest(path)) ? unseen : [],
  };
}
