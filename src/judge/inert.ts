import { posix } from "node:path";
import { Diff } from "../git/diff.ts";
import { type Difference, type FileChange, filesHolding } from "../git/trees.ts";
import { isNamedAsTest } from "../scope/layout.ts";
import { pathKind, type Rules } from "../scope/rules.ts";
import { anywhere } from "../system/globs.ts";
import { languageOf, withTrees } from "../toolchains/all.ts";
import { findAll, fingerprint, type Node } from "../toolchains/syntax/nodes.ts";

// Whether a change can alter what the product does.

const isDocument = anywhere([
  "/*.{md,markdown,rst,adoc}",
  "{README,CHANGELOG,CHANGES,CONTRIBUTING,LICENSE,LICENCE,NOTICE,AUTHORS}{,.md,.rst,.txt,.adoc}",
  "{doc,docs,documentation}/**/*.{md,markdown,rst,adoc,txt,png,jpg,jpeg,gif}",
]);
const ONLY_FOR_PEOPLE = /^(?:README|CHANGE|CONTRIBUTING|LICEN[CS]E|NOTICE|AUTHORS)/i;
/** Directives of compilers, bundlers and linters, annotations that frameworks read, and examples that are run as tests. */
const READ_BY_A_TOOL =
  /^\W*(?:go:|\+build|export |line |eslint|biome-|prettier-|istanbul|[cv]8 |type:|noqa|pragma|pylint|fmt:|nolint|rubocop|frozen_string|typed:|NOLINT|webpack|sourceMappingURL)|^#!|^\/\/\/ *<|coding[:=]|@(?!(?:param|returns?|throws|see|since|author|example|link|note|todo)\b)[\w-]+|__PURE__|```|>>>/;

/** The code without its comments, and the comments that are part of it. */
function essenceOf(root: Node): string {
  const directives = findAll(root, ["comment", "line_comment", "block_comment"]).filter(({ text }) =>
    READ_BY_A_TOOL.test(text),
  );
  const shape = root.toString().replace(/ \((?:line_|block_)?comment(?: [^()]*(?:\([^()]*\)[^()]*)*)?\)/g, "");
  return [
    fingerprint(root),
    shape,
    ...directives.map(({ text, nextSibling }) => `${text} ${nextSibling?.text.slice(0, 80) ?? ""}`),
  ].join("\n");
}

async function changesOnlyComments({ path, before, after }: FileChange): Promise<boolean> {
  // In a file that uses cgo, a comment is C.
  if (!languageOf(path) || !before || !after || after.includes('import "C"')) return false;
  return withTrees(path, [before, after], ([old, now]) => !now.hasError && essenceOf(old) === essenceOf(now));
}

/** True only if nothing has changed but documents, tests, and comments that no tool reads. */
export async function isInert(diff: Diff, rules: Rules): Promise<boolean> {
  const kindOf = pathKind(rules);
  const all = await diff.differences();
  const changed = all.filter(({ path }) => kindOf(path) !== "test");
  const isPlain = ({ path, before, after }: Difference): boolean =>
    kindOf(path) === "code" &&
    (before ?? after)?.mode === (after ?? before)?.mode &&
    (after ?? before)?.mode.startsWith("100") === true;
  if (!changed.every(isPlain)) return false;
  for (const change of await diff.texts(changed.filter(({ path }) => !isDocument(path))))
    if (!(await changesOnlyComments(change))) return false;
  // A document that the code names may be a template or a prompt.
  const names = changed.filter(({ path }) => isDocument(path)).map(({ path }) => posix.basename(path));
  // So may a fixture be the product's data. It is looked for with its folder, since names such as `index` are common.
  const amongTests = all
    .filter(({ path }) => kindOf(path) === "test" && path.includes("/") && !isNamedAsTest(path))
    .map(({ path }) =>
      path
        .split("/")
        .slice(-2)
        .join("/")
        .replace(/(?<=\w)\.\w+$/, ""),
    );
  const readers = await filesHolding(diff.git, diff.head, [
    ...names.filter((name) => !ONLY_FOR_PEOPLE.test(name)),
    ...amongTests,
  ]);
  return !readers.some((path) => kindOf(path) === "code" && languageOf(path));
}
