// One test that needs a new name keeps its whole file, or package, from loading on the base, and the tests beside it
// then look red there for no reason of their own. This takes the first kind out, so that the others can run.
// A wrong cut only leaves a file that still cannot load: the base's own code is as it was, so a pass there is real.
import type { FileChange } from "../../git/trees.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import {
  ancestorsOf,
  childrenOf,
  type Edit,
  edited,
  field,
  findAll,
  type Node,
} from "../../toolchains/syntax/nodes.ts";
import type { Language } from "../../toolchains/toolchain.ts";
import { deletionOf } from "../commands/find-test.ts";

export interface TrimmedFile {
  path: string;
  /** For a file that cannot do without a new name, this is the base's own text, and null if the base has none. */
  text: string | null;
  /** What was taken out, by its places in the text as it was. */
  cuts: Edit[];
}

/** A test, or a function that tests call. */
interface Piece {
  path: string;
  cut: Edit;
  uses: Set<string>;
  /** A helper's. */
  name?: string;
}

const IDENTIFIERS = [
  ...["", "type_", "field_", "property_", "package_", "shorthand_property_"].map((kind) => `${kind}identifier`),
  ...["shorthand_property_identifier_pattern", "constant", "name"],
];
const IMPORTS = ["import_statement", "import_from_statement", "import_declaration", "use_declaration"];

const identifiersIn = (node: Node): Node[] => findAll(node, IDENTIFIERS);
const wordsOf = (nodes: readonly Node[]): Set<string> => new Set(nodes.map(({ text }) => text));
const removalOf = ({ startIndex, endIndex }: Node): Edit => ({ start: startIndex, end: endIndex, text: "" });
const isIn = (spans: readonly Edit[], { startIndex }: Node): boolean =>
  spans.some(({ start, end }) => start <= startIndex && startIndex < end);

/** What a file declares outside its functions. */
function declaredIn(root: Node, { hollowing }: Language): Node[] {
  return identifiersIn(root).filter(
    (node) =>
      ["name", "left"].some((name) => field(node.parent, name)?.id === node.id) &&
      !ancestorsOf(node.parent ?? node).some(({ type }) => hollowing.functions.includes(type)),
  );
}

async function newNames(sources: readonly FileChange[]): Promise<Set<string>> {
  const declared: string[] = [];
  const known = new Set<string>();
  for (const { path, before, after } of sources) {
    const language = languageOf(path);
    if (!language) continue;
    declared.push(...(await withTree(path, after ?? "", (root) => wordsOf(declaredIn(root, language)))));
    for (const word of await withTree(path, before ?? "", (root) => wordsOf(identifiersIn(root)))) known.add(word);
  }
  return new Set(declared.filter((name) => !known.has(name)));
}

function piecesOf(path: string, root: Node, { tests: syntax }: Language): Piece[] {
  const tests = syntax.tests(root).map(({ node }) => ({ node, name: undefined }));
  const helpers = findAll(root, syntax.functions).flatMap((node) => {
    const name = field(node.parent?.type === "variable_declarator" ? node.parent : node, "name");
    return name ? { node, name: name.text } : [];
  });
  const pieces: Piece[] = [];
  for (const { node, name } of [...tests, ...helpers].sort(
    (one, other) => one.node.startIndex - other.node.startIndex,
  )) {
    // A test goes whole, since it would pass more easily with some of its subtests gone.
    if (node.startIndex < (pieces.at(-1)?.cut.end ?? 0)) continue;
    const decorated = node.parent?.type === "decorated_definition" ? node.parent : node;
    pieces.push({ path, name, cut: deletionOf(syntax, node), uses: wordsOf(identifiersIn(decorated)) });
  }
  return pieces;
}

/** Those that use one of `names`, also through a helper. A function that no piece calls may be a hook, and stays. */
function dependingOn(names: ReadonlySet<string>, pieces: readonly Piece[]): Piece[] {
  const isCalled = (own: Piece): boolean => pieces.some((each) => each !== own && each.uses.has(own.name ?? ""));
  const found = pieces.filter(
    (each) => [...each.uses].some((word) => names.has(word)) && (each.name === undefined || isCalled(each)),
  );
  const wider = new Set([...names, ...found.flatMap(({ name }) => name ?? [])]);
  return wider.size === names.size ? found : dependingOn(wider, pieces);
}

