// Variants of a tree without some of its failures.
import { posix } from "node:path";
import type { Repo } from "../../git/repo.ts";
import { readFiles, withTexts } from "../../git/trees.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import { ancestorsOf, type Edit, edited } from "../../toolchains/syntax/nodes.ts";
import type { OffendingLine } from "../../toolchains/toolchain.ts";
import type { Variant } from "../../workspace/trees.ts";
import type { Failure } from "../experiments/observation.ts";
import { findTest } from "./find-test.ts";

/** `mark` skips a test and silences a line, by the language's own means. `delete` is for tools that know neither. */
export type Method = "mark" | "delete";

export interface TakenOut {
  variant: Variant;
  /** The files that were edited or removed. */
  files: string[];
  /** Those of them that were taken out whole. */
  whole: string[];
  /** The tree with each table of failing cases given twice, and how many of the failures are in those. */
  doubled?: { variant: Variant; failures: number };
}

interface Removal {
  file: string;
  /** Null removes the file. */
  edit: Edit | null;
  isWhole?: boolean;
  /** Code is gone, so the rest may do anything. */
  isWrong?: boolean;
  doubled?: Edit;
}

export interface Source {
  repo: Repo;
  variant: Variant;
  cwd: string;
  method: Method;
  /** Whether these lines may be deleted. */
  mayDelete: (file: string, lines: string) => boolean;
}

const BLOCK =
  /^(?:program|module|source_file|translation_unit|compilation_unit|compound_statement|\w*(?:block|body)\w*|\w+_list)$/;
const HOLDS_NO_STATEMENTS = /argument|parameter|expression/;

function lineAt(text: string, number: number): Omit<OffendingLine, "node" | "message"> {
  const start = number > 1 ? text.split("\n", number - 1).join("\n").length + 1 : 0;
  const [line = "", indent = ""] = /^([ \t]*)[^\r\n]*/.exec(text.slice(start)) ?? [];
  return { start, end: start + line.length, indent };
}

async function withoutLine(
  source: Source,
  { file = "", line, message }: Failure,
  text: string,
): Promise<Removal | undefined> {
  const deleting = (start: number, end: number): Removal | undefined =>
    source.mayDelete(file, text.slice(start, end))
      ? { file, edit: { start, end, text: "" }, isWrong: true }
      : undefined;
  if (line === undefined) return deleting(0, text.length);
  const place = lineAt(text, line);
  const language = languageOf(file);
  if (!language) return deleting(place.start, place.end + 1);
  return withTree(file, text, (root) => {
    const node = root.descendantForIndex(place.start + place.indent.length) ?? root;
    const edit = source.method === "mark" ? language.silence?.({ ...place, node, message }) : undefined;
    if (edit) return { file, edit };
    const statement = [node, ...ancestorsOf(node)].find(
      ({ parent, isNamed }) => isNamed && parent && BLOCK.test(parent.type) && !HOLDS_NO_STATEMENTS.test(parent.type),
    );
    if (!statement || root.hasError) return deleting(place.start, place.end + 1);
    const first = lineAt(text, statement.startPosition.row + 1);
    const last = lineAt(text, statement.endPosition.row + 1);
    return deleting(Math.min(first.start, place.start), Math.max(last.end, place.end) + 1);
  });
}

async function removalOf(source: Source, failure: Failure): Promise<Removal | undefined> {
  const { repo, variant, method, cwd } = source;
  const tree = variant.tree ?? variant.commit;
  // A script that fails as a whole is listed under its path.
  const names = failure.kind === "test" ? [posix.join(cwd, failure.name), failure.name] : [failure.file ?? ""];
  const texts = await readFiles(repo.git, tree, names);
  const file = names[texts.findIndex((each) => each !== null)];
  const text = texts.find((each) => each !== null);
  if (file !== undefined && text !== undefined) {
    if (failure.kind === "diagnostic") return withoutLine(source, failure, text);
    const isEmptied = failure.kind === "test" || method === "delete";
    return { file, edit: isEmptied ? { start: 0, end: text.length, text: "" } : null, isWhole: true };
  }
  const test = failure.kind === "test" && failure.name !== "" ? await findTest(repo.git, tree, failure) : undefined;
  return test && { file: test.file, edit: method === "mark" ? test.skipped : test.deleted, doubled: test.doubled };
}

async function treeWith(
  { repo, variant }: Source,
  removals: readonly Pick<Removal, "file" | "edit">[],
): Promise<string> {
  const tree = variant.tree ?? variant.commit;
  const files = [...new Set(removals.map(({ file }) => file))];
  const texts = await readFiles(repo.git, tree, files);
  const written = files.map((file, index) => {
    const own = removals.filter((each) => each.file === file);
    if (own.some(({ edit }) => edit === null)) return { path: file, text: null };
    const edits = new Map(own.flatMap(({ edit }) => (edit ? [[JSON.stringify(edit), edit] as const] : [])));
    return { path: file, text: edited(texts[index] ?? "", [...edits.values()]) };
  });
  return withTexts(repo, tree, written);
}

/** Returns the first of `failures` that cannot be taken out, if there is one. */
export async function takeOut(source: Source, failures: readonly Failure[]): Promise<TakenOut | Failure> {
  const removals: Removal[] = [];
  for (const failure of failures) {
    const removal = await removalOf(source, failure);
    if (!removal) return failure;
    removals.push(removal);
  }
  const { variant } = source;
  const isWrong = variant.isWrong === true || removals.some((each) => each.isWrong) || undefined;
  const tables = removals.flatMap(({ file, doubled }) => (doubled ? [{ file, edit: doubled }] : []));
  return {
    variant: { ...variant, isWrong, tree: await treeWith(source, removals) },
    files: removals.map(({ file }) => file),
    whole: removals.flatMap(({ file, isWhole }) => (isWhole ? file : [])),
    doubled:
      tables.length === 0
        ? undefined
        : { variant: { ...variant, tree: await treeWith(source, tables) }, failures: tables.length },
  };
}
