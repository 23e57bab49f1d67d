import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { compare, type Difference, SUBMODULE_MODE, type TreeEdit } from "../../git/trees.ts";
import { UserError } from "../../system/errors.ts";
import { readEnd } from "../../system/files.ts";
import { anywhere } from "../../system/globs.ts";
import { removeTree } from "../../system/remove.ts";
import { printable } from "../../system/text.ts";
import { fromAll } from "../../toolchains/all.ts";
import { runCommand, succeeded, UNCONFINED } from "../commands.ts";
import type { Workspace } from "../workspace.ts";
import { copyFiles } from "./copied.ts";
import type { Copy, Target } from "./copy.ts";
import { setupEnv } from "./environment.ts";
import { confineLinks, linksOut } from "./links.ts";
import { untrackedPaths } from "./made.ts";
import { adoptVirtualEnvs, refuseSharedInstall } from "./python.ts";

const isInstallInput = anywhere([
  "/patches",
  ...fromAll(({ packageFiles, locks = [], installInputs = [] }) => [...packageFiles, ...locks, ...installInputs]),
]);

export interface Needs {
  /** Remove ignored files too, other than those that setup made. */
  wipe: boolean;
  setup: boolean;
  /** A verdict depends on this copy, so nothing in it may have been built from another tree. */
  exact: boolean;
}

const setupJob = (copy: Copy): string => path.join(copy.meta, "setup");
const keyOf = ({ settings }: Workspace): string => JSON.stringify([settings.config.worktree, settings.generation]);

/** What `worktree.copy` and `setup` made, also in submodules. */
const madeIn = (copy: Copy): string[] =>
  copy.withSubmodules.flatMap(({ folder, memo }) =>
    memo.made.map((file) => path.join(path.relative(copy.folder, folder), file)),
  );

/**
 * What setup changed in tracked files, if it need not run again for `target`. Setup may build anything from any file
 * into any folder. So where a verdict depends on the copy, it counts only for the very tree and commit that it ran on,
 * unless the user has listed its inputs.
 */
async function reusableSetup(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  exact: boolean,
): Promise<TreeEdit[] | undefined> {
  const { setup } = copy.memo;
  if (setup?.key !== keyOf(workspace) || setup.tree === null || !copy.memo.links || !copy.exists) return undefined;
  const isThere = (file: string): unknown => fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false });
  if (!madeIn(copy).every(isThere)) return undefined;
  const { setup: command, inputs } = workspace.settings.config.worktree;
  const { rewritten = [] } = setup;
  const tree = target.tree ?? target.commit;
  if (command === undefined || (setup.tree === tree && setup.commit === target.commit)) return rewritten;
  if (exact && !inputs) return undefined;

  // A tree that git has pruned since cannot be compared.
  const changes = await compare(workspace.repo.git, setup.tree, tree).catch(() => undefined);
  const isInput = inputs ? picomatch(inputs, { dot: true }) : isInstallInput;
  const named = [
    ...command.split(/[\s;&|]+/).map((word) => path.normalize(word)),
    ...rewritten.map((each) => each.path),
  ];
  const matters = ({ path: file, after }: Difference): boolean =>
    isInput(file) || named.includes(file) || after?.mode === SUBMODULE_MODE;
  return changes && !changes.some(matters) ? rewritten : undefined;
}

/** Runs `worktree.teardown` if the copy was set up, and ends what setup left running. */
export async function tearDown(workspace: Workspace, copy: Copy): Promise<void> {
  if (!copy.memo.setup) return;
  const line = workspace.settings.config.worktree.teardown;
  if (line !== undefined && fs.existsSync(copy.folder)) {
    const command = { line, cwd: copy.folder, env: setupEnv(workspace, copy), policy: UNCONFINED };
    await runCommand(workspace, command, new AbortController().signal, (ran) => {
      if (!succeeded(ran)) workspace.notice(`worktree.teardown ${ran.ending} in ${copy.folder}`);
    });
  }
  await workspace.runner.stop(setupJob(copy));
  copy.remember({ setup: null });
}

/**
 * Checks `target` out and applies `worktree.copy` and `worktree.setup`, unless that is already done. With `exact`, the
 * copy ends up as a fresh clone would after setup, including any tracked file that setup rewrites.
 */
export async function setUp(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  needs: Needs,
  signal: AbortSignal,
): Promise<void> {
  const { copy: globs, setup: line, teardown } = workspace.settings.config.worktree;
  const isPlain = globs.length === 0 && (line ?? teardown) === undefined;
  const reused = isPlain ? [] : await reusableSetup(workspace, copy, target, needs.exact);
  await copy.checkOut(target, needs.wipe, reused);
  if (reused) return;

  await tearDown(workspace, copy);
  // From nothing, so that no dependency or build output of another tree is left.
  for (const each of copy.withSubmodules) each.remember({ made: [] });
  copy.remember({ setup: { key: keyOf(workspace), tree: null }, pythonChecked: undefined });
  await copy.checkOut(target, true);
  const tree = target.tree ?? target.commit;
  let rewritten: TreeEdit[] = [];
  try {
    const copied = await copyFiles(workspace, copy);
    // Before setup, which would write through them.
    confineLinks(workspace, copy, copied);
    adoptVirtualEnvs(workspace, copy, copied);
    if (line !== undefined) await runSetup(workspace, copy, line, signal);
    // In an agent's copy, a lock file that setup rewrote would pass for the agent's work.
    if (line !== undefined && needs.exact) rewritten = await copy.trackedEdits(tree);
  } finally {
    for (const each of copy.withSubmodules) if (each.exists) each.remember({ made: await untrackedPaths(each) });
    await copy.checkOut(target, false, rewritten);
  }
  if (line !== undefined) confineLinks(workspace, copy, madeIn(copy));
  const setup = { key: keyOf(workspace), tree, commit: target.commit, rewritten };
  copy.remember({ setup, links: linksOut(copy, madeIn(copy)) });
}

async function runSetup(workspace: Workspace, copy: Copy, line: string, signal: AbortSignal): Promise<void> {
  refuseSharedInstall(copy, line);
  const folder = setupJob(copy);
  removeTree(folder);
  await runCommand(
    workspace,
    { line, folder, cwd: copy.folder, env: setupEnv(workspace, copy), leavesServices: true, policy: UNCONFINED },
    signal,
    (ran) => {
      if (succeeded(ran)) return;
      throw new UserError(`worktree.setup (${line}) ${ran.ending}`, {
        why: printable(readEnd(ran.log, 2000)).trim(),
        fix: "make it work in a fresh checkout, which holds only committed files and those that worktree.copy lists",
      });
    },
  );
}

/** Whether setup may make anything from the project's code. */
export const setupMayBuild = ({ settings }: Workspace): boolean =>
  settings.config.worktree.setup !== undefined && !settings.config.worktree.inputs;
