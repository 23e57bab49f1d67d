import { posix } from "node:path";
import type { FileChange } from "../git/trees.ts";
import { fromAll } from "../toolchains/all.ts";

const MANIFESTS = fromAll(({ packageFiles }) => packageFiles);

interface Trees {
  read: (paths: string[]) => Promise<FileChange[]>;
  /** Which of these folders exist on the merge base. */
  foldersOnBase: (folders: string[]) => Promise<Set<string>>;
}

function foldersAround(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === "." ? [] : [folder, ...foldersAround(folder)];
}

/**
 * Those of `paths` that lie in a package which the change adds: a folder with a manifest, of which the base has no
 * file. Its settings reach none of the base's code or tests.
 */
export async function inNewPackages(paths: readonly string[], trees: Trees): Promise<Set<string>> {
  const folders = [...new Set(paths.flatMap(foldersAround))];
  if (folders.length === 0) return new Set();
  const old = await trees.foldersOnBase(folders);
  const candidates = folders.flatMap((folder) => (old.has(folder) ? [] : MANIFESTS.map((name) => `${folder}/${name}`)));
  const manifests = candidates.length > 0 ? await trees.read(candidates) : [];
  const packages = new Set(manifests.filter(({ after }) => after !== null).map(({ path }) => posix.dirname(path)));
  return new Set(paths.filter((path) => foldersAround(path).some((folder) => packages.has(folder))));
}
