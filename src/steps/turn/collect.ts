// From what an agent left behind to the turn's result.
import type { TurnReport, TurnResult } from "../../engine/events.ts";
import { type AgentStep, writesCode } from "../../engine/pipeline.ts";
import { hasHeardPerson, mayLeaveNotes } from "../../engine/teaching.ts";
import { Diff } from "../../git/diff.ts";
import { compare, type Difference, editTree } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { addedCode } from "../../scope/layout.ts";
import { PathRules } from "../../scope/rules.ts";
import { isProtected, type Violation } from "../../scope/violations.ts";
import { isInside } from "../../system/files.ts";
import { setAside } from "../../workspace/copies/provide.ts";
import { modifiedFiles, type Snapshot } from "../../workspace/copies/snapshot.ts";
import { rulesOf } from "../subject.ts";
import type { TurnAtWork } from "./at-work.ts";
import { commitTurn, conflictsLeft, UNFINISHED } from "./commit.ts";
import { formatted } from "./format.ts";
import { keepLeftOut, type Omission, writtenBeside } from "./left-out.ts";
import { leftoversAmong } from "./leftovers.ts";
import { violationsOf } from "./scope.ts";
import { codeParts, isCalledFor, listed, proposalOf, proposedTests, reworksIn } from "./sorting.ts";

/** A turn that ended with an answer, before its files have been looked at. */
export type Concluded = Extract<TurnResult, { kind: "answered" | "asked" | "blocked" }>;

export async function collectReading(at: TurnAtWork, concluded: Concluded, signal: AbortSignal): Promise<TurnResult> {
  const changed = await modifiedFiles(at.copy);
  if (changed.length > 0) return { kind: "crashed", reason: `it may only read, but it changed ${listed(changed)}` };
  if (concluded.kind !== "answered") return concluded;
  // Before its own tests join the branch, which the next check tries the patches against.
  let { account } = concluded;
  if (account.wrongPatches?.length)
    account = await (await import("./wrong-patches.ts")).withPatchesTried(at, account, signal);
  if (account.probes?.length) account = await (await import("./probes.ts")).withProbesRun(at, account, signal);
  return account.tests?.length
    ? (await import("./added-tests.ts")).takeTests(at, account, signal)
    : { ...concluded, account };
}

function rejection(step: AgentStep, violations: Violation[], kept: string, held?: TurnReport): TurnResult {
  const paths = [...new Set(violations.map(({ path }) => path))];
  const guarded = violations.find(isProtected);
  return {
    kind: "rejected",
    kept,
    held,
    paths,
    protectedPaths: violations.filter(isProtected).map(({ path }) => path),
    finding: {
      severity: "blocking",
      remedy: guarded && { type: "allow-path", path: guarded.path },
      area: writesCode(step) ? "code" : "tests",
      summary: `The ${step.role}'s turn was rejected whole, because of ${listed(paths)}.`,
      detail: [
        ...violations.slice(0, 100).map(({ path, why }) => `${path}: ${why}`),
        `Nothing of it was committed. \`git checkout ${kept} -- <path>\` brings back a file that was in scope.`,
      ].join("\n"),
    },
  };
}

/** `tree` with these changes undone. */
const without = (run: Run, tree: string, changes: readonly Difference[]): Promise<string> =>
  changes.length === 0
    ? Promise.resolve(tree)
    : editTree(
        run.repo,
        tree,
        changes.map(({ path, before }) => ({ path, entry: before })),
      );

/** The turn's new files that are code in spite of their names. What the base's side of a merge brings is not its own. */
function importedBy({ run, step, turn }: TurnAtWork, tree: string): Promise<string[]> {
  if (!writesCode(step) || run.state.conflict) return Promise.resolve([]);
  const whole = new Diff(run.repo, run.state.base, tree);
  return addedCode(new Diff(run.repo, turn.head, tree), PathRules.of(rulesOf(run)).isTest, whole);
}

