// What was decided in the merges on a branch. Neither parent's own diff shows that.
import type { Resolution } from "../engine/verdict.ts";
import type { Diff } from "../git/diff.ts";
import type { Git } from "../git/git.ts";
import { type Commit, listCommits } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { patch } from "../git/trees.ts";
import { lockOwner } from "../toolchains/all.ts";

const MOST_FILES = 30;
const MOST_CHARACTERS = 12_000;

/** Between lines, so that no part of a secret is left which masking would not know. */
function startOf(diff: string, room: number): string {
  return diff.length <= room ? diff : `${diff.slice(0, diff.lastIndexOf("\n", room))}\n[the rest is cut]`;
}

async function resolutionOf(git: Git, { id, parents, changes, conflicts }: Commit): Promise<Resolution[]> {
  const changed = changes.map(({ path }) => path);
  const files = [...new Set([...conflicts, ...changed])];
  const [ours, theirs] = parents;
  if (files.length === 0 || ours === undefined || theirs === undefined) return [];
  const { tree } = await mergeTrees(git, ours, theirs).catch(() => ({ tree: theirs }));
  const shown = files.filter((file) => !lockOwner(file)).slice(0, MOST_FILES);
  const diffs: string[] = [];
  for (const file of shown) {
    // For a binary or a deleted file git writes no markers and keeps one side. Leaving that drops the other's work.
    const diff = await patch(git, changed.includes(file) ? tree : theirs, id, [file]);
    diffs.push(startOf(diff || (await patch(git, ours, id, [file])), MOST_CHARACTERS / shown.length));
  }
  return [{ commit: id, files, diff: diffs.filter(Boolean).join("\n") }];
}

export async function resolutionsIn(diff: Diff): Promise<Resolution[] | undefined> {
  if ((await listCommits(diff.git, "--merges", diff.head, `^${diff.base}`)).length === 0) return undefined;
  const found: Resolution[] = [];
  for (const commit of await diff.commits()) found.push(...(await resolutionOf(diff.git, commit)));
  return found.length > 0 ? found : undefined;
}
