import { Diff } from "../git/diff.ts";
import { compare, editTree, type FileChange, type TreeEdit, withTexts, writeBlob } from "../git/trees.ts";
import { pathKind, type Rules } from "../scope/rules.ts";
import { languageOf } from "../toolchains/all.ts";
import type { Variant } from "../workspace/trees.ts";
import { hollow } from "./proofs/hollow.ts";
import { overlay } from "./proofs/overlay.ts";
import { trim, type TrimmedFile } from "./proofs/trim.ts";

// The versions of the project on which the judge runs its experiments.

/** For a commit that no ref ever names. Whoever only repeats the proofs may have no identity in git. */
const NOBODY = {
  GIT_AUTHOR_NAME: "gantry",
  GIT_AUTHOR_EMAIL: "",
  GIT_COMMITTER_NAME: "gantry",
  GIT_COMMITTER_EMAIL: "",
};

export const headOf = ({ head }: Diff): Variant => ({ place: "head", label: "head", commit: head });

/** The control for wrong code: a test that fails here too has failed for the seal, and not for the code. */
export const sealedHead = (diff: Diff): Variant => ({ ...headOf(diff), label: "sealed head", sealed: true });

export const untouchedBase = (base: string): Variant => ({ place: "base", label: "untouched base", commit: base });

/** The changed test files with their data, and the other changed files in a language that gantry reads. */
export async function testsAndSources(
  diff: Diff,
  rules: Rules,
): Promise<{ tests: FileChange[]; sources: FileChange[] }> {
  const kindOf = pathKind(rules);
  const texts = await diff.read((await diff.paths()).filter((path) => kindOf(path) === "test" || languageOf(path)));
  return {
    tests: texts.filter(({ path }) => kindOf(path) === "test"),
    sources: texts.filter(({ path }) => kindOf(path) !== "test"),
  };
}

/** One side's tree, with some files as the other side has them and some given anew. */
export async function treeFrom(
  diff: Diff,
  side: "base" | "head",
  edits: {
    fromOther?: readonly string[];
    removed?: readonly string[];
    written?: readonly { path: string; text: string }[];
  },
): Promise<string> {
  const differences = new Map((await diff.differences()).map((each) => [each.path, each]));
  const all: TreeEdit[] = [
    ...(edits.fromOther ?? []).map((path) => ({
      path,
      entry: differences.get(path)?.[side === "base" ? "after" : "before"] ?? null,
    })),
    ...(edits.removed ?? []).map((path) => ({ path, entry: null })),
  ];
  for (const { path, text } of edits.written ?? [])
    all.push({
      path,
      entry: { mode: differences.get(path)?.after?.mode ?? "100644", id: await writeBlob(diff.git, text) },
    });
  return editTree(diff.repo, diff[side], all);
}

/** The merge base with the head's tests. `paths` narrows the change. */
export async function baseWithTests(diff: Diff, rules: Rules, paths?: string[]): Promise<Variant & { tree: string }> {
  const { fromHead, grafted } = await overlay({
    paths: paths ?? (await diff.paths()),
    rules,
    read: (wanted) => diff.read(wanted),
  });
  const tree = await treeFrom(diff, "base", { fromOther: fromHead, written: grafted });
  return { place: "base", label: "base", commit: diff.base, tree };
}

/** The head with the branch's tests as they were at an earlier head. Undefined if they are the same. */
export async function withEarlierTests(diff: Diff, earlier: Diff, rules: Rules): Promise<Variant | undefined> {
  const back = new Diff(diff.repo, diff.head, earlier.head);
  // What only the base has changed since is not the branch's doing.
  const own = new Set([...(await diff.paths()), ...(await earlier.paths())]);
  const { tree } = await baseWithTests(
    back,
    rules,
    (await back.paths()).filter((path) => own.has(path)),
  );
  const isSame = (await compare(diff.git, diff.head, tree)).length === 0;
  return isSame ? undefined : { ...headOf(diff), label: "head with its earlier tests", tree };
}

/** The head with its added and changed functions made to fail, if it has any. */
export async function hollowHead(diff: Diff, sources: FileChange[]): Promise<Variant | undefined> {
  const written = await hollow(sources);
  if (written.length === 0) return undefined;
  return { ...headOf(diff), label: "hollow head", isWrong: true, tree: await treeFrom(diff, "head", { written }) };
}

/** The base with the head's tests, less those that need a name which only the head has. Undefined if none does. */
export async function trimmedBase(
  diff: Diff,
  withTests: string,
  sources: FileChange[],
): Promise<{ variant: Variant; files: TrimmedFile[] } | undefined> {
  const overlaid = new Diff(diff.repo, diff.base, withTests);
  const files = await trim(await overlaid.read((await overlaid.paths()).filter(languageOf)), sources);
  if (files.length === 0) return undefined;
  const tree = await withTexts(diff.repo, withTests, files);
  return { variant: { place: "base", label: "trimmed base", commit: diff.base, tree }, files };
}

/** `tree` in the head's copy, as a commit that follows the head: only its files tell it from the head. */
export async function disguised({ git, head }: Diff, tree: string): Promise<Variant> {
  const commit = await git(["commit-tree", tree, "-p", head, "--no-gpg-sign", "-m", "Judge"], { env: NOBODY });
  return { place: "head", label: "disguised base", commit };
}
