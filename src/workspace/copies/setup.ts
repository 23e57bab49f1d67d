import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { compare, type Difference, SUBMODULE_MODE, type TreeEdit } from "../../git/trees.ts";
import { isThere } from "../../system/files.ts";
import { matcher } from "../../system/globs.ts";
import { removeLargeTree, removeTree } from "../../system/remove.ts";
import { loadShell, pathsIn } from "../../toolchains/syntax/shell.ts";
import { runCommand, succeeded } from "../commands.ts";
import { reuseKey } from "../reuse.ts";
import { chooseSandbox } from "../sandbox/choose.ts";
import { release } from "../sandbox/confine.ts";
import { hasLogins } from "../sandbox/registries.ts";
import { emptyStandIns } from "../sandbox/stand-ins.ts";
import { remembered, trustedCommit, type Workspace } from "../workspace.ts";
import { copyFiles } from "./copied.ts";
import type { Copy, Target } from "./copy.ts";
import { setupEnv } from "./environment.ts";
import { forgetFrozen, freeze, thaw } from "./frozen.ts";
import { hasLoginsFrom, prefetch, runSetup, SetupFailed, setupJob, type Source } from "./install.ts";
import { setInstallAside } from "./layer.ts";
import { confineLinks, linksOut } from "./links.ts";
import { isAmongDependencies, isDependencies, packageFolders, rememberMade } from "./made.ts";
import { hasLoneTeardown, refuseMisplacedServices } from "./misplaced.ts";
import { adoptVirtualEnvs } from "./python.ts";
import { resetServices, startServices, stopServices } from "./services.ts";
import { installShared, isInstallInput, sharedInstallOf } from "./shared-install.ts";
import { setUpShared } from "./shared-setup.ts";

export interface Needs {
  /** Remove ignored files too, other than those that setup made. */
  wipe: boolean;
  setup: boolean;
  /** A verdict depends on this copy, so nothing in it may have been built from another tree. */
  exact: boolean;
}

/** The tree is compared apart, since `worktree.inputs` may say that only a part of it counts. */
const keyOf = (workspace: Workspace): Promise<string> =>
  reuseKey(workspace, { tree: null, command: ["setup", workspace.settings.generation] });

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
  if (setup?.key !== (await keyOf(workspace)) || setup.tree === null || !copy.memo.links || !copy.exists)
    return undefined;
  if (setup.sealed && !target.isWrong) return undefined;
  if (!exact && !madeIn(copy).every((file) => isThere(path.join(copy.folder, file)))) return undefined;
  const { setup: command, inputs } = workspace.settings.config.worktree;
  const { rewritten = [] } = setup;
  const tree = target.tree ?? target.commit;
  if (command === undefined || (setup.tree === tree && setup.commit === target.commit)) return rewritten;
  if (exact && !inputs) return undefined;

  // A tree that git has pruned since cannot be compared.
  const changes = await compare(workspace.repo.git, setup.tree, tree).catch(() => undefined);
  const isInput = inputs ? picomatch(inputs, { dot: true }) : isInstallInput;
  const named = [...pathsIn(command), ...rewritten.map((each) => each.path)];
  const isMade = matcher(madeIn(copy));
  const matters = ({ path: file, after }: Difference): boolean =>
    isInput(file) || named.includes(file) || isMade(file) || after?.mode === SUBMODULE_MODE;
  return changes && !changes.some(matters) ? rewritten : undefined;
}

/** Runs `worktree.teardown` if the copy was set up, and ends what services and setup left running. */
export async function tearDown(workspace: Workspace, copy: Copy): Promise<void> {
  if (!copy.memo.setup) return;
  const { teardown: line, services } = workspace.settings.config.worktree;
  const hadServices = (await stopServices(workspace, copy)) || services !== undefined;
  if (line !== undefined && !hadServices && !copy.memo.setup.sealed && fs.existsSync(copy.folder)) {
    if (copy.memo.isWrong) await copy.checkOut({ commit: trustedCommit(workspace) }, true);
    const command = { line, cwd: copy.folder, env: setupEnv(workspace, copy), policy: { copy } };
    await runCommand(workspace, command, new AbortController().signal, (ran) => {
      const refused = ran.refused ? `, and ${ran.refused.reason}` : "";
      if (!succeeded(ran)) workspace.notice(`worktree.teardown ${ran.ending} in ${copy.folder}${refused}`);
    });
  }
  await workspace.runner.stop(setupJob(copy));
  release(setupJob(copy));
  copy.remember({ setup: null });
}