/** `snapshot` is what the turn left. `signal` is absent for a turn that was held, whose work tree may be gone. */
export async function collectWriting(
  given: TurnAtWork,
  concluded: Concluded,
  snapshot: Snapshot,
  signal?: AbortSignal,
): Promise<TurnResult> {
  // The turn is judged by the rules that will hold once it is recorded.
  const imported = await importedBy(given, snapshot.tree);
  const state = { ...given.run.state, imported: [...given.run.state.imported, ...imported] };
  const at = { ...given, run: { ...given.run, state } };
  const { run, step, turn, copy } = at;
  const all = await compare(run.repo.git, turn.head, snapshot.tree);
  const conflicts = await conflictsLeft(run, step, snapshot.tree);
  const isDone = concluded.kind === "answered";

  const outside = all.filter(({ path }) => !snapshot.editedSubmodules.some((each) => isInside(each, path)));
  const refused = (paths: string[], why: string): Violation[] =>
    paths.map((path) => ({ path, why, kind: "out-of-scope" }));
  const found = [
    ...(await violationsOf(run, step, snapshot.tree, outside)),
    ...refused(snapshot.editedSubmodules, "it is a submodule, whose files belong to another repository"),
    ...refused(snapshot.nested, "it is a repository inside this one"),
    ...refused(isDone ? conflicts.own : [], "it still holds conflict markers"),
  ];
  const proofs = (isDone ? concluded.account.proofs : undefined) ?? run.state.proofs;
  const sorted = await leftoversAmong(at, snapshot.tree, outside, found, proofs, signal);
  const isAskedFor = ({ path }: Difference): boolean =>
    isDone && found.some((each) => each.path === path && isCalledFor(run.state, concluded.account, each));
  const strays = sorted.outOfScope.some(isAskedFor) ? [] : sorted.outOfScope;
  const leftovers = [...sorted.written, ...strays];
  const omitted = [
    ...sorted.written.map(({ path }): Omission => ({ path, why: "written" })),
    ...strays.map(({ path }): Omission => ({ path, why: "scope" })),
  ];
  const leftOut = await keepLeftOut(at, snapshot.tree, omitted, signal ? await writtenBeside(at) : []);
  const proposed = isDone
    ? proposedTests(
        run,
        step,
        outside.filter((each) => !leftovers.includes(each)),
        found,
      )
    : [];
  const dropped = [...leftovers, ...proposed];
  const isDropped = (path: string): boolean =>
    dropped.some((each) => each.path === path) || leftovers.some((each) => path.startsWith(`${each.path}#`));
  const violations = found.filter(({ path }) => !isDropped(path));
  const changes = all.filter((each) => !dropped.includes(each));
  const keep = (label: string, tree: string): Promise<string> =>
    setAside(run.workspace, run.state.head, `turn-${turn.turn}-${label}`, `${tree}^{tree}`);
  const format = (tree: string): Promise<string> =>
    signal ? formatted(run, copy, tree, changes, signal) : Promise.resolve(tree);

  if (violations.length > 0) {
    const isHeld =
      isDone && !run.state.conflict && violations.every((each) => isCalledFor(run.state, concluded.account, each));
    const kept = await keep(
      isHeld ? "held" : "rejected",
      isHeld ? await without(run, await format(snapshot.tree), leftovers) : snapshot.tree,
    );
    // A person should hear a question even so: it may be about that very path.
    if (!isDone) return { ...concluded, kept };
    return isHeld
      ? { ...rejection(step, violations, kept, concluded.account), leftOut }
      : rejection(step, violations, kept);
  }
  const whole = proposed.length > 0 ? await keep("proposal", snapshot.tree) : "";
  const result = isDone
    ? {
        ...concluded,
        leftOut,
        account: { ...concluded.account, reworks: reworksIn(run.state, concluded.account, changes) },
        proposal: proposed.length > 0 ? await proposalOf(run, proposed, whole) : undefined,
      }
    : { ...concluded, leftOut };
  const parts = await codeParts(run, turn, snapshot.tree, proposed);
  if (changes.length + parts.length === 0 && !(isDone && run.state.conflict)) return result;

  const rest = await without(run, await format(snapshot.tree), dropped);
  const tree = parts.length === 0 ? rest : await editTree(run.repo, rest, parts);
  const said = isDone ? concluded.account : UNFINISHED;
  const written = {
    ...(await commitTurn(run, turn, tree, said, [...conflicts.own, ...conflicts.others])),
    ...(imported.length > 0 && { imported }),
  };
  // What waits for a person's yes stays in the record, where `gantry learn` finds it.
  const takesNotes = isDone && mayLeaveNotes(run.state) && !hasHeardPerson(run.state) && !run.state.conflict;
  const notes = takesNotes ? (concluded.account.notes ?? []) : [];
  if (notes.length === 0) return { ...result, written };
  return {
    ...result,
    written: {
      ...written,
      commit: await (await import("./notes.ts")).withNotes(run, written.commit, notes),
    },
  };
}
