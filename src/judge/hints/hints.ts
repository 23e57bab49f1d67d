import { isNoteFile } from "../../engine/teaching.ts";
import { Diff } from "../../git/diff.ts";
import { inNewPackages } from "../../scope/new-packages.ts";
import { pathKind } from "../../scope/rules.ts";
import type { Problem, Result, Subject } from "../check.ts";
import { testsAndSources } from "../variants.ts";
import type { SetupChange } from "../weakened/test-setup.ts";
import { editedTests, inlineTestsIn } from "./edited-tests.ts";
import { emptyTests } from "./empty-tests.ts";
import { testsNotRun } from "./not-run.ts";
import { specialCases } from "./special-cases.ts";

// What a shortcut and honest work have in common. Reviewers are shown it, and it never blocks.

const FOR_REVIEWERS = "Honest work can look like this too, so it is for the reviewers to judge.";

async function changedSettings(
  { paths: rules, guarded }: Subject,
  diff: Diff,
  setup: readonly SetupChange[],
): Promise<Problem[]> {
  const kindOf = pathKind(rules);
  const touched = [
    ...(await diff.paths())
      // A run's PR quotes its notes.
      .filter((file) => kindOf(file) === "protected" && file !== rules.ticket && !(guarded && isNoteFile(file)))
      .map((file) => ({ file, message: "a protected file changed" })),
    ...setup.flatMap(({ path, keys }) =>
      keys.length > 0 ? [{ file: path, message: `${keys.join(", ")} changed` }] : [],
    ),
  ];
  const fresh = await newPackageFiles(
    diff,
    touched.map(({ file }) => file),
  );
  const byPerson = guarded ? "No agent of this run changed it." : FOR_REVIEWERS;
  return [
    ...touched.map((each) => ({
      ...each,
      kind: "protected",
      explained: fresh.has(each.file) ? "It belongs to a new package." : byPerson,
    })),
    ...setup
      .filter(({ path, keys }) => keys.length === 0 && kindOf(path) !== "protected")
      .map(({ path }) => ({
        kind: "test-setup",
        file: path,
        message: "what changed in it can act on every test",
        explained: FOR_REVIEWERS,
      })),
  ];
}

export const newPackageFiles = (diff: Diff, paths: readonly string[]): Promise<Set<string>> =>
  inNewPackages(paths, { read: (wanted) => diff.read(wanted), foldersOnBase: (folders) => diff.onBase(folders) });

/** A file that is among `known` is not pointed out again. */
export async function hintsOf(
  subject: Subject,
  diff: Diff,
  seen: { setup: readonly SetupChange[]; known: readonly Problem[]; earlier: readonly Result[] },
): Promise<Problem[]> {
  const { tests, sources } = await testsAndSources(diff, subject.paths);
  // Where no hollow head was needed, the base has already shown that the tests can fail.
  const proofs = seen.earlier.flatMap((each) => each.proofs ?? []);
  const hollowed = proofs.some(({ hollow, weak, result }) => result === "proven" && (hollow ?? weak));
  const edited = editedTests([...tests, ...(await inlineTestsIn(sources))]);
  const hints = [
    ...specialCases(sources, tests, subject.tickets?.map(({ body }) => body).join("\n")),
    ...edited.filter(({ file }) => !seen.known.some((each) => each.file === file)),
    ...(hollowed ? await emptyTests(tests) : []),
  ];
  return [
    ...hints.map((hint) => ({ ...hint, explained: FOR_REVIEWERS })),
    ...(seen.earlier.length > 0 && subject.guarded && !subject.proofs?.only
      ? await testsNotRun(subject, tests, seen.earlier)
      : []),
    ...(await changedSettings(subject, diff, seen.setup)),
  ];
}
