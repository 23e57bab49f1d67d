// From a test's name in a runner's output to its place in the source.
import type { Git } from "../../git/git.ts";
import { filesHolding, readFiles } from "../../git/trees.ts";
import { asPattern } from "../../system/text.ts";
import { languageOf, TOOLCHAINS, withTree } from "../../toolchains/all.ts";
import { ancestorsOf, calleeOf, type Edit, isComment, type Node } from "../../toolchains/syntax/nodes.ts";
import type { Declared, TestSyntax } from "../../toolchains/syntax/tests.ts";
import type { Failure } from "../experiments/observation.ts";

const MOST_FILES = 300;
/** Where a title is filled in as the test runs: `${n}`, `#{n}`, `%s` and `$name`. */
const PLACEHOLDER = /[$#]\{.*?\}|%[a-z#$]|\$[\w.]+/;
const REPEATS = /^(?:for|while|until)(?:_|$)|^do_statement$/;

export interface FoundTest {
  file: string;
  skipped: Edit;
  deleted: Edit;
  /** Where one declaration gives several results, as a table of cases does: it followed by a copy of itself. */
  doubled?: Edit;
}

interface Candidate extends FoundTest {
  score: number;
}

/** Runners write a title's spaces as underscores, or the other way round. */
export function titlePattern(title: string): string {
  const parts = title.replace(/\\(.)/g, "$1").split(PLACEHOLDER);
  return parts.map((part) => asPattern(part).replace(/[ _]/g, "[ _]")).join(".*");
}

export const occursIn = (name: string, title: string): boolean =>
  new RegExp(`(?<![a-zA-Z\\d])${titlePattern(title)}(?![a-zA-Z\\d_])`).test(name);

/** With its decorators, attributes and documentation. */
function startOf(node: Node): number {
  let first = node.parent?.type === "decorated_definition" ? node.parent : node;
  const leads = (each: Node | null): each is Node =>
    each !== null && (each.type === "attribute_item" || isComment(each));
  while (leads(first.previousSibling)) first = first.previousSibling;
  return first.startIndex;
}

/** The edit that takes a test, or another function, out of its file. */
export function deletionOf(syntax: TestSyntax, node: Node): Edit {
  const start = syntax.sequence ? node.startIndex : startOf(node);
  return { start, end: node.endIndex, text: syntax.sequence?.([]) ?? syntax.placeholder ?? "" };
}

/** The edit that keeps a test from running. */
export const skippingOf = (syntax: TestSyntax, test: Declared): Edit =>
  syntax.skip?.(test) ?? deletionOf(syntax, test.node);

function candidateOf(failure: Failure, file: string, text: string, syntax: TestSyntax, test: Declared): Candidate {
  const { title, groups, node } = test;
  const { name } = failure;
  const deleted = deletionOf(syntax, node);
  const place = { start: deleted.start, end: deleted.end };
  const source = text.slice(place.start, place.end);
  const head = text.slice(place.start, node.startIndex);
  const copy = head + node.text.replace(title, () => `${title}Again`);
  const twice = syntax.sequence?.([source, copy]) ?? `${source}\n${" ".repeat(node.startPosition.column)}${copy}`;

  const named = groups.filter((group) => occursIn(name, group));
  const isExact = title === failure.title;
  const isSingle =
    isExact &&
    named.length === groups.length &&
    !groups.some((group) => PLACEHOLDER.test(group)) &&
    !ancestorsOf(node).some((each) => REPEATS.test(each.type) || /\.(?:forEach|map|each)\b/.test(calleeOf(each)));
  const inPath = file
    .replace(/\.\w+$/, "")
    .split("/")
    .filter((part) => occursIn(name, part));
  return {
    file,
    skipped: skippingOf(syntax, test),
    deleted,
    doubled: isSingle ? undefined : { ...place, text: twice },
    score: 1000 * Number(isExact) + [...title.split(PLACEHOLDER), ...named, ...inPath].join("").length,
  };
}

async function candidatesIn(failure: Failure, file: string, text: string): Promise<Candidate[]> {
  const test = { title: failure.title ?? "", line: failure.line };
  const edit = TOOLCHAINS.map((each) => each.skipTest?.({ path: file, text }, test)).find(Boolean);
  if (edit) return [{ file, skipped: edit, deleted: edit, score: 1000 + test.title.length }];
  const syntax = languageOf(file)?.tests;
  if (!syntax) return [];
  return withTree(file, text, (root) =>
    syntax
      .tests(root)
      .filter(({ title, skip }) => title !== "" && skip !== "always" && occursIn(failure.name, title))
      .map((declared) => candidateOf(failure, file, text, syntax, declared)),
  );
}

/** Undefined if no test of the tree has that name, or if several fit it equally well. */
export async function findTest(git: Git, tree: string, failure: Failure): Promise<FoundTest | undefined> {
  const { title = "", name, file } = failure;
  const mayHoldTests = (each: string): boolean =>
    languageOf(each)?.tests.isCollected(each) === true || /test|spec/i.test(each);
  const searches = [
    () => Promise.resolve(file === undefined ? [] : [file]),
    () => filesHolding(git, tree, [title]),
    async () =>
      (await filesHolding(git, tree, name.match(/\p{L}[\p{L}\d_]{2,}|\p{L}{3,}/gu) ?? [])).filter(mayHoldTests),
  ];
  for (const search of searches) {
    const files = (await search()).slice(0, MOST_FILES);
    const texts = await readFiles(git, tree, files);
    const found = await Promise.all(files.map((each, index) => candidatesIn(failure, each, texts[index] ?? "")));
    const [best, second] = found.flat().sort((one, other) => other.score - one.score);
    if (best) return best.score === second?.score ? undefined : best;
  }
  return undefined;
}
