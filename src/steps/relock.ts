import path, { posix } from "node:path";
import { remoteOfConfig } from "../config/sections/runner.ts";
import type { Merged } from "../engine/events.ts";
import { wantsSigning, writeCommit } from "../git/commits.ts";
import { Diff } from "../git/diff.ts";
import { readCommit } from "../git/history.ts";
import { compare, editTree } from "../git/trees.ts";
import type { Run } from "../run/context.ts";
import { lockOwner, locks } from "../toolchains/all.ts";
import { runCommand, succeeded } from "../workspace/commands.ts";
import { judgeEnv } from "../workspace/copies/environment.ts";
import { copyOf, provide } from "../workspace/copies/provide.ts";
import { takeSnapshot } from "../workspace/copies/snapshot.ts";

// A conflict in a lock file is for its tool to resolve, and takes no turn.

/** The merge with those lock files made anew: the base's version, brought in line with the merged manifests. */
export async function withLocksRegenerated(run: Run, merged: Merged, signal: AbortSignal): Promise<Merged> {
  const { repo, state, workspace } = run;
  const conflicts = merged.conflicts ?? [];
  const changed = await new Diff(repo, state.base, state.head).paths();
  const commandFor = (file: string): string | undefined => lockOwner(file)?.relock?.[posix.basename(file)];
  // A branch that changed the lock file alone would lose that work.
  const mendable = conflicts.filter(
    (lock) =>
      commandFor(lock) && changed.some((file) => locks(lock, file)) && !conflicts.some((file) => locks(lock, file)),
  );
  if (mendable.length === 0 || remoteOfConfig(state.config)) return merged;

  const fromBase = (await compare(repo.git, merged.commit, merged.base)).filter(({ path: file }) =>
    mendable.includes(file),
  );
  const start = await editTree(
    repo,
    merged.commit,
    fromBase.map(({ path: file, after }) => ({ path: file, entry: after })),
  );
  const copy = copyOf(workspace, "relock");
  await provide(
    workspace,
    copy,
    { commit: state.head, tree: start },
    { wipe: true, setup: false, exact: true },
    signal,
  );
  const mended: string[] = [];
  for (const lock of mendable) {
    const cwd = path.join(copy.folder, posix.dirname(lock));
    const command = { line: commandFor(lock) ?? "", cwd, env: judgeEnv(workspace, copy, cwd), policy: { copy } };
    if (await runCommand(workspace, command, signal, succeeded)) mended.push(lock);
  }
  const results = await compare(repo.git, merged.commit, (await takeSnapshot(copy)).tree);
  const edits = results
    .filter(({ path: file }) => mended.includes(file))
    .map(({ path: file, after }) => ({ path: file, entry: after }));
  if (edits.length === 0) return merged;

  const { parents, message } = await readCommit(repo.git, merged.commit);
  const draft = { tree: await editTree(repo, merged.commit, edits), parents, message };
  const left = conflicts.filter((file) => !mended.includes(file));
  return {
    base: merged.base,
    commit: await writeCommit(repo.git, draft, wantsSigning(run.gitSettings)),
    ...(left.length > 0 && { conflicts: left, described: merged.described }),
  };
}
