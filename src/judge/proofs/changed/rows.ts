// Which command runs each changed file, and which of the tests that it lists are the change's own.
import type { CommandResult } from "../../../engine/verdict.ts";
import type { Diff } from "../../../git/diff.ts";
import { allSettled } from "../../../system/batches.ts";
import type { Trees, Variant } from "../../../workspace/trees.ts";
import type { Problem } from "../../check.ts";
import type { Observation } from "../../experiments/observation.ts";
import { untouchedBase } from "../../variants.ts";
import type { TestCommand, TestCommands } from "./commands.ts";
import type { Declaration, TestFile } from "./files.ts";
import { type Listed, outcomeOf } from "./listed.ts";
import { Suite } from "./suite.ts";

export interface Row {
  name: string;
  file: string;
  line?: number;
  suite: Suite;
  read(variant: Variant, attempt: number): Promise<CommandResult>;
}

interface Search {
  trees: Trees;
  diff: Diff;
  /** With the head's tests. */
  base: Variant;
  head: Variant;
  commands: TestCommands;
  /** What must be known before a test runs on the head. */
  before: Promise<void>;
}

/** The kind of the notice that no command runs a file. */
export const NOT_RUN = "not-run";

function runsFile(suite: Suite, seen: Observation, { declared }: TestFile): boolean {
  if (seen.kind === "no-tests") return false;
  const listed = [...suite.testsIn(seen).values()];
  if (suite.command.isGuess) return listed.some((each) => outcomeOf(each) === "passed");
  // A whole check that passes, and names only other tests, is not this file's.
  const isOthers = !seen.failed && listed.length > 0 && declared.length > 0 && !listed.some((each) => each.declaration);
  return !(suite.command.check && isOthers);
}

/** Tries each file's commands in turn. Files that end up with the same one share a suite. */
export async function suitesFor(
  { trees, diff, base, head, commands, before }: Search,
  files: readonly TestFile[],
): Promise<{ suites: Suite[]; notices: Problem[] }> {
  const chosen = new Map<TestFile, TestCommand>();
  const choose = async (file: TestFile): Promise<void> => {
    for (const command of await commands.for(file)) {
      const suite = new Suite(trees, diff, command, [file]);
      // In the order of every proof: the base, and then the head.
      await suite.run(base);
      await before;
      if (!runsFile(suite, await suite.run(head), file)) continue;
      chosen.set(file, command);
      return;
    }
  };
  await allSettled(files.map(choose));
  const found = files.flatMap((file) => chosen.get(file) ?? []);
  const suites = [...new Map(found.map((each) => [each.line, each])).values()].map((command) => {
    const own = files.filter((file) => chosen.get(file)?.line === command.line);
    return new Suite(trees, diff, command, own);
  });
  const notices = files
    .filter((file) => !chosen.has(file))
    .map(({ path }) => ({ file: path, kind: NOT_RUN, message: "None of the project's checks runs its tests." }));
  return { suites, notices };
}

const nameOf = ({ groups, title }: Declaration): string => [...groups, title].join(" > ");

/** As its file has it, with what the runner has filled in for one case. */
function shownName({ id, declaration, results: [first] }: Listed): string {
  if (!declaration || !first) return id;
  const isCase = first.name === id && !id.endsWith(declaration.title);
  return nameOf(isCase ? { ...declaration, title: first.title } : declaration);
}

/** Adds to `notices` what it leaves out. */
export async function rowsOf(suite: Suite, sides: Pick<Search, "base" | "head">, notices: Problem[]): Promise<Row[]> {
  const { files, command } = suite;
  const [firstFile] = files;
  const seen = await suite.run(sides.head);
  const listed = [...suite.testsIn(seen).values()];
  const changed = files.flatMap(({ declared }) => declared).filter(({ isChanged }) => isChanged);
  const ofFile = (file: TestFile): Row => ({
    name: command.check ? `the check ${command.check}` : file.path,
    file: file.path,
    suite,
    read: (variant, attempt) => suite.resultOfFile(file, variant, attempt),
  });
  if (!firstFile) return [];
  if (firstFile.kind === "types") return files.map(ofFile);
  if (listed.length === 0 && seen.kind !== "skipped" && (!seen.failed || changed.length === 0))
    return [ofFile(firstFile)];

  const unlisted = changed.filter(
    (each) => !each.hasSubtests && !listed.some(({ declaration }) => declaration === each),
  );
  const onBase = suite.testsIn(await suite.run(sides.base));
  const isRed = (test: Listed): boolean => outcomeOf(test) === "failed";
  // Cases of a table or a data file have no declaration of their own, so only a run tells the new from the old.
  const isOpen = files.some((file) => file.isOpen || file.declared.length === 0) || unlisted.length > 0;
  const isUnclear = (test: Listed): boolean => !test.declaration?.isChanged && (isOpen || isRed(test));
  const old = listed.some(isUnclear) ? suite.testsIn(await suite.run(untouchedBase(sides.base.commit))) : undefined;
  const isOwn = (test: Listed): boolean => {
    if (test.declaration?.isChanged) return true;
    const was = outcomeOf(old?.get(test.id));
    if (isRed(test)) return was !== "failed";
    if (!old || !isOpen) return false;
    if (was === undefined) return old.size > 0 || (!test.declaration && !command.check);
    const isLonger = test.results.length > (old.get(test.id)?.results.length ?? 0) && was === "passed";
    return isLonger || (was !== "failed" && outcomeOf(onBase.get(test.id)) === "failed");
  };

  const rowOf = (test: Omit<Listed, "results">, name: string, file = firstFile.path): Row => ({
    name,
    file: test.declaration?.file ?? file,
    line: test.declaration?.line,
    suite,
    read: (variant, attempt) => suite.resultOf(test, variant, attempt),
  });
  const tell = (declaration: Declaration | undefined, message: string): void =>
    void notices.push({ file: declaration?.file ?? firstFile.path, line: declaration?.line, message });
  const rows: Row[] = [];
  for (const test of listed) {
    const name = shownName(test);
    if (!isOwn(test)) {
      if (isRed(test)) tell(test.declaration, `"${name}" fails, as it did before the change.`);
    } else if (isRed(test) || outcomeOf(test) === "passed") rows.push(rowOf(test, name, test.results[0]?.file));
    else tell(test.declaration, `"${name}" is skipped, so it proves nothing.`);
  }
  // A title that is worked out as the test runs matches no result, and its results are among the rows already.
  const hasNameless = listed.some(({ declaration }) => !declaration) && !command.check;
  const isCutShort = seen.failed && (listed.length === 0 || !seen.tests || seen.kind !== "failed");
  for (const declaration of unlisted) {
    const name = nameOf(declaration);
    if (isCutShort) rows.push(rowOf({ id: name, declaration }, name));
    else if (!hasNameless) tell(declaration, `"${name}" did not run, so it proves nothing.`);
  }
  return rows;
}