const isTrusted = (workspace: Workspace, { commit, tree = commit }: Target): boolean =>
  tree === trustedCommit(workspace);

/** Code that ran for one commit may have changed the copy's package caches, so no other is judged with them. */
function renewCaches(workspace: Workspace, copy: Copy, target: Target): void {
  const { base } = workspace.settings;
  const user = isTrusted(workspace, target)
    ? undefined
    : target.commit === base
      ? (target.tree ?? base)
      : target.commit;
  if (user === copy.memo.cachesUsedBy) return;
  if (copy.memo.cachesUsedBy !== undefined) {
    emptyStandIns(copy);
    removeTree(copy.caches);
  }
  copy.remember({ cachesUsedBy: user });
}

/** Runs `worktree.setup`, less the part whose result another copy has already stored. */
async function runShared(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  const shared = sharedInstallOf(workspace, copy);
  const run = (line: string): Promise<void> => runSetup(workspace, copy, line, source, signal);
  const known = setupFacts(workspace);
  const wanted = { tree: target.tree ?? target.commit, isTrusted: isTrusted(workspace, target) };
  // The caches of a copy in which a branch's code has run are no source for other copies.
  if (shared && source === "public") emptyStandIns(copy);
  const install =
    shared &&
    (await installShared(
      workspace,
      copy,
      shared,
      {
        ...wanted,
        keepsDownloads: source === "cache" || source === "logins-for-cache",
        install: () => run(shared.command),
      },
      signal,
    ));
  const rest = shared ? shared.rest() : workspace.settings.config.worktree.setup;
  // An install's own scripts may build too, from the files that it was seen to read.
  const sources = shared?.isMeasured ? install?.reads?.paths : [];
  Object.assign(known, { isShared: install !== undefined, sources: rest === undefined ? sources : undefined });
  if (rest === undefined) return;
  if (shared && !install) await run(rest);
  else await setUpShared(workspace, copy, { ...wanted, target, install: install?.id, run: () => run(rest) }, signal);
}

interface SetupFacts {
  needsLogins: boolean;
  isShared?: boolean;
  /** The only files that it may make anything from, where those are known. */
  sources?: string[];
}

/** What the last setup has shown. */
export const setupFacts = (workspace: Workspace): SetupFacts =>
  remembered(workspace, "setup", () => ({ needsLogins: false }));

/** Makes the copy anew for `target`. */
async function install(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  exact: boolean,
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  const line = workspace.settings.config.worktree.setup;
  await tearDown(workspace, copy);
  setInstallAside(copy);
  await forgetFrozen(copy);
  await Promise.all(packageFolders(copy).map(removeLargeTree));
  // From nothing, so that no dependency or build output of another tree is left.
  for (const each of copy.withSubmodules) each.remember({ made: [] });
  const setup = { key: await keyOf(workspace), tree: null, sealed: target.isWrong };
  copy.remember({ setup, pythonChecked: undefined, links: [] });
  await copy.checkOut(target, true);
  if (hasLoginsFrom(source)) {
    // Nothing that an earlier process left may run beside the logins.
    emptyStandIns(copy);
    removeTree(copy.caches);
    copy.remember({ cachesUsedBy: undefined });
  } else if (exact) renewCaches(workspace, copy, target);
  const tree = target.tree ?? target.commit;
  let rewritten: TreeEdit[] = [];
  try {
    const copied = await copyFiles(workspace, copy);
    // Before setup, which would write through them.
    confineLinks(workspace, copy, copied);
    adoptVirtualEnvs(workspace, copy, copied);
    copy.remember({ links: linksOut(copy, copied), copied: copied.filter((file) => !isAmongDependencies(file)) });
    await startServices(workspace, copy, signal);
    if (line !== undefined) await runShared(workspace, copy, target, source, signal);
    // In an agent's copy, a lock file that setup rewrote would pass for the agent's work.
    if (line !== undefined && exact) rewritten = await copy.trackedEdits(tree);
  } finally {
    for (const each of copy.withSubmodules) if (each.exists) await rememberMade(each);
    await copy.checkOut(target, false, rewritten);
  }
  if (line !== undefined) confineLinks(workspace, copy, madeIn(copy));
  // A branch's install script could link to any secret, to have it opened.
  const isMeant = (link: string): boolean =>
    isTrusted(workspace, target) ||
    link === path.join(workspace.repo.root, "node_modules") ||
    pathsIn(line ?? "").includes(link);
  const links = new Set([...(copy.memo.links ?? []), ...linksOut(copy, madeIn(copy)).filter(isMeant)]);
  // Packages are many, and commands seldom change one. A server that setup has left running owns its files.
  const isKept = (entry: string): boolean =>
    !hasLoneTeardown(workspace.settings.config) && (copy.memo.freezesPackages === true || !isDependencies(entry));
  if (exact) await freeze(copy, madeIn(copy), isKept);
  copy.remember({ setup: { ...setup, tree, commit: target.commit, rewritten }, links: [...links] });
}

