import { posix } from "node:path";
import type { FileChange } from "../git/trees.ts";
import { diffManifest, isDependency } from "../scope/manifest-diff.ts";
import { matcher } from "../system/globs.ts";
import { fromAll, manifestOf } from "../toolchains/all.ts";
import { valueAt } from "../toolchains/manifests/data.ts";
import { addedLines } from "./lines.ts";

const listsDependencies = matcher(
  fromAll(({ packageFiles, dependencyLists = [] }) => [
    ...packageFiles.map((name) => `**/${name}`),
    ...dependencyLists,
  ]),
);
const LOCKS = fromAll(({ locks = [] }) => locks);
const NAME = /(?<![\w.-])[@a-z][\w@./-]*/gi;
/** A comment, or a line that only opens a list or a table. */
const NAMES_NONE = /^(?:#|\/\/|\[.*\]$)|[{[(]$/;

/** The keys and values of a manifest's changed dependencies, as one text. Undefined if it cannot be told. */
async function changedDependencies(change: FileChange): Promise<string | undefined> {
  const manifest = manifestOf(change.path);
  const diff = manifest && (await diffManifest(manifest, change).catch(() => undefined));
  return diff?.changes
    .filter(isDependency)
    .map(({ keys }) => JSON.stringify([keys, valueAt(diff.after, keys)]))
    .join("");
}

export async function changesDependencies(change: FileChange): Promise<boolean> {
  if (manifestOf(change.path)) return (await changedDependencies(change)) !== "";
  return listsDependencies(change.path) || LOCKS.includes(posix.basename(change.path));
}

/** The added lines of a package's file that name something new to it. A new version of an old name is none. */
export async function newDependencies(change: FileChange): Promise<string[]> {
  const isKeyed = manifestOf(change.path)?.parts.dependency !== undefined;
  if (!isKeyed && !listsDependencies(change.path)) return [];
  const changed = isKeyed ? await changedDependencies(change) : undefined;
  const old = new Set(change.before?.match(NAME));
  const isNew = (name: string): boolean =>
    !old.has(name) && !/^v\d/.test(name) && (changed?.match(NAME)?.includes(name) ?? changed === undefined);
  return addedLines(change)
    .map(({ text }) => text.trim().replace(/,$/, ""))
    .filter((line) => !NAMES_NONE.test(line) && line.match(NAME)?.some(isNew));
}
