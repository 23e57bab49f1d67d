import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { compare, SUBMODULE_MODE, type Difference } from "../../git/trees.ts";
import { UserError } from "../../system/errors.ts";
import { readEnd } from "../../system/files.ts";
import { printable } from "../../system/text.ts";
import { describeEnd, runCommand, succeeded } from "../commands.ts";
import type { Run } from "../context.ts";
import { copyFiles } from "./copied.ts";
import type { Copy, Target } from "./copy.ts";
import { setupEnv } from "./environment.ts";
import { confineLinks, linksOut } from "./links.ts";
import { buildsSource, untrackedPaths } from "./made.ts";
import { adoptVirtualEnvs, refuseSharedInstall } from "./python.ts";
import { removeTree } from "./remove.ts";

const MANIFESTS = [
  "**/{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,pnpm-workspace.yaml,yarn.lock,bun.lock,.npmrc}",
  "**/{pyproject.toml,setup.py,setup.cfg,uv.lock,poetry.lock,Pipfile,Pipfile.lock,*requirements*.txt,requirements/*}",
  "**/{go.mod,go.sum,Cargo.toml,Cargo.lock,pom.xml,*.gradle,*.gradle.kts,Gemfile,Gemfile.lock,composer.json,composer.lock}",
  "patches/**",
];

const setupJob = (copy: Copy): string => path.join(copy.meta, "setup");
const keyOf = ({ state }: Run): string => JSON.stringify([state.config.worktree, state.resumes]);

/** What `worktree.copy` and `setup` made, also in submodules. */
const madeIn = (copy: Copy): string[] =>
  copy.withSubmodules.flatMap(({ folder, memo }) =>
    memo.made.map((file) => path.join(path.relative(copy.folder, folder), file)),
  );

async function isCurrent(run: Run, copy: Copy, tree: string): Promise<boolean> {
  const { setup } = copy.memo;
  const made = madeIn(copy);
  if (setup?.key !== keyOf(run) || setup.tree === null || !copy.memo.links) return false;
  if (!made.every((file) => fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false }))) return false;

  const { setup: command, inputs } = run.state.config.worktree;
  if (command === undefined) return true;
  // A tree that git has pruned since cannot be compared.
  const changes = await compare(run.repo.git, setup.tree, tree).catch(() => undefined);
  const isInput = picomatch(inputs ?? (buildsSource(command, made) ? ["**"] : MANIFESTS), { dot: true });
  const isScript = (file: string): boolean => command.split(/[\s;&|]+/).some((word) => path.normalize(word) === file);
  const matters = ({ path: file, after }: Difference): boolean =>
    isInput(file) || isScript(file) || after?.mode === SUBMODULE_MODE;
  return changes !== undefined && !changes.some(matters);
}

/** Runs `worktree.teardown` if the copy was set up, and ends what setup left running. */
export async function tearDown(run: Run, copy: Copy): Promise<void> {
  if (!copy.memo.setup) return;
  const line = run.state.config.worktree.teardown;
  if (line !== undefined && fs.existsSync(copy.folder)) {
    const command = { line, cwd: copy.folder, env: setupEnv(run, copy), trusted: true };
    await runCommand(run, command, new AbortController().signal, (ran) => {
      if (!succeeded(ran))
        run.observer.notice(run.state.run, `worktree.teardown ${describeEnd(run, ran.end)} in ${copy.folder}`);
    });
  }
  await run.runner.stop(setupJob(copy));
  copy.remember({ setup: null });
}

/** Applies `worktree.copy` and `worktree.setup`, unless that is done and nothing it rests on has changed. */
export async function setUp(run: Run, copy: Copy, target: Target, signal: AbortSignal): Promise<boolean> {
  const { copy: globs, setup: line, teardown } = run.state.config.worktree;
  const tree = target.tree ?? target.commit;
  if ((globs.length === 0 && (line ?? teardown) === undefined) || (await isCurrent(run, copy, tree))) return false;

  await tearDown(run, copy);
  // From nothing, so that no dependency or build output of another tree is left.
  for (const each of copy.withSubmodules) each.remember({ made: [] });
  copy.remember({ setup: { key: keyOf(run), tree: null }, pythonChecked: undefined });
  await copy.checkOut(target, true);

  try {
    const copied = await copyFiles(run, copy);
    // Before setup, which would write through them.
    confineLinks(run, copy, copied);
    adoptVirtualEnvs(run, copy, copied);
    if (line !== undefined) await runSetup(run, copy, line, signal);
  } finally {
    for (const each of copy.withSubmodules) if (each.exists) each.remember({ made: await untrackedPaths(each) });
    // Setup may have rewritten a tracked file, such as a lock file. That is nobody's work.
    await copy.checkOut(target, false);
  }
  if (line !== undefined) confineLinks(run, copy, madeIn(copy));
  copy.remember({ setup: { key: keyOf(run), tree }, links: linksOut(copy, madeIn(copy)) });
  return true;
}

async function runSetup(run: Run, copy: Copy, line: string, signal: AbortSignal): Promise<void> {
  refuseSharedInstall(copy, line);
  const folder = setupJob(copy);
  removeTree(folder);
  await runCommand(
    run,
    { line, folder, cwd: copy.folder, env: setupEnv(run, copy), leavesServices: true, trusted: true },
    signal,
    (ran) => {
      if (succeeded(ran)) return;
      throw new UserError(`worktree.setup (${line}) ${describeEnd(run, ran.end)}`, {
        why: printable(readEnd(ran.log, 2000)).trim(),
        fix: "make it work in a fresh checkout, which holds only committed files and those that worktree.copy lists",
      });
    },
  );
}
