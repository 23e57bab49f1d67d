// With the checkout's packages in place of a setup, a test may load other code than the tree's. That has to be ruled out.
import path, { posix } from "node:path";
import type { Diff } from "../../../git/diff.ts";
import { readTexts } from "../../../git/trees.ts";
import { pathKind, type Rules } from "../../../scope/rules.ts";
import { listFolder } from "../../../system/files.ts";
import { anyPattern, installedFor, TOOLCHAINS } from "../../../toolchains/all.ts";
import { installedIn, isInstalledCopy } from "../../../workspace/copies/borrowed.ts";
import type { Trees } from "../../../workspace/trees.ts";
import type { Problem, TestVerdict } from "../../check.ts";
import { observe } from "../../experiments/observe.ts";
import { headOf, treeFrom } from "../../variants.ts";
import { mayBeCode } from "../../weakened/find.ts";
import type { TestCommand } from "./commands.ts";
import { NOT_RUN } from "./rows.ts";

/** Its message says why the checkout's packages cannot stand for a setup. */
export class NeedsSetup extends Error {}

const VARIABLE = "GANTRY_TRIPWIRE";
const MISSING_FILE = new RegExp(`${anyPattern("missingModule").source}|ENOENT|No such file|Failed to (?:resolve|load)`);
/** The module is there, and lacks a name. */
const MISSING_EXPORT = /does not provide an export|Named export|cannot import name/;

/** An installed copy of one of these files or of its package, which tests might load in its place. */
async function twinOf({ workspace }: Trees, diff: Diff, files: readonly string[]): Promise<string | undefined> {
  const { repo, settings } = workspace;
  const foldersOf = (file: string): string[] =>
    file.split("/").map((_, index, parts) => parts.slice(0, parts.length - 1 - index).join("/"));
  for (const { installed, packageFiles } of TOOLCHAINS) {
    const folders = settings.borrowed?.filter((folder) => installedIn(folder) === installed) ?? [];
    if (!installed || folders.length === 0) continue;
    const manifestsOf = (file: string): string[] =>
      foldersOf(file).flatMap((folder) => packageFiles.map((name) => `${diff.head}:${posix.join(folder, name)}`));
    const names = [...new Set(files.flatMap(manifestsOf))];
    const texts = await readTexts(diff.git, names);
    for (const file of files) {
      const own = manifestsOf(file).find((name) => texts[names.indexOf(name)]) ?? "";
      const manifest = texts[names.indexOf(own)] ?? "";
      const home = posix.dirname(own.slice(diff.head.length + 1));
      const twin = folders
        .flatMap((folder) => {
          const list = (inner: string): string[] => listFolder(path.join(repo.root, folder, inner));
          const source = { file, manifest, isOwn: posix.dirname(folder) === home };
          return installed.twins(source, list).map((each) => posix.join(folder, each));
        })
        .find((each) => isInstalledCopy(workspace, each));
      if (twin !== undefined) return `${twin} may be loaded in place of ${file}`;
    }
  }
  return undefined;
}

/**
 * Each changed source file leaves a mark when it is loaded. One that leaves none is of no concern to these tests, unless
 * a build that was left out would have made something of it.
 */
export async function requireOwnCode(
  trees: Trees,
  diff: Diff,
  rules: Rules,
  commands: readonly TestCommand[],
  isWary: boolean,
): Promise<void> {
  const kindOf = pathKind(rules);
  const changed = (await diff.paths()).filter((file) => kindOf(file) === "code" && !file.endsWith(".md"));
  if (changed.length === 0) return;
  // The tripwire could not rule this out, since one test may load a file and another its twin.
  const twin = await twinOf(trees, diff, changed);
  if (twin !== undefined) throw new NeedsSetup(twin);
  const sources = (await diff.read(changed)).filter(
    ({ path: file, after }) => after !== null && !/\.d\.[cm]?ts$/.test(file),
  );
  const wires = sources.flatMap(({ path: file, after, isLossy }, index) => {
    const mark = `gantry-loaded-${index}`;
    const code = isLossy ? undefined : installedFor(file)?.tripwire(VARIABLE, mark);
    return code === undefined ? [] : { path: file, mark, text: `${after ?? ""}${code}` };
  });
  const variant = {
    ...headOf(diff),
    label: "head with a tripwire",
    tree: await treeFrom(diff, "head", { written: wires }),
  };
  const marks = new Set<string>();
  for (const { line } of commands) {
    if (marks.size === wires.length) break;
    const call = { line: `export ${VARIABLE}="$PWD"\n${line}` };
    const { found } = await observe(trees, { variant, call, looksFor: wires.map(({ mark }) => mark) });
    for (const mark of found) marks.add(mark);
  }
  const loaded = wires.filter(({ mark }) => marks.has(mark)).map((each) => each.path);
  // Tests of types have no command here: a compiler runs nothing, and its error must be in the test's own file.
  if (loaded.length === 0 && commands.length > 0) throw new NeedsSetup("the tests load none of the changed files");

  const mayBeBuilt = isWary || commands.some(({ lacksBuild }) => lacksBuild);
  const unloaded = sources.find(({ path: file }) => mayBeCode(file) && !loaded.includes(file));
  if (unloaded && mayBeBuilt)
    throw new NeedsSetup(`${unloaded.path} may reach the tests through a build or an install`);
}

/** A failure counts only if a setup could not have prevented it, by making a file or installing a package. */
export async function requireOwnFailures(
  diff: Diff,
  tests: readonly TestVerdict[],
  notices: readonly Problem[],
  mayBeBuilt: boolean,
): Promise<void> {
  const unrun = notices.find(({ kind }) => kind === NOT_RUN);
  if (unrun) throw new NeedsSetup(`no test of ${unrun.file ?? ""} ran without one`);
  const added = (await diff.differences())
    .filter(({ before }) => !before)
    .map((each) => posix.parse(each.path.replace(/\/(?:index|__init__)\.\w+$/, "")).name);
  const namesAdded = (why: string): boolean => {
    // What follows names the file that asked for it.
    const missing = why.replace(/ (?:imported )?from .*| Require stack.*| in \/.*/, "").split(/[^\w-]+/);
    return added.some((name) => name.split(".").every((part) => missing.includes(part)));
  };
  for (const { name, result, head, base } of tests) {
    const why = (result === "failed" ? head : base)?.why ?? "";
    const lacksFile = MISSING_FILE.test(why) && !MISSING_EXPORT.test(why);
    if (result === "failed" && (head?.kind !== "failed" || !head.failure?.test || lacksFile || mayBeBuilt))
      throw new NeedsSetup(`${name} may fail for want of one`);
    if (result === "proven" && lacksFile && !namesAdded(why))
      throw new NeedsSetup(`without the change, ${name} may fail for want of one`);
  }
}
