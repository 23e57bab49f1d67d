import type { FileChange } from "../git/trees.ts";
import { withoutBom } from "../system/text.ts";
import { changedKeys, type Data, type Keys, valueAt } from "../toolchains/manifests/data.ts";
import { type Manifest, type Part, partOf } from "../toolchains/manifests/manifest.ts";

export interface KeyChange {
  keys: Keys;
  /** The dotted key that a person would name: that of the whole part, or else the changed one. */
  shown: string;
  part: Part | "code";
  removed: boolean;
}

export interface ManifestDiff {
  before: Data;
  after: Data;
  changes: KeyChange[];
}

/** Whether `key` is `outer` or lies inside it. */
export const within = (key: string, outer: string): boolean => `${key}.`.startsWith(`${outer}.`);

export const isDependency = ({ keys, part }: KeyChange): boolean =>
  part === "dependency" || part === "test-dependency" || /ependencies$|^overrides$|^resolutions$/.test(keys[0] ?? "");

/** The keys that differ. Throws if the file does not parse afterwards; one that did not parse before counts as new. */
export async function diffManifest(file: Manifest, change: FileChange): Promise<ManifestDiff> {
  const parse = (text: string | null): Promise<Data> =>
    text === null ? Promise.resolve({}) : file.format.parse(withoutBom(text), change.path);
  const before = await parse(change.before).catch(() => ({}));
  const after = await parse(change.after);

  const changes = changedKeys(before, after).map((keys): KeyChange => {
    const old = valueAt(before, keys);
    const value = valueAt(after, keys);
    const found = partOf(file, keys);
    return {
      keys,
      shown: (found?.keys ?? keys).join("."),
      part: (old === undefined ? file.partOfNew?.(keys, value) : undefined) ?? found?.part ?? "code",
      removed: value === undefined,
    };
  });
  return { before, after, changes };
}
