import path from "node:path";
import { listTree } from "../../git/trees.ts";
import { reuseKey } from "../reuse.ts";
import { chooseSandbox } from "../sandbox/choose.ts";
import { mayShareService } from "../sandbox/outside.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy, Target } from "./copy.ts";
import { setupJob } from "./install.ts";
import { areaOf, differing, inventoryOf, topsOf } from "./inventory.ts";
import { refill, shelfOf, withStore } from "./layer-store.ts";
import { applyLayer, fitsIn, type Layer, saveLayer, servesIn } from "./layer.ts";
import { namesIdentity } from "./shared-install.ts";
import { modifiedFiles } from "./snapshot.ts";

// A tree is set up once. What follows the install, such as a build, is stored for exactly that commit.

/** With no sandbox, gantry cannot see what these keep for each folder under the user's home. */
const KEEPS_STATE_BY_FOLDER = /\b(?:poetry|pipenv|pdm|hatch|conda|bazel|docker)\b/;

interface Wanted {
  target: Target;
  /** The id of the install's layer, if setup has such a part. */
  install: string | undefined;
  /** The tree is the base's. */
  isTrusted: boolean;
  run: () => Promise<void>;
}

/** Whether all that setup does may lie in the copy and its caches, and so can be given to another. */
async function staysInCopy(workspace: Workspace): Promise<boolean> {
  const { config } = workspace.settings;
  const { setup = "" } = config.worktree;
  const isUnseen = !(await chooseSandbox(workspace, config)) && KEEPS_STATE_BY_FOLDER.test(setup);
  return !isUnseen && !namesIdentity(setup) && !(await mayShareService(workspace));
}

/** Gives the copy what the rest of setup makes: from a store, or else by `run`. */
export async function setUpShared(
  workspace: Workspace,
  copy: Copy,
  { target: { commit, tree }, install, isTrusted, run }: Wanted,
  signal: AbortSignal,
): Promise<void> {
  // A variant that is no commit is wanted by one copy alone.
  if (tree !== undefined || !(await staysInCopy(workspace))) return run();
  const { name, repo, settings } = workspace;
  // With no sandbox, setup may also do something outside the copy, which another run must not count on.
  const isConfined = (await chooseSandbox(workspace, settings.config)) !== undefined;
  // After `resume`, a person may have mended what no key can see.
  const since = settings.generation > 0 && [name, settings.generation];
  const key = await reuseKey(workspace, { tree: [commit, settings.base], command: ["setup", install, since] });
  const store = path.join(shelfOf(workspace, ".setups", isTrusted && isConfined), key);

  const isDone = await withStore(store, signal, async (stored: Layer | undefined) => {
    if (stored) {
      if (!servesIn(stored, copy) || !fitsIn(stored, copy, await listTree(repo.git, commit))) return false;
      await applyLayer(copy, store, stored);
      return true;
    }
    // An agent may have changed this copy's caches.
    if (copy.memo.hasHadAgent) return false;
    // Of the caches, only what the install has put there is the same in every copy.
    const before = inventoryOf(copy, await topsOf(copy, install === undefined ? ["tree"] : ["tree", "home"]));
    await run();
    if ((await modifiedFiles(copy)).length > 0 || workspace.runner.hasLeftProcesses(setupJob(copy))) return true;
    const tops = await topsOf(copy, ["tree", "home", "caches"]);
    const after = inventoryOf(copy, tops);
    // Then it works by what it does elsewhere.
    if (!isConfined && !differing(after, before).some((entry) => areaOf(entry) === "tree")) return true;
    await refill(store, () => saveLayer(copy, store, { before, after, isInstall: false }));
    return true;
  });
  if (!isDone) await run();
}
