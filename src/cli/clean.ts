import { openRepo, type Repo } from "../git/repo.ts";
import { openRun, openServices, type Services } from "../run/context.ts";
import { hasCopies, runFiles, type RunFiles, runNames } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { Secrets } from "../secrets/secrets.ts";
import { inFull, UserError } from "../system/errors.ts";
import { tryLock, unlock } from "../system/lock.ts";
import { dropLayers } from "../workspace/copies/layer-store.ts";
import { keepOwnCommits } from "../workspace/copies/own-commits.ts";
import { copiesOf, copyOf, removeCopies, unsavedTree, WORK } from "../workspace/copies/provide.ts";
import { emptyTrash } from "../workspace/copies/trash.ts";
import { removeAbandoned } from "../workspace/temporary.ts";
import { repoHome } from "../workspace/workspace.ts";
import { Progress } from "./progress.ts";
import { EXIT, type World } from "./world.ts";

async function cleanOne(services: Services, files: RunFiles): Promise<string | undefined> {
  const { state } = readRecord(files.record);
  if (!state.cancelled && state.stop?.status !== "ready" && state.stop?.status !== "failed") return undefined;
  const run = openRun(services, files, state);
  const work = copyOf(run.workspace, WORK);
  if ((await unsavedTree(work)) !== undefined)
    return `kept, since ${work.folder} has unsaved changes. Save or undo them there first`;
  for (const copy of copiesOf(run.workspace)) await keepOwnCommits(run.workspace, copy);
  await removeCopies(run.workspace);
  return "removed its work trees";
}

/** What became of each run that had work trees to remove. */
export async function cleanRuns(world: World, repo: Repo, runs: readonly RunFiles[]): Promise<string[]> {
  const progress = new Progress(world.terminal);
  const services = await openServices(world, repo, progress);
  const said: string[] = [];
  for (const files of runs.filter(hasCopies)) {
    if (!tryLock(files.owner)) continue;
    const result = await cleanOne(services, files)
      .catch((error: unknown) => {
        if (error instanceof UserError) return `kept, since ${inFull(error)}`;
        throw error;
      })
      .finally(() => unlock(files.owner));
    if (result !== undefined) said.push(`${files.name}: ${result}.`);
  }
  progress.close();
  return said;
}

async function cleanAbandoned({ env, ports, terminal }: World, repo: Repo): Promise<string[]> {
  const notice = (text: string): void => terminal.advise(text);
  const machine = { repo, env, ports, name: "clean", notice, runner: await ports.runner(), secrets: new Secrets(env) };
  return (await removeAbandoned(machine)).map((name) => `${name}: removed the copies that a killed command left.`);
}

/** Started by itself when a command with copies of its own is killed. */
export async function sweep(world: World): Promise<number> {
  await cleanAbandoned(world, await openRepo(world.cwd, world.env));
  return EXIT.done;
}

export async function clean(world: World): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const said = await cleanRuns(
    world,
    repo,
    runNames(repo).map((name) => runFiles(repo, name)),
  );
  said.push(...(await cleanAbandoned(world, repo)));
  const home = repoHome({ repo, env: world.env });
  await Promise.all([dropLayers(home), emptyTrash(home)]);
  for (const line of said.length > 0 ? said : ["No finished run has work trees to remove."]) world.terminal.out(line);
  return EXIT.done;
}
