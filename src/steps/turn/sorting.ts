import { posix } from "node:path";
import type { NewFinding, TurnReport, TurnStarted } from "../../engine/events.ts";
import { firstStep } from "../../engine/graph.ts";
import { type AgentStep, stepOf, writesCode, writesTests } from "../../engine/pipeline.ts";
import { standingTests, type State } from "../../engine/state.ts";
import type { Rework } from "../../engine/strength.ts";
import { type Difference, patch, readChanges, type TreeEdit, writeBlob } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { pathKind } from "../../scope/rules.ts";
import { isProtected, type Violation } from "../../scope/violations.ts";
import { clip, firstOf } from "../../system/text.ts";
import { languageOf } from "../../toolchains/all.ts";
import { rulesOf } from "../subject.ts";

// Which of a turn's changes are set aside, so that the rest can be kept.

/** Whether the ticket or the agent says that the work needs this protected file. */
export function isCalledFor(
  { ticket, parent }: State,
  { explanations = [] }: TurnReport,
  { path, kind }: Violation,
): boolean {
  const [file = path, key = ""] = path.split("#");
  // An increment's ticket always names its plan.
  if (parent?.documents?.includes(file)) return false;
  const text = [ticket.body, ...ticket.criteria.map((each) => each.text)].join("\n");
  // A ticket to upgrade a test runner names the package, and not the manifest.
  const dependency = /dependencies\.(.+)$/i.exec(key)?.[1];
  const isNamed =
    text.includes(posix.basename(file)) ||
    (dependency !== undefined &&
      text
        .toLowerCase()
        .split(/[^\w@/-]+/)
        .includes(dependency.toLowerCase())) ||
    explanations.some((each) => each.file === file || each.file === path);
  return kind === "protected" && isNamed;
}

/** A developer's changes to tests, where a tester can take them over. */
export function proposedTests(run: Run, step: AgentStep, changes: Difference[], violations: Violation[]): Difference[] {
  const { pipeline, conflict } = run.state;
  const tester = firstStep(pipeline, writesTests);
  if (
    conflict ||
    !writesCode(step) ||
    writesTests(step) ||
    tester === undefined ||
    writesCode(stepOf(pipeline, tester))
  )
    return [];
  const kindOf = pathKind(rulesOf(run));
  return changes.filter(({ path, after }) =>
    violations.some(
      (each) =>
        each.path === path &&
        !isProtected(each) &&
        (kindOf(path) === "test" || (after && each.kind === "inline-tests")),
    ),
  );
}

/** Of files that hold code and tests: the turn's code, with the tests as they were. */
export async function codeParts(
  run: Run,
  turn: TurnStarted,
  tree: string,
  proposed: readonly Difference[],
): Promise<TreeEdit[]> {
  const kindOf = pathKind(rulesOf(run));
  const mixed = proposed.filter(({ path }) => kindOf(path) !== "test");
  const edits: TreeEdit[] = [];
  for (const { path, before, after } of await readChanges(
    run.repo.git,
    turn.head,
    tree,
    mixed.map((each) => each.path),
  )) {
    const text = await languageOf(path)?.inlineTests?.graft(after ?? "", before ?? "");
    const mode = mixed.find((each) => each.path === path)?.after?.mode ?? "100644";
    if (text !== undefined) edits.push({ path, entry: { mode, id: await writeBlob(run.repo.git, text) } });
  }
  return edits;
}

export async function proposalOf(run: Run, tests: Difference[], kept: string): Promise<NewFinding> {
  const paths = tests.map(({ path }) => path);
  return {
    severity: "major",
    area: "tests",
    summary: `The developer also changed ${listed(paths)}. Its code was kept, and these changes were not. Make those that the ticket calls for, and none that only suit the code.`,
    detail: `\`git checkout ${kept} -- <path>\` takes a file as the developer left it.\n\n${clip(await patch(run.repo.git, run.state.head, kept, paths.slice(0, 200)), 20_000)}`,
  };
}

export const listed = (paths: readonly string[]): string => firstOf(paths, 30).join(", ");

/** What a turn has done to the validator's tests, with the reason that the PR gives for it. */
export function reworksIn(state: State, account: TurnReport, changes: readonly Difference[]): Rework[] | undefined {
  const files = standingTests(state).flatMap((test) => test.files);
  const reworks = changes
    .filter(({ path }) => files.includes(path))
    .map(({ path: file, after }) => ({
      file,
      withdrawn: !after,
      reason: account.explanations?.find((each) => each.file === file)?.reason ?? account.summary,
    }));
  return reworks.length > 0 ? reworks : undefined;
}
