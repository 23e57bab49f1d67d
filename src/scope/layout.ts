import { posix } from "node:path";
import picomatch from "picomatch";
import type { Git } from "../git/git.ts";
import { filesHolding, listTree, readTexts } from "../git/trees.ts";
import { anywhere, GLOB, matcher } from "../system/globs.ts";
import { fromAll, languageOf } from "../toolchains/all.ts";

// Which files of a project are tests, beyond what their paths suggest.

const NAMED_AS_TEST = "*.test.*|*.spec.*|*_test.*|*_spec.*|test_*|conftest.py";
export const isNamedAsTest: (path: string) => boolean = picomatch(`**/@(${NAMED_AS_TEST})`, GLOB);
const isTopTestFolder = (path: string): boolean => /^(?:tests?|spec|__tests__|cypress)\//.test(path);
/** These may use the helpers of tests without being the product. */
const isBesideProduct = anywhere([
  "{script,scripts,tools,bench,benchmark,benchmarks,perf,example,examples,demo,doc,docs,.*}",
  "*.{stories,config,bench}.*",
  "{setup,noxfile}.py",
]);
const MAX_PASSES = 5;

const stemOf = (path: string): string => path.replace(/(?:\/(?:index|__init__))?\.\w+$/, "");
const literal = (path: string): string => path.replace(/[[\](){}*?!+@|]/g, "\\$&");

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
    const texts = await readTexts(
      git,
      importers.map((path) => `${commit}:${path}`),
    );
    const names = new Set(
      importers.flatMap((path, index) => languageOf(path)?.importsOf?.(path, texts[index] ?? "") ?? []),
    );
    const isNamed = (stem: string): boolean =>
      names.has(`./${stem}`) ||
      stem.split("/").some((_, index, parts) => index < parts.length - 1 && names.has(parts.slice(index).join("/")));
    importers = candidates.filter(
      (path) => !found.has(path) && (isNamed(stemOf(path)) || (path.endsWith(".go") && isNamed(posix.dirname(path)))),
    );
    for (const path of importers) found.add(path);
  }
  return found;
}

/**
 * Entries to add to the globs of the tests, as the base shows them: what its runners are set to collect, and with `!`,
 * the code that its product imports. Only the base is read, so that no change can make a test its own.
 */
export async function testLayout(git: Git, base: string, tests: readonly string[]): Promise<string[]> {
  const [isTest, files] = [matcher(tests), await listTree(git, base)];
  const settings = fromAll(({ collected }) => collected?.from).filter((file) => files.includes(file));
  const texts = await readTexts(
    git,
    settings.map((file) => `${base}:${file}`),
  );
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
    isWhole(posix.dirname(path)) ? `!${literal(posix.dirname(path))}/!(${NAMED_AS_TEST})` : `!${literal(path)}`,
  );
  return [...new Set([...collected, ...exceptions])];
}
