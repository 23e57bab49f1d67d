import path from "node:path";
import { keep, writeCommit } from "../../git/commits.ts";
import { listRefs } from "../../git/repo.ts";
import { compare } from "../../git/trees.ts";
import { listFolder } from "../../system/files.ts";
import type { Run } from "../context.ts";
import { outwaitLastBuild } from "./caches.ts";
import { Copy, type Target } from "./copy.ts";
import { keepOwnCommits } from "./own-commits.ts";
import { portFor } from "./port.ts";
import { checkPython } from "./python.ts";
import { setUp, type Needs } from "./setup.ts";
import { takeSnapshot } from "./snapshot.ts";

/** The copy in which every writing turn of a run works. */
export const WORK = "work";

export const copyOf = (run: Run, name: string): Copy => new Copy(run.repo, path.join(run.home, name));

export function copiesOf(run: Run): Copy[] {
  return listFolder(path.join(run.home, ".meta")).map((name) => copyOf(run, name));
}

const tagsByRepo = new WeakMap<object, Promise<Record<string, string>>>();

/** Build tools take a project's version from its tags. */
function tagsOf({ repo }: Run): Promise<Record<string, string>> {
  const tags = tagsByRepo.get(repo) ?? listRefs(repo.git, "refs/tags");
  tagsByRepo.set(repo, tags);
  return tags;
}

/** Makes a copy hold `target`, ready for use. */
export async function provide(run: Run, copy: Copy, target: Target, needs: Needs, signal: AbortSignal): Promise<void> {
  const view = { ...target, refs: { ...(await tagsOf(run)), [`refs/heads/${run.state.baseBranch}`]: run.state.base } };
  await outwaitLastBuild(copy);
  if (copy.memo.port === undefined) copy.remember({ port: await portFor(run, copy) });
  if (!needs.setup) return copy.checkOut(view, needs.wipe);
  await setUp(run, copy, view, needs, signal);
  await checkPython(run, copy, signal);
}

/** The content of a copy, if it differs from all that gantry has stored. */
export async function unsavedTree(copy: Copy): Promise<string | undefined> {
  const { saved } = copy.memo;
  if (saved === null || !copy.exists) return undefined;
  const { tree } = await takeSnapshot(copy);
  return (await compare(copy.repo.git, saved, tree)).length > 0 ? tree : undefined;
}

/** Commits a tree on top of the head and keeps it under a ref. */
export async function setAside(run: Run, label: string, tree: string): Promise<string> {
  const message = `Set aside by gantry: ${label}\n`;
  const commit = await writeCommit(run.repo.git, { tree, parents: [run.state.head], message });
  await keep(run.repo.git, run.state.run, label, commit);
  return commit;
}

/** Before the work copy is reset or removed: keeps what a person, or a turn that was cut off, left in it. */
export async function rescue(run: Run, copy: Copy): Promise<void> {
  await keepOwnCommits(run, copy);
  const tree = await unsavedTree(copy);
  if (tree === undefined) return;
  const commit = await setAside(run, "unsaved", tree);
  copy.remember({ saved: tree });
  run.observer.notice(run.state.run, `unsaved changes in its work tree are kept as ${commit}, under refs/gantry-kept/`);
}