/** A branch's install scripts must not see the logins. So the base is set up with them first, which fills the caches. */
async function installAfterBase(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  needs: Needs,
  signal: AbortSignal,
): Promise<void> {
  await install(
    workspace,
    copy,
    { ...target, commit: trustedCommit(workspace), tree: undefined, isWrong: undefined },
    needs.exact,
    "logins-for-cache",
    signal,
  );
  const reused = await reusableSetup(workspace, copy, target, needs.exact);
  if (reused) {
    renewCaches(workspace, copy, target);
    await copy.checkOut(target, needs.wipe, reused);
    return;
  }
  await prefetch(workspace, copy, target.tree ?? target.commit, signal);
  await install(workspace, copy, target, needs.exact, "cache", signal);
}

/**
 * Checks `target` out and applies `worktree.copy`, `services` and `setup`, unless that is already done. With `exact`, the
 * copy ends up as a fresh clone would after setup, including any tracked file that setup rewrites.
 */
export async function setUp(
  workspace: Workspace,
  copy: Copy,
  target: Target,
  needs: Needs,
  signal: AbortSignal,
): Promise<void> {
  const { config } = workspace.settings;
  const { copy: globs, setup: line, services, teardown } = config.worktree;
  const isPlain = globs.length === 0 && (line ?? services ?? teardown) === undefined;
  if (!isPlain) await loadShell();
  let reused = isPlain ? [] : await reusableSetup(workspace, copy, target, needs.exact);
  if (reused && !isPlain && needs.exact && !(await thaw(copy))) {
    copy.remember({ freezesPackages: true });
    reused = undefined;
  }
  await copy.checkOut(target, needs.wipe, reused);
  if (reused) {
    // What setup has put in the caches is a part of what is reused.
    if (needs.exact && line === undefined) renewCaches(workspace, copy, target);
    if (needs.exact) await resetServices(workspace, copy, signal);
    return;
  }

  const isConfined = line !== undefined && (await chooseSandbox(workspace, config)) !== undefined;
  if (isConfined) await refuseMisplacedServices(config, workspace.name);
  if (!isConfined || !(await hasLogins(workspace)))
    return install(workspace, copy, target, needs.exact, "public", signal);
  if (isTrusted(workspace, target)) return install(workspace, copy, target, needs.exact, "logins", signal);
  // Most logins are for publishing, and no install needs them.
  const known = setupFacts(workspace);
  try {
    if (!known.needsLogins) {
      await install(workspace, copy, target, needs.exact, "public", signal);
      return;
    }
  } catch (error) {
    if (!(error instanceof SetupFailed)) throw error;
  }
  await installAfterBase(workspace, copy, target, needs, signal);
  known.needsLogins = true;
}

/** Whether setup may make anything from this file. */
export function setupMayBuild(workspace: Workspace, file: string): boolean {
  const { setup, inputs } = workspace.settings.config.worktree;
  return setup !== undefined && !inputs && (setupFacts(workspace).sources?.includes(file) ?? true);
}
