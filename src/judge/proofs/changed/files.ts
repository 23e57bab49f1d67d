// Which files hold the tests that a change adds or edits.
import { posix } from "node:path";
import { diffLines } from "diff";
import type { Diff } from "../../../git/diff.ts";
import { type FileChange, filesHolding } from "../../../git/trees.ts";
import { pathKind, type Rules } from "../../../scope/rules.ts";
import { surplus } from "../../../system/surplus.ts";
import { languageOf, withTrees } from "../../../toolchains/all.ts";
import { contains, fingerprint, lineOf } from "../../../toolchains/syntax/nodes.ts";
import type { Declared } from "../../../toolchains/syntax/tests.ts";
import { addedLines } from "../../lines.ts";
import { isTestFile } from "../../weakened/test-setup.ts";

/** A test as its file declares it. One declaration may give many results, as a table of cases does. */
export interface Declaration {
  file: string;
  /** Its place among the file's declarations. */
  index: number;
  title: string;
  groups: string[];
  line: number;
  isChanged: boolean;
  hasSubtests: boolean;
}

export interface TestFile {
  path: string;
  /** `types`: a compiler judges it. `data`: tests read it, and gantry cannot tell which. */
  kind: "tests" | "types" | "data";
  declared: Declaration[];
  /** The change may give it cases that no changed declaration shows, as a row in a table or a data file does. */
  isOpen: boolean;
}

const TYPE_TEST = /\.(?:test-d|spec-d|tst)\.[cm]?tsx?$|(?:^|\/)test-d\/.*\.[cm]?tsx?$/;
const DATA = /(?:^|\/)(?:(?:__)?(?:fixtures|snapshots)(?:__)?|test[-_]?data)\//;
/** Past this many, the whole check costs less. */
const MOST_READERS = 4;

/** Whether a line that can do anything has been added outside the tests. */
function growsOutside(change: FileChange, spans: readonly [number, number][]): boolean {
  const added = new Set(addedLines(change).map(({ text }) => text));
  let line = 1;
  return diffLines(change.before ?? "", change.after ?? "").some((part) => {
    const first = line;
    if (!part.removed) line += part.count;
    const isOutside = (text: string, index: number): boolean =>
      added.has(text.trim()) &&
      /\w/.test(text) &&
      !spans.some(([from, to]) => from <= first + index && first + index <= to);
    return part.added && part.value.split("\n").some(isOutside);
  });
}

/** Equal for tests whose own code differs only in layout and comments. Their subtests and helpers are not their own. */
function keysOf(tests: readonly Declared[]): string[] {
  const ids = new Set(tests.map(({ node }) => node.id));
  return tests.map(({ groups, title, skip, node, text = "" }) =>
    [groups, title, skip, text.replace(node.text, ""), fingerprint(node, ids)].join("\0"),
  );
}

export async function readTestFile(change: FileChange, isTest: boolean): Promise<TestFile | undefined> {
  const { path, before, after } = change;
  const language = languageOf(path);
  if (after === null) return undefined;
  if (isTest && TYPE_TEST.test(path)) return { path, kind: "types", declared: [], isOpen: false };
  if (path.endsWith(".bats")) return { path, kind: "tests", declared: [], isOpen: true };
  if (!language || DATA.test(path) || !(isTest || language.inlineTests?.mayHold(after))) return undefined;

  const spans: [number, number][] = [];
  const declared = await withTrees(path, [before ?? "", after], ([oldRoot, root]) => {
    const all = language.tests.tests(root);
    const keys = keysOf(all);
    const edited = new Set(
      surplus([...keys.entries()], [...keysOf(language.tests.tests(oldRoot)).entries()], ([, key]) => key).map(
        ([index]) => index,
      ),
    );
    return all.map(({ title, groups, node }, index): Declaration => {
      const line = lineOf(node);
      const next = all[index + 1];
      const hasSubtests = !!next && contains(node, next.node);
      // What stands between subtests may be a table of their cases.
      if (!hasSubtests) spans.push([line, node.endPosition.row + 1]);
      return { file: path, index, title, groups, line, isChanged: edited.has(index), hasSubtests };
    });
  });
  const isOpen = isTest && before !== null && growsOutside(change, spans);
  const holdsTests = declared.length > 0 || (isTest && isTestFile(path) && !language.inlineTests);
  return holdsTests ? { path, kind: "tests", declared, isOpen } : undefined;
}

/** The test files that name a helper or a data file, or else the nearest folder above it that any of them names. */
async function readersOf(diff: Diff, file: string, isTest: (path: string) => boolean): Promise<string[]> {
  const folders = posix.dirname(file).split("/").reverse();
  const words = [posix.parse(file).name, ...folders.filter((name) => !/^(?:\.|src|tests?|spec|__tests__)$/.test(name))];
  // A snapshot is named after its test file.
  const owner = posix.join(posix.dirname(file), "..", posix.parse(file).name);
  if (isTestFile(owner) && (await diff.onBase([owner])).has(owner)) return [owner];
  for (const word of words) {
    const naming = (await filesHolding(diff.git, diff.head, [word])).filter(
      (each) => isTest(each) && !DATA.test(each) && (isTestFile(each) || each.endsWith(".bats")),
    );
    if (naming.length > 0) return naming;
  }
  return [];
}

export async function changedTestFiles(diff: Diff, rules: Rules): Promise<TestFile[]> {
  const kindOf = pathKind(rules);
  const isTest = (path: string): boolean => kindOf(path) === "test";
  const changes = await diff.read((await diff.paths()).filter((path) => isTest(path) || languageOf(path)?.inlineTests));
  const files = new Map<string, TestFile>();
  const data: string[] = [];
  for (const change of changes) {
    const file = await readTestFile(change, isTest(change.path));
    const hasNews = file && (file.isOpen || file.declared.length === 0 || file.declared.some((each) => each.isChanged));
    if (hasNews) files.set(file.path, file);
    else if (!file && isTest(change.path) && change.after) data.push(change.path);
  }

  for (const path of data) {
    const readers = await readersOf(diff, path, isTest);
    const known = readers.filter((each) => files.has(each));
    const wanted = known.length > 0 ? known : readers.length <= MOST_READERS ? readers : [];
    const found = await Promise.all((await diff.read(wanted)).map((change) => readTestFile(change, true)));
    const opened = found.filter((file) => file !== undefined);
    for (const file of opened) files.set(file.path, { ...file, isOpen: true });
    if (opened.length === 0) files.set(path, { path, kind: "data", declared: [], isOpen: true });
  }
  return [...files.values()];
}
