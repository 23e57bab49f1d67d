// From some of a suite's tests to commands that run just their files.
import { Diff } from "../../git/diff.ts";
import type { FileChange } from "../../git/trees.ts";
import type { Call } from "../../workspace/trees.ts";
import type { Subject } from "../check.ts";
import type { Failure } from "../experiments/observation.ts";
import { TestCommands } from "../proofs/changed/commands.ts";
import { readTestFile } from "../proofs/changed/files.ts";
import { findTest } from "./find-test.ts";

/** Each file is a command of its own, so past this many the whole suite costs less. */
const MOST_FILES = 8;
/** Each costs a search of the tree. */
const MOST_UNPLACED = 30;
/** A quicker suite takes little more than its runner's start. */
export const LONG_SUITE = 3000;

/** Undefined if one of the tests cannot be found, or they lie in too many files. */
export async function filesOfTests(diff: Diff, tests: readonly Failure[]): Promise<string[] | undefined> {
  const known = await new Diff(diff.repo, diff.head, diff.head).onBase(tests.flatMap(({ file }) => file ?? []));
  const unplaced = tests.filter(({ file = "" }) => !known.has(file));
  if (unplaced.length > MOST_UNPLACED || unplaced.some(({ name }) => name === "")) return undefined;
  const files = new Set(known);
  for (const test of unplaced) {
    const found = await findTest(diff.git, diff.head, test);
    if (!found) return undefined;
    files.add(found.file);
  }
  return files.size <= MOST_FILES ? [...files] : undefined;
}

/** For each file, a command that runs it alone, or undefined if the project's checks allow none. */
export async function callsForFiles(
  subject: Subject,
  diff: Diff,
  files: readonly string[],
): Promise<(Call | undefined)[]> {
  const commands = await TestCommands.of(subject, diff, false);
  const callFor = async (change: FileChange): Promise<Call | undefined> => {
    const file = await readTestFile(change, true);
    const [first] = file ? await commands.for({ ...file, isOpen: true }) : [];
    return first && first.check === undefined ? { line: first.line } : undefined;
  };
  return Promise.all((await diff.read(files)).map(callFor));
}
