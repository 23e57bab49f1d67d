import { posix } from "node:path";
import picomatch from "picomatch";
import type { Diff } from "../git/diff.ts";
import type { Git } from "../git/git.ts";
import { type FileChange, filesHolding, listTree, readFiles } from "../git/trees.ts";
import { anywhere, GLOB, matcher } from "../system/globs.ts";
import { fromAll, languageOf } from "../toolchains/all.ts";

// Which files of a project are tests, beyond what their paths suggest.

const NAMED_AS_TEST = "*.test.*|*.spec.*|*_test.*|*_spec.*|test_*|conftest.py";
export const isNamedAsTest: (path: string) => boolean = picomatch(`**/@(${NAMED_AS_TEST})`, GLOB);
export const isTopTestFolder = (path: string): boolean => /^(?:tests?|spec|__tests__|cypress)\//.test(path);
/** These may use the helpers of tests without being the product. */
const isBesideProduct = anywhere([
  "{script,scripts,tools,bench,benchmark,benchmarks,perf,example,examples,demo,doc,docs,.*}",
  "*.{stories,config,bench}.*",
  "{setup,noxfile}.py",
]);
const MAX_PASSES = 5;

const stemOf = (path: string): string => path.replace(/(?:\/(?:index|__init__))?\.\w+$/, "");
const literal = (path: string): string => path.replace(/[[\](){}*?!+@|]/g, "\\$&");

/** The entry for the globs of the tests that makes one file code. */
export const asCode = (path: string): string => `!${literal(path)}`;

const isLoadedUnasked = anywhere(fromAll(({ loadedUnasked }) => loadedUnasked));

/** Whether one of `names`, as `importsOf` gives them, stands for this file. */
export function isAmong(names: ReadonlySet<string>, path: string): boolean {
  const isNamed = (stem: string): boolean =>
    names.has(`./${stem}`) ||
    stem.split("/").some((_, index, parts) => index < parts.length - 1 && names.has(parts.slice(index).join("/")));
  return (
    isNamed(path) ||
    isNamed(stemOf(path)) ||
    (path.endsWith(".go") && !isNamedAsTest(path) && isNamed(posix.dirname(path)))
  );
}

