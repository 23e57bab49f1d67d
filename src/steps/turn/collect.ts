// From what an agent left behind to the turn's result.
import type { TurnResult, TurnStarted } from "../../engine/events.ts";
import { type AgentStep, writesCode } from "../../engine/pipeline.ts";
import { compare } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import type { Violation } from "../../scope/violations.ts";
import { isInside } from "../../system/files.ts";
import type { Copy } from "../../workspace/copies/copy.ts";
import { setAside } from "../../workspace/copies/provide.ts";
import { modifiedFiles, takeSnapshot } from "../../workspace/copies/snapshot.ts";
import { commitTurn, conflictsLeft } from "./commit.ts";
import { formatted } from "./format.ts";
import { violationsOf } from "./scope.ts";

/** A turn that ended with an answer, before its files have been looked at. */
export type Concluded = Extract<TurnResult, { kind: "answered" | "asked" | "blocked" }>;

export interface TurnAtWork {
  run: Run;
  step: AgentStep;
  turn: TurnStarted;
  copy: Copy;
}

const listed = (paths: readonly string[]): string =>
  paths.length > 30 ? `${paths.slice(0, 30).join(", ")} and ${paths.length - 30} more` : paths.join(", ");

/** Keeps under a ref what a writing turn did that will not reach the branch. */
export async function keepWork({ run, turn, copy }: TurnAtWork, label: string): Promise<string | undefined> {
  if (!copy.exists) return undefined;
  const { tree } = await takeSnapshot(copy);
  const changed = (await compare(run.repo.git, turn.head, tree)).length > 0;
  return changed ? setAside(run.workspace, run.state.head, `turn-${turn.turn}-${label}`, `${tree}^{tree}`) : undefined;
}

export async function collectReading({ copy }: TurnAtWork, concluded: Concluded): Promise<TurnResult> {
  const changed = await modifiedFiles(copy);
  if (changed.length === 0) return concluded;
  return { kind: "crashed", reason: `it may only read, but it changed ${listed(changed)}` };
}

function rejection(step: AgentStep, violations: Violation[], kept: string): TurnResult {
  const paths = [...new Set(violations.map(({ path }) => path))];
  return {
    kind: "rejected",
    kept,
    paths,
    protectedPaths: violations.flatMap((each) => (each.protected ? [each.path] : [])),
    finding: {
      severity: "blocking",
      area: writesCode(step) ? "code" : "tests",
      summary: `The ${step.role}'s turn was rejected whole, because of ${listed(paths)}.`,
      detail: [
        ...violations.slice(0, 100).map(({ path, why }) => `${path}: ${why}`),
        `Nothing of it was committed. \`git checkout ${kept} -- <path>\` brings back a file that was in scope.`,
      ].join("\n"),
    },
  };
}

export async function collectWriting(at: TurnAtWork, concluded: Concluded, signal: AbortSignal): Promise<TurnResult> {
  const { run, step, turn, copy } = at;
  const snapshot = await takeSnapshot(copy);
  const changes = await compare(run.repo.git, turn.head, snapshot.tree);
  const conflicts = await conflictsLeft(run, step, snapshot.tree);
  const isDone = concluded.kind === "answered";

  const outside = changes.filter(({ path }) => !snapshot.editedSubmodules.some((each) => isInside(each, path)));
  const refused = (paths: string[], why: string): Violation[] => paths.map((path) => ({ path, why, protected: false }));
  const violations = [
    ...(await violationsOf(run, step, snapshot.tree, outside)),
    ...refused(snapshot.editedSubmodules, "it is a submodule, whose files belong to another repository"),
    ...refused(snapshot.nested, "it is a repository inside this one"),
    ...refused(isDone ? conflicts.own : [], "it still holds conflict markers"),
  ];
  if (violations.length > 0) {
    const kept = await setAside(run.workspace, run.state.head, `turn-${turn.turn}-rejected`, `${snapshot.tree}^{tree}`);
    // A person should hear a question even so: it may be about that very path.
    return isDone ? rejection(step, violations, kept) : { ...concluded, kept };
  }
  if (changes.length === 0 && !(isDone && run.state.conflict)) return concluded;

  const tree = await formatted(run, copy, snapshot.tree, changes, signal);
  const summary = isDone ? concluded.account.summary : "Unfinished: the turn stopped for a person.";
  const written = await commitTurn(run, turn, tree, summary, [...conflicts.own, ...conflicts.others]);
  const notes = isDone && run.state.parent && !run.state.conflict ? (concluded.account.notes ?? []) : [];
  if (notes.length === 0) return { ...concluded, written };
  return {
    ...concluded,
    written: { commit: await (await import("../feature/remember.ts")).withNotes(run, written.commit, notes) },
  };
}
