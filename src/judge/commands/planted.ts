// Versions of the base that are wrong on purpose, which a check must notice.
import { posix } from "node:path";
import { Diff } from "../../git/diff.ts";
import { listTree, readFiles, withTexts } from "../../git/trees.ts";
import { configuredRules, PathRules } from "../../scope/rules.ts";
import { languageOf, manifestOf } from "../../toolchains/all.ts";
import { callsIn } from "../../toolchains/syntax/shell.ts";
import type { Call, Variant } from "../../workspace/trees.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { generatedBy } from "../generated.ts";
import { hollow } from "../proofs/hollow.ts";
import { mayBeCode } from "../weakened/find.ts";
import { stagesOf } from "./stages.ts";

/** No language's parser gets past it, so a spoilt file does nothing at all. */
const SYNTAX_ERROR = ")]} planted error {[(\n";
/** Other people's code would take long to build again, and its failure says nothing of the project's own. */
const VENDORED = /(?:^|\/)(?:vendor|node_modules|third[-_]party)\//;

interface CodeFile {
  path: string;
  text: string;
  isTest: boolean;
}

/** All of the base's code, but for the tools' settings and the scripts that the checks themselves call. */
async function codeFiles({ repo, settings }: Workspace, calls: readonly Call[]): Promise<CodeFile[]> {
  const { base, config } = settings;
  const own = new Set<string>();
  for (const call of calls)
    for (const stage of await stagesOf(new Diff(repo, base, base), call))
      for (const word of callsIn(stage.call).flatMap(({ words }) => words.slice(0, 2)))
        own.add(posix.join(call.cwd ?? ".", word));
  const rules = PathRules.of(configuredRules(config));
  const isGenerated = generatedBy(config);
  const paths = (await listTree(repo.git, base)).filter(
    (path) =>
      posix.extname(path) !== "" &&
      mayBeCode(path) &&
      !rules.protection(path) &&
      !manifestOf(path) &&
      !isGenerated(path) &&
      !VENDORED.test(path) &&
      (rules.isTest(path) || !own.has(path)),
  );
  const texts = await readFiles(repo.git, base, paths);
  return paths.map((path, index) => ({ path, text: texts[index] ?? "", isTest: rules.isTest(path) }));
}

async function baseWith(
  { repo, settings: { base } }: Workspace,
  label: string,
  files: readonly Pick<CodeFile, "path" | "text">[],
): Promise<Variant> {
  return { place: "base", label, commit: base, tree: await withTexts(repo, base, files) };
}

/** Each file of code has an error. With `ofTypes` it is one that parses, if the language has a type checker of its own. */
export async function baseWithErrors(workspace: Workspace, call: Call, ofTypes: boolean): Promise<Variant> {
  const files = (await codeFiles(workspace, [call])).map(({ path, text }) => {
    const typeError = ofTypes ? languageOf(path)?.typeError?.(path) : undefined;
    return { path, text: typeError === undefined ? SYNTAX_ERROR : `${text}\n${typeError}\n` };
  });
  return baseWith(workspace, "base with planted errors", files);
}

/**
 * The tests are as they were, and every function of the code fails. Undefined if no test is in the language of such a
 * function, since the tests may then be about something else.
 */
export async function hollowBase(workspace: Workspace, calls: readonly Call[]): Promise<Variant | undefined> {
  const files = await codeFiles(workspace, calls);
  const sources = files.filter(({ isTest }) => !isTest).map(({ path, text }) => ({ path, before: null, after: text }));
  const hollowed = await hollow(sources);
  const tested = new Set(files.filter(({ isTest }) => isTest).map(({ path }) => languageOf(path)));
  if (!hollowed.some(({ path }) => tested.has(languageOf(path)))) return undefined;
  return { ...(await baseWith(workspace, "base whose functions fail", hollowed)), isWrong: true };
}
