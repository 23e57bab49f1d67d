import path from "node:path";
import picomatch from "picomatch";
import { type Entry, listEntries, SUBMODULE_MODE } from "../../git/trees.ts";
import { isInside, readIfThere, resolved } from "../../system/files.ts";
import { anywhere } from "../../system/globs.ts";
import { anyPattern, fromAll, TOOLCHAINS } from "../../toolchains/all.ts";
import { leavesBackground, pathsIn, setsUpShell, type ShellStep, stepsOf } from "../../toolchains/syntax/shell.ts";
import { reuseKey } from "../reuse.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";
import { restoreDownloads, storeDownloads } from "./downloads.ts";
import { setupJob } from "./install.ts";
import { inventoryOf, topsOf } from "./inventory.ts";
import { ifFree, refill, shelfOf, storesOn, withStore } from "./layer-store.ts";
import { applyInstall, dropSpare, fitsIn, type Layer, noteInstall, saveLayer, seedFrom, servesIn } from "./layer.ts";
import { isAmongDependencies } from "./made.ts";
import { measureReads, type Reads, readsTheSame } from "./reads.ts";
import { modifiedFiles } from "./snapshot.ts";

// Packages are installed once for each set of inputs, and every copy gets files of its own from that.

export interface SharedInstall {
  /** What is run once. */
  command: string;
  isInput: (file: string) => boolean;
  /** By input: the part of it that counts, where that is not the whole. */
  parts?: Record<string, unknown>;
  /** What is then run in every copy. */
  rest: () => string | undefined;
  /** It runs the project's code, so only the base's result serves other runs. */
  runsCode: boolean;
  /** Whatever else it reads is an input too, such as a script, a patch or a tarball. */
  isMeasured?: boolean;
}

interface StoredInstall extends Layer {
  downloads: string[];
  reads?: Reads;
  /** The key of all but its files, if the base made it. Another install with that key starts from its downloads. */
  family?: string;
}

type Found = StoredInstall | undefined;

export const isInstallInput = anywhere([
  "/patches",
  ...fromAll(({ packageFiles, locks = [], installInputs = [] }) => [...packageFiles, ...locks, ...installInputs]),
]);

