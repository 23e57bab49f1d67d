import { posix } from "node:path";
import type { Diff } from "../git/diff.ts";
import { type Difference, type FileChange, LINK_MODE, listEntries, readTexts, SUBMODULE_MODE } from "../git/trees.ts";
import { isAmong, isNamedAsTest, isTopTestFolder } from "../scope/layout.ts";
import { pathKind, type Rules } from "../scope/rules.ts";
import { inBatches } from "../system/batches.ts";
import { asPattern } from "../system/text.ts";
import { languageOf, lockOwner, manifestOf, withTree, withTrees } from "../toolchains/all.ts";
import { isComment, type Node } from "../toolchains/syntax/nodes.ts";

// Whether a change can alter what the product does. Every doubt says that it can, which costs one yes from a person.

/** Directives of compilers, bundlers and linters, annotations that frameworks read, and examples that are run as tests. */
const READ_BY_A_TOOL =
  /^\W*(?:[a-z][\w-]*:|\+\w|export |line |eslint|biome-|prettier-|istanbul|[cv]8 |noqa|pragma|pylint|nolint|rubocop|NOLINT|webpack|source(?:Mapping)?URL)|^#!|^\/\/\/ *<|coding[:=]|@(?!(?:param|returns?|throws|see|since|author|example|link|note|todo)\b)[\w-]+|__[A-Z_]+__|```|>>>/;
/** In these, the space between two tokens is content. */
const LITERAL =
  /string|heredoc|nowdoc|regex|template_literal|char(?:acter)?_literal|subshell|^jsx_element$|^preproc_(?:function_)?def$/;

interface Token {
  text: string;
  isLiteral: boolean;
}

/** A file's tokens exactly as they are written, with the shape of its tree, less the comments that no tool reads. */
function tokensOf(root: Node, source: string): Token[] {
  // Macros turn Rust's documentation into help texts and error messages.
  const readsDocs = source.includes("#[derive(");
  const tokens: Token[] = [];
  const add = (text: string, isLiteral = false): void => {
    if (text !== "") tokens.push({ text, isLiteral });
  };
  const visit = (node: Node): void => {
    const { text, type } = node;
    if (isComment(node)) {
      if (READ_BY_A_TOOL.test(text) || (readsDocs && /^\/(?:\/\/|\*\*)/.test(text))) add(text, true);
    } else if (LITERAL.test(type)) add(text, true);
    else if (node.childCount === 0) add(node.isNamed ? text : text.trim());
    else {
      add(`(${type}`);
      let end = node.startIndex;
      for (const child of node.children) {
        if (!child) continue;
        // A grammar may hide a token.
        add(source.slice(end, child.startIndex).trim());
        visit(child);
        end = child.endIndex;
      }
      add(source.slice(end, node.endIndex).trim());
      add(")");
    }
  };
  visit(root);
  return tokens;
}

async function changesOnlyComments({ path, before, after, isLossy }: FileChange): Promise<boolean> {
  // In a file that uses cgo, a comment is C.
  if (!languageOf(path) || !before || !after || isLossy || after.includes('import "C"')) return false;
  return withTrees(
    path,
    [before, after],
    ([old, now]) =>
      !old.hasError && !now.hasError && JSON.stringify(tokensOf(old, before)) === JSON.stringify(tokensOf(now, after)),
  );
}

const MARKUP = /\.(?:md|markdown|rst|adoc)$/i;
const PICTURE = /\.(?:png|jpe?g|gif)$/i;
const CUSTOMARY = /^(?:README|CHANGELOG|CHANGES|CONTRIBUTING|LICEN[CS]E|NOTICE|AUTHORS)(?:\.txt)?$/;
const DOCS_FOLDER = /^(?:docs?|documentation)\//i;

/** By its name and place. Among a package's sources, a framework may find a file that nothing names. */
function isDocument(path: string, packages: readonly string[]): boolean {
  return packages.some((folder) => {
    if (!path.startsWith(folder)) return false;
    const inner = path.slice(folder.length);
    if (DOCS_FOLDER.test(inner)) return MARKUP.test(inner) || PICTURE.test(inner) || inner.endsWith(".txt");
    return !inner.includes("/") && (MARKUP.test(inner) || CUSTOMARY.test(inner));
  });
}

