// Whether a test file that cannot load would have run the change.
import { posix } from "node:path";
import { Diff } from "../../git/diff.ts";
import { listTree, readFiles } from "../../git/trees.ts";
import { isAmong } from "../../scope/layout.ts";
import { pathKind } from "../../scope/rules.ts";
import { parseJson } from "../../system/fenced.ts";
import { languageOf, manifestOf } from "../../toolchains/all.ts";
import type { Subject } from "../check.ts";

const MOST_FILES = 2000;
const SPECIFIER = /(?:\bfrom|\bimport|\brequire\w*)\s*\(?\s*["']([^"'.\n][^"'\n]*)["']/g;

/** True unless its imports, followed to the end, are known to lead to no changed file. */
export async function reachesChange({ diff, paths }: Subject & { diff: Diff }, start: string): Promise<boolean> {
  const { git, head } = diff;
  const changed = await diff.paths();
  const files = await listTree(git, head);
  const code = changed.filter((path) => pathKind(paths)(path) !== "test");
  // A package of this repository is imported by its name, which is usually its folder's.
  const [manifest] = await readFiles(git, head, ["package.json"]);
  const ownNames = new Set([
    ...(code.length > 0 ? [(parseJson(manifest ?? "") as { name?: string } | undefined)?.name] : []),
    ...files
      .filter((path) => manifestOf(path) && path.includes("/"))
      .map((path) => posix.basename(posix.dirname(path))),
  ]);

  const seen = new Set([start]);
  for (let layer = [start]; layer.length > 0 && seen.size < MOST_FILES;) {
    const texts = await readFiles(git, head, layer);
    const names = new Set<string>();
    for (const [index, path] of layer.entries()) {
      const language = languageOf(path);
      const text = texts[index] ?? "";
      if (changed.includes(path) || (language && !language.importsOf)) return true;
      const bare = [...text.matchAll(SPECIFIER)].flatMap(([, name = ""]) => [name, ...name.split("/")]);
      if (code.length > 0 && bare.some((name) => ownNames.has(name))) return true;
      for (const name of language?.importsOf?.(path, text) ?? []) names.add(name);
    }
    // What git ignores is a build, which may be made from any file.
    const relative = [...names].filter((name) => name.startsWith("./") && !name.startsWith("./.."));
    const ignored = await git.attempt(["check-ignore", "--no-index", "--stdin"], { input: relative.join("\n") });
    if (ignored.stdout.length > 0) return true;
    const isImported = (path: string): boolean =>
      isAmong(names, path) || names.has(posix.parse(path).name) || names.has(posix.basename(posix.dirname(path)));
    if (changed.some(isImported)) return true;
    layer = files.filter((path) => !seen.has(path) && isImported(path));
    for (const path of layer) seen.add(path);
    if (layer.length === 0) return false;
  }
  return true;
}
