import { posix } from "node:path";
import { anywhere } from "../system/globs.ts";
import { cpp } from "./cpp/index.ts";
import { csharp } from "./csharp/index.ts";
import { go } from "./go/index.ts";
import { java } from "./java/index.ts";
import { javascript } from "./javascript/index.ts";
import type { Manifest } from "./manifests/manifest.ts";
import { php } from "./php/index.ts";
import { python } from "./python/index.ts";
import { ruby } from "./ruby/index.ts";
import { rust } from "./rust/index.ts";
import { shell } from "./shell/index.ts";
import type { Node } from "./syntax/nodes.ts";
import { parse } from "./syntax/parse.ts";
import type { Installed, Language, Patterns, Toolchain } from "./toolchain.ts";

// The toolchains, and what is looked up across them. A new one is a folder and a line here.

export const TOOLCHAINS: readonly Toolchain[] = [javascript, python, go, rust, java, ruby, php, csharp, cpp, shell];

/** One list, joined from every toolchain's. */
export const fromAll = <T>(pick: (toolchain: Toolchain) => readonly T[] | undefined): T[] =>
  TOOLCHAINS.flatMap((toolchain) => pick(toolchain) ?? []);

export const RUNNERS = fromAll(({ runners }) => runners);

/** Where tests usually live. Globs for picomatch, with `dot: true`. */
export const DEFAULT_TEST_PATHS: readonly string[] = [
  "**/{test,tests,e2e}/**",
  "**/{fixtures,testdata,test-data,test_data}/**",
  "**/*.{snap,snapshot,golden}",
  ...fromAll(({ testPaths }) => testPaths),
];

/** Matches what any toolchain's patterns of these names match. */
export function anyPattern(...names: (keyof Patterns)[]): RegExp {
  const all = fromAll(({ patterns }) => names.flatMap((name) => patterns[name] ?? []));
  return new RegExp(all.map(({ source }) => source).join("|"));
}

export const toolchainOf = (path: string): Toolchain | undefined =>
  TOOLCHAINS.find(({ language }) => language?.grammarOf(path) !== undefined);

export const languageOf = (path: string): Language | undefined => toolchainOf(path)?.language;

export const installedFor = (path: string): Installed | undefined => toolchainOf(path)?.installed;

/** Parses `texts` by the grammar of `path`. */
export function withTrees<const Texts extends readonly string[], T>(
  path: string,
  texts: Texts,
  use: (roots: { [Index in keyof Texts]: Node }) => T,
): Promise<T> {
  const grammar = languageOf(path)?.grammarOf(path);
  if (grammar === undefined) throw new Error(`there is no grammar for ${path}`);
  return parse(grammar, texts, use);
}

export const withTree = <T>(path: string, text: string, use: (root: Node) => T): Promise<T> =>
  withTrees(path, [text], ([root]) => use(root));

const nameOf = (path: string): string => posix.basename(path).toLowerCase();

const MANIFESTS = fromAll(({ manifests }) => manifests);

export function manifestOf(path: string): Manifest | undefined {
  const own = nameOf(path);
  return MANIFESTS.find(({ name }) => name.test(own));
}

export function lockOwner(path: string): Toolchain | undefined {
  const name = nameOf(path);
  return TOOLCHAINS.find(({ locks }) => locks?.some((lock) => lock.toLowerCase() === name));
}

const requirementLists = TOOLCHAINS.map(({ testRequirements = [] }) => anywhere(testRequirements));
export const isTestRequirements = (path: string): boolean => requirementLists.some((matches) => matches(path));

/** The toolchain whose dependencies this file lists. */
export function dependencyOwner(path: string): Toolchain | undefined {
  const manifest = manifestOf(path);
  return manifest?.parts["test-dependency"]
    ? TOOLCHAINS.find(({ manifests }) => manifests?.includes(manifest))
    : TOOLCHAINS.find((_, index) => requirementLists[index]?.(path));
}

/** Whether `lock` can be the lock file of `manifest`: in its folder, or in that of a workspace above it. */
export function locks(lock: string, manifest: string): boolean {
  const folder = posix.dirname(lock);
  const owner = lockOwner(lock);
  const isAbove = folder === "." || manifest.startsWith(`${folder}/`);
  return owner !== undefined && isAbove && manifestOf(manifest) !== undefined && owner === dependencyOwner(manifest);
}
