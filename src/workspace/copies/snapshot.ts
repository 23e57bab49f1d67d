// What has become of a copy since it was checked out.
import path from "node:path";
import { fields } from "../../git/git.ts";
import { editTree, type Entry, SUBMODULE_MODE } from "../../git/trees.ts";
import type { Copy } from "./copy.ts";
import { addedToMade } from "./made.ts";
import { isPlaceholder } from "./placeholders.ts";
import { hasCommit, storeFile } from "./submodules.ts";

export interface Snapshot {
  /** A tree, or the commit that was checked out if nothing has changed. */
  tree: string;
  /** Repositories that somebody made inside the copy. No commit can hold their files. */
  nested: string[];
  /** Submodules whose files were changed. In `tree` each is a folder of just those files, to be kept and never committed. */
  editedSubmodules: string[];
}

/** Tracked files that differ from what was checked out, also in submodules. */
export async function modifiedFiles(copy: Copy): Promise<string[]> {
  const files = new Set(fields(await copy.git(["ls-files", "-z", "--modified"])));
  for (const [each, inner] of copy.presentSubmodules()) {
    for (const file of await modifiedFiles(inner)) files.add(`${each.path}/${file}`);
  }
  return [...files];
}

/** The changed and new files of each submodule that differs from the commit which the index has for it. */
async function submoduleEdits(copy: Copy): Promise<Map<string, string[]>> {
  const edits = new Map<string, string[]>();
  for (const [{ path: where, commit, gitDir }, inner] of copy.presentSubmodules()) {
    const [mode, now = ""] = (await copy.git(["ls-files", "--stage", "--", `:(literal)${where}`])).split(" ");
    if (mode !== SUBMODULE_MODE) continue;
    // A move to a commit that the user's clone has is no edit. One that was made here exists nowhere else.
    const isKnown = now === commit || (await hasCommit(copy.repo, gitDir, now));
    if (isKnown && now !== inner.memo.at) {
      inner.remember({ at: null });
      await inner.git(["read-tree", now]);
    }
    const { changed, untracked } = await inner.look(false);
    const files = new Set([...changed, ...untracked, ...[...(await submoduleEdits(inner)).values()].flat()]);
    const fromTop = [...files].map((file) => path.join(where, file));
    if (files.size > 0 || !isKnown) edits.set(where, fromTop);
  }
  return edits;
}

/** Stores what is in the copy now, less what git ignores and what setup made. */
export async function takeSnapshot(copy: Copy): Promise<Snapshot> {
  const { changed, untracked } = await copy.look(false);
  const added = [...untracked, ...(await addedToMade(copy))].filter(
    (file) => !file.endsWith("/") && !isPlaceholder(copy.folder, file),
  );
  const nested = untracked.filter((file) => file.endsWith("/"));
  const { at, submodules = [] } = copy.memo;
  if (changed.length + added.length + submodules.length === 0 && at !== null)
    return { tree: at, nested, editedSubmodules: [] };

  copy.remember({ at: null });
  if (changed.length > 0) await copy.stageTracked();
  if (added.length > 0) {
    await copy.git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], {
      input: `${added.join("\0")}\0`,
    });
  }
  const written = await copy.git(["write-tree"]);
  const edited = await submoduleEdits(copy);
  const edits: { path: string; entry: Entry | null }[] = [];
  for (const [submodule, files] of edited) {
    edits.push({ path: submodule, entry: null });
    for (const file of files) {
      const entry = await storeFile(copy.repo, path.join(copy.folder, file));
      if (entry) edits.push({ path: file, entry });
    }
  }
  const tree = edits.length === 0 ? written : await editTree(copy.repo, written, edits);
  copy.remember({ at: tree });
  return { tree, nested, editedSubmodules: [...edited.keys()] };
}
