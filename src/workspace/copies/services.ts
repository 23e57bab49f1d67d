// `worktree.services`: what must run outside the sandbox. It sees the base's files, and never the copy's.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { readEnd } from "../../system/files.ts";
import { listeningPorts } from "../../system/listening.ts";
import { removeTree } from "../../system/remove.ts";
import { printable, safeName } from "../../system/text.ts";
import { runCommand, succeeded, UNCONFINED } from "../commands.ts";
import { trustedCommit, type Workspace } from "../workspace.ts";
import { copyFiles } from "./copied.ts";
import { Copy } from "./copy.ts";
import { servicesEnv } from "./environment.ts";

const jobOf = (copy: Copy): string => path.join(copy.meta, "services/job");

/** Docker Compose names a project after its folder, and must not take it for the user's own. */
const filesOf = (workspace: Workspace, copy: Copy): Copy =>
  new Copy(copy.repo, path.join(copy.meta, "services", `gantry-${safeName(workspace.name)}`));

export async function startServices(workspace: Workspace, copy: Copy, signal: AbortSignal): Promise<void> {
  const line = workspace.settings.config.worktree.services;
  if (line === undefined) return;
  const files = filesOf(workspace, copy);
  await files.checkOut({ commit: trustedCommit(workspace) }, true);
  await copyFiles(workspace, files);
  const folder = jobOf(copy);
  const before = listeningPorts();
  removeTree(folder);
  const env = servicesEnv(workspace, copy);
  await runCommand(
    workspace,
    { line, folder, cwd: files.folder, env, leavesServices: true, policy: UNCONFINED },
    signal,
    (ran) => {
      if (succeeded(ran)) return;
      throw new UserError(`worktree.services (${line}) ${ran.ending}`, {
        why: printable(readEnd(ran.log, 2000)).trim(),
        fix: "make it work in a fresh checkout of the base, where setup has not run, once for each copy",
      });
    },
  );
  const opened = listeningPorts().filter((port) => !before.includes(port));
  // With those from before, since a second start may find the service running.
  copy.remember({ servicePorts: [...new Set([...(copy.memo.servicePorts ?? []), ...opened])] });
}

/** Runs `worktree.reset` where the services were started. */
export async function resetServices(workspace: Workspace, copy: Copy, signal: AbortSignal): Promise<void> {
  const line = workspace.settings.config.worktree.reset;
  if (line === undefined || !workspace.runner.hasStarted(jobOf(copy))) return;
  const command = { line, cwd: filesOf(workspace, copy).folder, env: servicesEnv(workspace, copy), policy: UNCONFINED };
  await runCommand(workspace, command, signal, (ran) => {
    if (succeeded(ran)) return;
    throw new UserError(`worktree.reset (${line}) ${ran.ending}`, {
      why: printable(readEnd(ran.log, 2000)).trim(),
      fix: "make it work in a fresh checkout of the base, with the variables that worktree.services gets",
    });
  });
}

/** Runs `worktree.teardown` where the services were started, and ends what is left of them. False if none were. */
export async function stopServices(workspace: Workspace, copy: Copy): Promise<boolean> {
  if (!workspace.runner.hasStarted(jobOf(copy))) return false;
  const line = workspace.settings.config.worktree.teardown;
  const { folder } = filesOf(workspace, copy);
  if (line !== undefined && fs.existsSync(folder)) {
    const command = { line, cwd: folder, env: servicesEnv(workspace, copy), policy: UNCONFINED };
    await runCommand(workspace, command, new AbortController().signal, (ran) => {
      if (!succeeded(ran)) workspace.notice(`worktree.teardown ${ran.ending} in ${folder}`);
    });
  }
  await workspace.runner.stop(jobOf(copy));
  removeTree(jobOf(copy));
  return true;
}