/** The innermost entries of an import's lists, or the whole statement if it has one name. */
function itemsOf(statement: Node): Node[] {
  const isList = (node: Node): boolean =>
    node.type === "import_spec_list" || node.children.some((each) => each?.type === ",");
  const within = (node: Node): Node[] =>
    childrenOf(node).flatMap((child) => {
      const inner = within(child);
      return inner.length === 0 && isList(node) && child.id !== field(node, "module_name")?.id ? child : inner;
    });
  const items = within(statement);
  return items.length > 0 ? items : [statement];
}

/** The name by which the file knows what it imports. Go gives only a path, and the name is its end. */
function boundBy(item: Node): string {
  const named = identifiersIn(field(childrenOf(item)[0], "name") ?? item).at(-1);
  return named?.text ?? /(\w+)\W*$/.exec(item.text)?.[1] ?? "";
}

/**
 * Drops the imports of new names, and those that only the cut code used, which some compilers refuse.
 * Undefined if what is left still uses a new name, as a hook may.
 */
function importEdits(
  root: Node,
  { tests }: Language,
  cuts: readonly Edit[],
  names: ReadonlySet<string>,
): Edit[] | undefined {
  const requires = childrenOf(root).filter(({ text }) => /^(?:const|let|var)\b[^=]+=\s*require\(/.test(text));
  const statements = [...findAll(root, IMPORTS), ...requires].filter((each) => !isIn(cuts, each));
  const spans = statements.map(removalOf);
  const uses = identifiersIn(root).filter((node) => !isIn(spans, node));
  const usedBefore = wordsOf(uses);
  const stillUsed = wordsOf(uses.filter((node) => !isIn(cuts, node)));
  if ([...stillUsed].some((word) => names.has(word))) return undefined;
  const isNeeded = (item: Node): boolean => {
    const name = boundBy(item);
    return stillUsed.has(name) || !(usedBefore.has(name) || names.has(name));
  };
  return statements.flatMap((statement) => {
    const items = itemsOf(statement);
    if (!items.some(isNeeded)) return { ...removalOf(statement), text: tests.placeholder ?? "" };
    return items.flatMap((item) => {
      if (isNeeded(item)) return [];
      // Python allows no comma after the last name, so the entries at a list's end take the one before them.
      const siblings = childrenOf(item.parent);
      const isInTail = siblings.every((each) => each.startIndex < item.startIndex || !isNeeded(each));
      const comma = isInTail ? item.previousSibling : item.nextSibling;
      return (comma?.type === "," ? [item, comma] : [item]).map(removalOf);
    });
  });
}

/** Those of the changed `tests` that lose something for a name which `sources` add. */
export async function trim(tests: readonly FileChange[], sources: readonly FileChange[]): Promise<TrimmedFile[]> {
  const names = await newNames(sources);
  if (names.size === 0) return [];
  const files = tests.flatMap(({ path, before, after }) => {
    const language = languageOf(path);
    return language && after !== null ? { path, before, after, language } : [];
  });
  const pieces: Piece[] = [];
  for (const { path, after, language } of files)
    pieces.push(...(await withTree(path, after, (root) => piecesOf(path, root, language))));
  const gone = dependingOn(names, pieces);

  const trimmed: TrimmedFile[] = [];
  for (const { path, before, after, language } of files) {
    const cuts = gone.filter((each) => each.path === path).map(({ cut }) => cut);
    const imports = await withTree(path, after, (root) => importEdits(root, language, cuts, names));
    if (imports && cuts.length + imports.length > 0)
      trimmed.push({ path, text: edited(after, [...cuts, ...imports]), cuts });
    // A file of helpers stays, since their old versions may check less.
    if (!imports && pieces.some((each) => each.path === path && each.name === undefined))
      trimmed.push({ path, text: before, cuts: [{ start: 0, end: after.length, text: "" }] });
  }
  return trimmed;
}
