import { compare, type Difference, editTree } from "../../git/trees.ts";
import type { Run } from "../../run/context.ts";
import { inBatches } from "../../system/batches.ts";
import { runCommand, succeeded } from "../../workspace/commands.ts";
import type { Copy } from "../../workspace/copies/copy.ts";
import { judgeEnv } from "../../workspace/copies/environment.ts";
import { takeSnapshot } from "../../workspace/copies/snapshot.ts";

const FILES_PER_CALL = 500;

/** `tree` after `worktree.format`. Whatever else the formatter touches is left out, as it is not the turn's work. */
export async function formatted(
  run: Run,
  copy: Copy,
  tree: string,
  changes: Difference[],
  signal: AbortSignal,
): Promise<string> {
  const line = run.state.config.worktree.format;
  const files = changes.flatMap(({ path, after }) => (after?.mode.startsWith("100") ? [path] : []));
  if (line === undefined || files.length === 0) return tree;

  for (const batch of inBatches(files, FILES_PER_CALL)) {
    // With `./`, a file called `--write` is no flag.
    const args = batch.map((file) => (file.startsWith("-") ? `./${file}` : file));
    const command = {
      line: line.includes("$@") ? line : `${line} "$@"`,
      args,
      cwd: copy.folder,
      policy: { copy },
      env: judgeEnv(run.workspace, copy, copy.folder),
    };
    await runCommand(run.workspace, command, signal, (ran) => {
      const refused = ran.refused ? `, and ${ran.refused.reason}; ${ran.refused.fix}` : "";
      if (!succeeded(ran)) run.observer.notice(run.state.run, `worktree.format ${ran.ending}${refused}`);
    });
  }
  const after = (await takeSnapshot(copy)).tree;
  const edits = await compare(run.repo.git, tree, after);
  const own = edits.filter(({ path }) => files.includes(path));
  if (own.length === edits.length) return after;
  return editTree(
    run.repo,
    tree,
    own.map(({ path, after: entry }) => ({ path, entry })),
  );
}
