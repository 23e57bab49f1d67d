import fs from "node:fs";
import { openRepo } from "../git/repo.ts";
import { openRun, openServices, type Services } from "../run/context.ts";
import { runFiles, type RunFiles, runNames } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { inFull, UserError } from "../system/errors.ts";
import { readIfThere } from "../system/files.ts";
import { tryLock, unlock } from "../system/lock.ts";
import { freeCopies } from "../workspace/copies/provide.ts";
import { dropInstalls } from "../workspace/copies/shared-install.ts";
import { repoHome } from "../workspace/workspace.ts";
import { Progress } from "./progress.ts";
import { EXIT, type World } from "./world.ts";

async function cleanOne(services: Services, files: RunFiles): Promise<string | undefined> {
  const { state } = readRecord(files.record);
  if (!state.cancelled && state.stop?.status !== "ready" && state.stop?.status !== "failed") return undefined;
  const run = openRun(services, files, state);
  const work = await freeCopies(run.workspace);
  return work
    ? `kept, since ${work.folder} has unsaved changes. Save or undo them there first`
    : "removed its work trees";
}

export async function clean(world: World): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const progress = new Progress(world.terminal);
  const services = await openServices(world, repo, progress);
  let said = false;
  for (const files of runNames(repo).map((name) => runFiles(repo, name))) {
    if (!fs.existsSync(readIfThere(files.home) ?? "") || !tryLock(files.owner)) continue;
    const result = await cleanOne(services, files)
      .catch((error: unknown) => {
        if (error instanceof UserError) return `kept, since ${inFull(error)}`;
        throw error;
      })
      .finally(() => unlock(files.owner));
    if (result !== undefined) world.terminal.out(`${files.name}: ${result}.`);
    said ||= result !== undefined;
  }
  dropInstalls(repoHome(services));
  progress.close();
  if (!said) world.terminal.out("No finished run has work trees to remove.");
  return EXIT.done;
}