function changesOnlyProse({ path, before, after }: FileChange): boolean {
  if (PICTURE.test(path)) return true;
  const frontMatter = (text: string | null): string => /^(---|\+\+\+)\r?\n[^]*?\n\1/.exec(text ?? "")?.[0] ?? "";
  if (frontMatter(before) !== frontMatter(after)) return false;
  const text = after ?? before ?? "";
  if (MARKUP.test(path) || CUSTOMARY.test(posix.basename(path))) return !text.startsWith("#!");
  // A list of requirements and a build script are text files too.
  const lines = text.split("\n").filter((line) => /\p{L}/u.test(line));
  return lines.filter((line) => /^\s*[-*]?\s*(?:[\p{L}',]+ ){2}\p{L}/u.test(line)).length * 2 > lines.length;
}

const stemOf = (path: string): string => posix.parse(path).name;
const wordIn = (text: string, word: string): boolean =>
  new RegExp(`(?<![\\w-])${asPattern(word)}(?![\\w-])`).test(text);

/** Whether `text` names one of these folders, other than on the way to something else in it. */
function leadsTo(text: string, segments: readonly string[]): boolean {
  return segments.slice(0, -1).some((folder, index) => {
    const mentions = text.matchAll(new RegExp(`(?<![\\w-])${asPattern(folder)}(?![\\w-])(?:/([\\w.-]*))?`, "g"));
    return [...mentions].some(([, next = ""]) => segments[index + 1]?.startsWith(next));
  });
}

/** Keys that only say what a package is made of, and web addresses. */
const NO_READING =
  /"(?:files|workspaces|directories|keywords)"\s*:\s*(?:\[[^\]]*\]|\{[^}]*\})|^\s*(?:readme|license(?:[-_]files?)?)\s*=.*/gm;
const ADDRESS = /\bhttps?:\/\/[^\s"'`]+/g;
const LARGEST_PARSED = 512 * 1024;
const INCLUDES = /^.*(?:\binclude\b|^import |--8<--|\{[{%]).*$/gm;

/** The parts of a file through which it can find another. */
async function referencesIn(path: string, text: string): Promise<string> {
  if (!languageOf(path) || text.length > LARGEST_PARSED) {
    const uncommented = text.replace(/^\s*# .*/gm, "");
    return (manifestOf(path) ? uncommented.replace(NO_READING, "") : uncommented).replace(ADDRESS, "");
  }
  const literals = await withTree(path, text, (root) =>
    root.hasError ? [text] : tokensOf(root, text).flatMap((token) => (token.isLiteral ? [token.text] : [])),
  );
  return literals.join("\n").replace(ADDRESS, "");
}

function mayReadDocument(reader: string, references: string, path: string): boolean {
  const extension = posix.extname(path).slice(1);
  // A package's scripts format and lint its documents by their extension.
  const byKind = extension !== "" && !manifestOf(reader);
  return (
    wordIn(references, stemOf(path)) ||
    references.toLowerCase().includes(posix.basename(path).toLowerCase()) ||
    leadsTo(references, path.split("/")) ||
    (byKind && new RegExp(`(?<!\\w)\\.(?:\\{[\\w,]*)?${extension}\\b|["'\`]${extension}["'\`]`).test(references))
  );
}

/** A fixture may be the product's data, and a file with a test's name one of its modules. */
function mayReadTest(reader: string, references: string, path: string): boolean {
  if (isNamedAsTest(path) && languageOf(path)?.importsOf) return false;
  const segments = path.split("/");
  const withFolder = [...segments.slice(-2, -1), stemOf(path)].join("/");
  // The project's scripts and settings name its tests, to run them.
  if (!languageOf(reader)) return !isNamedAsTest(path) && !isTopTestFolder(path) && references.includes(withFolder);
  if (wordIn(references, withFolder) || wordIn(references, posix.basename(path))) return true;
  return !isNamedAsTest(path) && !isTopTestFolder(path) && leadsTo(references, segments.slice(-2));
}

interface Listed {
  path: string;
  id: string;
  isLink: boolean;
}

async function filesOf({ git, head }: Diff): Promise<Listed[]> {
  return [...(await listEntries(git, head))].flatMap(([path, { mode, id }]) =>
    mode === SUBMODULE_MODE ? [] : { path, id, isLink: mode === LINK_MODE },
  );
}

/** Whether one of `readers` may read one of these documents or tests, also through a document that includes it. */
async function isRead(
  diff: Diff,
  readers: readonly Listed[],
  isProse: (path: string) => boolean,
  documents: readonly string[],
  tests: readonly string[],
): Promise<boolean> {
  const read = async (files: readonly Listed[]): Promise<(string | null)[]> =>
    readTexts(
      diff.git,
      files.map(({ id }) => id),
    );
  const prose = documents.length === 0 ? [] : readers.filter(({ path, isLink }) => isProse(path) && !isLink);
  const includes = (await read(prose)).map((text) => text?.match(INCLUDES)?.join("\n") ?? "");
  const reached = new Set(documents);
  for (const document of reached)
    for (const [index, { path }] of prose.entries()) if (includes[index]?.includes(stemOf(document))) reached.add(path);

  const others = readers.filter(({ path, isLink }) => isLink || !isProse(path));
  for (const batch of inBatches(others, 500)) {
    const texts = await read(batch);
    for (const [index, { path: reader, isLink }] of batch.entries()) {
      const text = texts[index] ?? "";
      const names = (references: string): boolean =>
        [...reached].some((path) => mayReadDocument(reader, references, path)) ||
        tests.some((path) => mayReadTest(reader, references, path));
      // Parsing is slow, and most files name none of them even in a comment.
      if (names(text) && (isLink || names(await referencesIn(reader, text)))) return true;
      const imports = new Set(tests.length === 0 ? [] : languageOf(reader)?.importsOf?.(reader, text));
      if (tests.some((path) => isAmong(imports, path))) return true;
    }
  }
  return false;
}

/** Settings of git, editors, CI and gantry, which are no part of the product. */
const isHousekeeping = (path: string): boolean =>
  /^\.(?:git\w*|gantry|vscode|idea|circleci)\/|(?:^|\/)\.(?:[\w-]*ignore|gitattributes|editorconfig|gitlab-ci\.yml)$/.test(
    path,
  );

/** True only if nothing has changed but tests, comments that no tool reads, and prose that only prose refers to. */
export async function isInert(diff: Diff, rules: Rules): Promise<boolean> {
  const kindOf = pathKind(rules);
  const all = await diff.differences();
  const changed = all.filter(({ path }) => kindOf(path) !== "test");
  const isPlain = ({ path, before, after }: Difference): boolean =>
    kindOf(path) === "code" &&
    (before ?? after)?.mode === (after ?? before)?.mode &&
    (after ?? before)?.mode.startsWith("100") === true;
  if (!changed.every(isPlain)) return false;
  const sources = changed.filter(({ path }) => languageOf(path));
  for (const change of await diff.texts(sources)) if (!(await changesOnlyComments(change))) return false;

  const files = await filesOf(diff);
  const packages = ["", ...files.flatMap(({ path }) => (manifestOf(path) ? [path.replace(/[^/]+$/, "")] : []))];
  const documents = changed.filter(({ path }) => !languageOf(path));
  const isPassive = ({ path, after }: Difference): boolean => isDocument(path, packages) && after?.mode !== "100755";
  if (!documents.every(isPassive) || !(await diff.texts(documents)).every(changesOnlyProse)) return false;

  const tests = all.map(({ path }) => path).filter((path) => kindOf(path) === "test");
  if (documents.length + tests.length === 0) return true;
  const readers = files.filter(({ path }) => kindOf(path) !== "test" && !isHousekeeping(path) && !lockOwner(path));
  const isProse = (path: string): boolean => MARKUP.test(path) || CUSTOMARY.test(posix.basename(path));
  const paths = documents.map(({ path }) => path);
  return !(await isRead(diff, readers, isProse, paths, tests));
}