const INSTALLS = anyPattern("installs");
/** Its result differs from one copy to the next. */
export const namesIdentity = (command: string): boolean => /\$\{?(?:GANTRY_|PORT)/.test(command);

const chained = (calls: readonly string[]): string | undefined => calls.join(" && ") || undefined;

/** The part of `worktree.setup` that can be shared: the package managers' calls, or the whole if it has `inputs`. */
export function sharedInstallOf({ settings }: Workspace, copy: Copy): SharedInstall | undefined {
  const { setup = "", inputs, services, teardown } = settings.config.worktree;
  const all = stepsOf(setup);
  const isChain = all.slice(1).every(({ isConditional }) => isConditional) && !leavesBackground(setup);
  const steps = isChain ? all : [];
  const texts = steps.map(({ text }) => text);
  const read = (name: string): string | undefined => {
    const file = path.join(copy.folder, name);
    return isInside(copy.folder, resolved(file)) ? readIfThere(file) : undefined;
  };
  const first = steps[0]?.isSimple ? steps[0].text : "";
  const split = TOOLCHAINS.map((each) => each.splitInstall?.(first, read)).find(Boolean);
  if (split) {
    const rest = (): string | undefined => chained([...split.scripts(), ...texts.slice(1)]);
    return { command: split.fetch, isInput: isInstallInput, parts: split.parts, rest, runsCode: false };
  }

  const startsSomething = (services ?? teardown) !== undefined || leavesBackground(setup) || namesIdentity(setup);
  if (inputs && !startsSomething) {
    const matches = picomatch(inputs, { dot: true });
    const named = pathsIn(setup);
    const isInput = (file: string): boolean => matches(file) || named.includes(file);
    return { command: setup, isInput, rest: () => undefined, runsCode: true };
  }

  // Any other step, such as a build or a migration, is each tree's own, and so is all that follows it.
  const isInstall = ({ isSimple, call }: ShellStep): boolean => isSimple && INSTALLS.test(call) && !namesIdentity(call);
  const other = steps.findIndex((step) => !isInstall(step) && !setsUpShell(step));
  const count = steps.slice(0, other === -1 ? undefined : other).findLastIndex(isInstall) + 1;
  const command = chained(texts.slice(0, count));
  if (command === undefined) return undefined;
  const shell = steps.slice(0, count).flatMap((step) => (setsUpShell(step) ? step.text : []));
  const rest = (): string | undefined =>
    count < steps.length ? chained([...shell, ...texts.slice(count)]) : undefined;
  return { command, isInput: isInstallInput, rest, runsCode: true, isMeasured: true };
}

function keyOf(
  workspace: Workspace,
  { command, isInput, parts = {} }: SharedInstall,
  entries: ReadonlyMap<string, Entry>,
): Promise<string> {
  const inputs = [...entries].filter(
    ([file, { mode }]) => mode === SUBMODULE_MODE || (isInput(file) && !Object.hasOwn(parts, file)),
  );
  return reuseKey(workspace, { tree: [inputs, parts], command });
}

/** npm makes a workspace's `bin` files executable, and does so again in the part of setup that every copy runs. */
async function rewritesTracked(copy: Copy, { runsCode }: SharedInstall): Promise<boolean> {
  if (runsCode) return (await modifiedFiles(copy)).length > 0;
  return (await copy.git(["-c", "core.fileMode=false", "ls-files", "--modified"])) !== "";
}

interface Wanted {
  tree: string;
  /** The tree is the base's. */
  isTrusted: boolean;
  /** A branch with private packages can only install from what the base's install has left in this very copy. */
  keepsDownloads: boolean;
  install: () => Promise<void>;
}

/** Gives the copy what `shared.command` makes for a tree: from a store, or else by `install`. Returns its layer. */
export async function installShared(
  workspace: Workspace,
  copy: Copy,
  shared: SharedInstall,
  { tree, isTrusted, keepsDownloads, install }: Wanted,
  signal: AbortSignal,
): Promise<Found> {
  const { repo } = workspace;
  const entries = await listEntries(repo.git, tree);
  const name = await keyOf(workspace, shared, entries);
  const family = await reuseKey(workspace, { tree: null, command: shared.command });
  const common = path.join(shelfOf(workspace, ".installs", true), name);

  const isCurrent = async ({ reads }: StoredInstall): Promise<boolean> =>
    !reads || readsTheSame(repo, reads, tree, shared.command);
  const take = async (store: string, stored: Found): Promise<Found> => {
    if (!stored || !servesIn(stored, copy) || !fitsIn(stored, copy, [...entries.keys()]) || !(await isCurrent(stored)))
      return undefined;
    await applyInstall(copy, store, stored);
    if (keepsDownloads) await restoreDownloads(copy, store, stored.downloads);
    return stored;
  };
  const seed = async (store: string, stored: Found): Promise<boolean> => {
    if (keepsDownloads || stored?.family !== family) return false;
    await seedFrom(copy, store, stored);
    await restoreDownloads(copy, store, stored.downloads);
    return true;
  };

  const make = async (store: string, stored: Found): Promise<Found> => {
    // A store that is in use is passed over: two installs that wait for each other's would never end.
    if (!(await seed(store, stored)))
      for (const other of storesOn(path.dirname(common)))
        if (other !== store && (await ifFree(other, (found: Found) => seed(other, found)))) break;
    const before = inventoryOf(copy, await topsOf(copy, ["tree"]));
    const reads = shared.isMeasured ? await measureReads(copy, tree, install) : undefined;
    if (!shared.isMeasured) await install();
    // It is current, and serves only the copy that made it.
    if (stored?.isFixed && (await isCurrent(stored))) return undefined;
    // A tracked file is each tree's own. Where the install rewrites one, every copy has to run it.
    if ((await rewritesTracked(copy, shared)) || workspace.runner.hasLeftProcesses(setupJob(copy))) return undefined;
    const made = await topsOf(copy, ["tree"]);
    // With no sandbox, packages that are not in the copy are where gantry cannot see them.
    if (shared.runsCode && !made.some((top) => isAmongDependencies(`${top}/.`))) return undefined;
    const layer = await refill(store, async (): Promise<StoredInstall> => {
      const inCopy = inventoryOf(copy, made);
      const downloads = await storeDownloads(copy, store, inCopy);
      const after = new Map([...inCopy, ...inventoryOf(copy, await topsOf(copy, ["home"]))]);
      const saved = await saveLayer(copy, store, { before, after, isInstall: true });
      return { ...saved, downloads, reads, family: isTrusted ? family : undefined };
    });
    if (layer) await noteInstall(copy, layer);
    if (layer && keepsDownloads) await restoreDownloads(copy, store, layer.downloads);
    return layer;
  };

  const takeOrMake = (store: string): Promise<Found> =>
    withStore(store, signal, async (stored: Found) => (await take(store, stored)) ?? make(store, stored));
  try {
    if (isTrusted || !shared.runsCode) return await takeOrMake(common);
    const taken = await withStore(common, signal, (stored: Found) => take(common, stored));
    return taken ?? (await takeOrMake(path.join(shelfOf(workspace, ".installs", false), name)));
  } finally {
    await dropSpare(copy);
  }
}
