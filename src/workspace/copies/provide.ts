import fs from "node:fs";
import path from "node:path";
import { keep, writeCommit } from "../../git/commits.ts";
import { listRefs } from "../../git/repo.ts";
import { compare } from "../../git/trees.ts";
import { listFolder } from "../../system/files.ts";
import type { Workspace } from "../workspace.ts";
import { borrowPackages } from "./borrowed.ts";
import { outwaitLastBuild } from "./caches.ts";
import { Copy, type Target } from "./copy.ts";
import { shelfOf, SHELVES } from "./layer-store.ts";
import { packageFolders } from "./made.ts";
import { keepOwnCommits } from "./own-commits.ts";
import { portFor } from "./port.ts";
import { checkPython } from "./python.ts";
import { type Needs, setUp, tearDown } from "./setup.ts";
import { takeSnapshot } from "./snapshot.ts";
import { discard } from "./trash.ts";

/** The copy in which every writing turn of a run works. */
export const WORK = "work";

export const copyOf = (workspace: Workspace, name: string): Copy =>
  new Copy(workspace.repo, path.join(workspace.home, name));

export function copiesOf(workspace: Workspace): Copy[] {
  return listFolder(path.join(workspace.home, ".meta")).map((name) => copyOf(workspace, name));
}

async function viewOf(workspace: Workspace, target: Target): Promise<Target> {
  // Build tools take a project's version from its tags.
  const tags = await (workspace.known.tags ??= listRefs(workspace.repo.git, "refs/tags"));
  const { base, baseBranch, config } = workspace.settings;
  // Scripts find what has changed by comparing with these.
  const remotes = ["origin", config.remote.name].flatMap((name) => [
    `remotes/${name}/${baseBranch}`,
    `remotes/${name}/HEAD`,
  ]);
  const bases = [`heads/${baseBranch}`, ...remotes].map((name) => [`refs/${name}`, base] as const);
  return { ...target, refs: { ...tags, ...Object.fromEntries(bases) } };
}

/** Makes a copy hold `target`, ready for use. */
export async function provide(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  needs: Needs,
  signal: AbortSignal,
): Promise<void> {
  const view = await viewOf(workspace, target);
  await outwaitLastBuild(copy);
  if (copy.memo.port === undefined) copy.remember({ port: await portFor(workspace, copy) });
  if (!needs.setup) return copy.checkOut(view, needs.wipe);
  const forSetup = target.skipsSetup ? { commit: view.commit, refs: view.refs } : view;
  // From one wrong version to the next, what git ignores stays, so that builds are incremental.
  const wipe = needs.wipe && !(target.skipsSetup && target.isWrong && copy.memo.isWrong);
  const before = copy.memo.at;
  await setUp(workspace, copy, forSetup, { ...needs, wipe }, signal);
  await checkPython(workspace, copy, signal);
  borrowPackages(workspace, copy);
  if (target.skipsSetup) await changeFiles(copy, view, before);
}

let lastChange = 0;

async function changeFiles(copy: Copy, view: Target, before: string | null): Promise<void> {
  await copy.checkOut(view, false, copy.memo.setup?.rewritten);
  // Python tells one version of a file from the next by its size and its time in whole seconds.
  lastChange = Math.max(Date.now() / 1000, lastChange) + 1;
  for (const { path: file, after } of await compare(copy.repo.git, before ?? view.commit, copy.memo.at ?? view.commit))
    if (after) fs.lutimesSync(path.join(copy.folder, file), lastChange, lastChange);
}

/** The content of a copy, if it differs from all that gantry has stored. */
export async function unsavedTree(copy: Copy): Promise<string | undefined> {
  const { saved } = copy.memo;
  if (saved === null || !copy.exists) return undefined;
  const { tree } = await takeSnapshot(copy);
  return (await compare(copy.repo.git, saved, tree)).length > 0 ? tree : undefined;
}

/** Commits a tree on top of `head` and keeps it under a ref. */
export async function setAside(workspace: Workspace, head: string, label: string, tree: string): Promise<string> {
  const message = `Set aside by gantry: ${label}\n`;
  const commit = await writeCommit(workspace.repo.git, { tree, parents: [head], message });
  await keep(workspace.repo.git, workspace.name, label, commit);
  return commit;
}

/** Before the work copy is reset or removed: keeps what a person, or a turn that was cut off, left in it. */
export async function rescue(workspace: Workspace, copy: Copy, head: string): Promise<void> {
  await keepOwnCommits(workspace, copy);
  const tree = await unsavedTree(copy);
  if (tree === undefined) return;
  const commit = await setAside(workspace, head, "unsaved", tree);
  copy.remember({ saved: tree });
  workspace.notice(`unsaved changes in its work tree are kept as ${commit}, under refs/gantry-kept/`);
}

/** Tears down and removes every copy. The caller has seen to unsaved work. */
export async function removeCopies(workspace: Workspace): Promise<void> {
  for (const copy of copiesOf(workspace)) await tearDown(workspace, copy);
  await discard(path.dirname(workspace.home), workspace.home);
}

/** Frees what a run that has ended can rebuild: every copy but the work tree, and the packages in that. */
export async function freeCopies(workspace: Workspace): Promise<void> {
  const folders = SHELVES.map((kind) => shelfOf(workspace, kind, false));
  for (const copy of copiesOf(workspace)) {
    await tearDown(workspace, copy);

    const caches = ["home", "caches", "frozen", "installed.json"].map((name) => path.join(copy.meta, name));
    const isWork = path.basename(copy.folder) === WORK;
    folders.push(...(isWork ? [...packageFolders(copy), ...caches] : [copy.folder, copy.meta]));
  }
  await Promise.all(folders.map((folder) => discard(path.dirname(workspace.home), folder)));
}