/** The paths in a source file's strings, which is how most languages include a file or read one. */
function quotedPaths(path: string, text: string): string[] {
  if (languageOf(path)?.inlineTests?.mayHold(text)) return [];
  const code = text.replace(/^\s*(?:\/\/|\/?\*|# ).*/gm, "");
  return [...code.matchAll(/(?<=["'`])[\w./@-]*[./][\w./@-]+(?=["'`])|(?<=require_relative ["'])\w+/g)].flatMap(
    ([name]) => [name, `./${posix.join(".", name)}`, `./${posix.join(posix.dirname(path), name)}`],
  );
}

/** Those of `candidates` that the product has begun to import or read in this change, directly or through one another. */
export async function newlyImported(
  diff: Diff,
  candidates: readonly string[],
  isTest: (path: string) => boolean,
): Promise<Set<string>> {
  const found = new Set<string>();
  if (candidates.length === 0) return found;
  const sources = (await diff.differences()).filter(({ path, after }) => after && languageOf(path));
  const open = new Set(candidates);
  const gained = (changes: FileChange[], read: (path: string, text: string) => string[]): Set<string> =>
    new Set(
      changes.flatMap(({ path, before, after }) => {
        const old = new Set(read(path, before ?? ""));
        return read(path, after ?? "").filter((name) => !old.has(name));
      }),
    );
  let importers = sources.filter(({ path }) => !open.has(path) && !isTest(path) && !isBesideProduct(path));
  while (importers.length > 0) {
    const changes = await diff.texts(importers);
    const imports = gained(changes, (path, text) => languageOf(path)?.importsOf?.(path, text) ?? []);
    const quoted = gained(changes, quotedPaths);
    // A tool's script may well name a test, to run it.
    const isRead = (path: string): boolean =>
      isAmong(quoted, path) && !(isNamedAsTest(path) && languageOf(path)?.importsOf);
    for (const path of open) if (isAmong(imports, path) || isRead(path)) found.add(path);
    importers = sources.filter(({ path }) => found.has(path) && open.has(path));
    for (const path of found) open.delete(path);
  }
  return found;
}

/**
 * The files that a change adds under the name of a test, and that its product imports. Not one that a test runner
 * loads by itself, since that would let the code's author act on every test. The import may be anywhere in `whole`.
 */
export async function addedCode(diff: Diff, isTest: (path: string) => boolean, whole = diff): Promise<string[]> {
  const added = (await diff.differences()).flatMap(({ path, before }) => (!before && isTest(path) ? [path] : []));
  if (added.length === 0) return [];
  const oldFolders = await diff.onBase(added.map((path) => posix.dirname(path)));
  const opensPackage = (path: string): boolean => path.endsWith("/__init__.py") && !oldFolders.has(posix.dirname(path));
  const candidates = added.filter((path) => !isLoadedUnasked(path) || opensPackage(path));
  return [...(await newlyImported(whole, candidates, isTest))];
}

/** Those of `candidates` that the product imports, directly or through one another. */
async function imported(
  git: Git,
  commit: string,
  candidates: string[],
  isTest: (path: string) => boolean,
): Promise<Set<string>> {
  const words = new Set(
    candidates.flatMap((path) =>
      stemOf(path)
        .split("/")
        .filter((part) => isTest(`x/${part}/x`) || isTest(`x/${part}${posix.extname(path)}`)),
    ),
  );
  const isProduct = (path: string): boolean => !isTest(path) && !isBesideProduct(path) && !!languageOf(path)?.importsOf;
  let importers = (await filesHolding(git, commit, [...words])).filter(isProduct);
  const found = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES && importers.length > 0; pass += 1) {
    const texts = await readFiles(git, commit, importers);
    const names = new Set(
      importers.flatMap((path, index) => languageOf(path)?.importsOf?.(path, texts[index] ?? "") ?? []),
    );
    importers = candidates.filter((path) => !found.has(path) && isAmong(names, path));
    for (const path of importers) found.add(path);
  }
  return found;
}

/**
 * Entries to add to the globs of the tests, as the base shows them: what its runners are set to collect, and with `!`,
 * the code that its product imports. Only the base is read, so that no change can make a test its own.
 */
export async function testLayout(git: Git, base: string, tests: readonly string[]): Promise<string[]> {
  const isTest = matcher(tests);
  const files = await listTree(git, base);
  const settings = fromAll(({ collected }) => collected?.from).filter((file) => files.includes(file));
  const texts = await readFiles(git, base, settings);
  const collected = fromAll((each) =>
    each.collected?.globs((file) => texts[settings.indexOf(file)] ?? undefined),
  ).filter((glob) => {
    const matches = matcher([glob]);
    return files.some((file) => matches(file) && !isTest(file));
  });

  const candidates = files.filter(
    (path) => isTest(path) && languageOf(path)?.importsOf && !isNamedAsTest(path) && !isTopTestFolder(path),
  );
  const code = candidates.length === 0 ? new Set<string>() : await imported(git, base, candidates, isTest);
  // A folder in which the product imports every such file is the product's, for new files too.
  const isWhole = (folder: string): boolean =>
    isTest(`${folder}/x`) && candidates.every((path) => posix.dirname(path) !== folder || code.has(path));
  const exceptions = [...code].map((path) =>
    isWhole(posix.dirname(path)) ? `!${literal(posix.dirname(path))}/!(${NAMED_AS_TEST})` : asCode(path),
  );
  return [...new Set([...collected, ...exceptions])];
}

/** For a branch that exists already: the base's layout, and the code that the branch adds. */
export async function branchLayout(diff: Diff, tests: readonly string[]): Promise<string[]> {
  const layout = await testLayout(diff.git, diff.base, tests);
  return [...layout, ...(await addedCode(diff, matcher([...tests, ...layout]))).map(asCode)];
}
