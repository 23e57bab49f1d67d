import { openRepo, type Repo } from "../git/repo.ts";
import { reconnect } from "../run/away.ts";
import { isHosted } from "../run/cached-pr-status.ts";
import { findRun, hasCopies, runFiles, type RunFiles, runNames } from "../run/layout.ts";
import { type Observation, observe } from "../run/observe.ts";
import type { Status } from "../run/status.ts";
import { asUserError, inFull } from "../system/errors.ts";
import { report, type Unreadable } from "./show-status.ts";
import { EXIT, type World } from "./world.ts";

const AT_ONCE = 8;

export function selectRuns(repo: Repo, names: readonly string[]): RunFiles[] {
  return names.length > 0
    ? names.map((name) => findRun(repo, name))
    : runNames(repo).map((name) => runFiles(repo, name));
}

/** Of one run that has ended ready, its forge and its tracker are asked too. */
export async function observeNow(world: World, repo: Repo, files: RunFiles): Promise<Observation> {
  const known = await observe(repo, world.ports.tracker, files);
  if (known.state.stop?.status !== "ready" || known.status.status === "merged" || !isHosted(known.state)) return known;
  await (await import("./hosted.ts")).glance(world, repo, files, known.state);
  return observe(repo, world.ports.tracker, files);
}

/** In a list, one bad record must not hide the other runs. Asked for alone, it is an error. */
export async function statusesOf(
  world: World,
  repo: Repo,
  runs: readonly RunFiles[],
  list: boolean,
): Promise<(Status | Unreadable)[]> {
  const statusOf = async (files: RunFiles): Promise<Status | Unreadable> => {
    try {
      return (await (list ? observe(repo, world.ports.tracker, files) : observeNow(world, repo, files))).status;
    } catch (error) {
      const known = asUserError(error);
      if (!list || !known) throw error;
      return { run: files.name, status: "damaged", reason: inFull(known), next_step: known.fix };
    }
  };
  const statuses = [];
  for (let start = 0; start < runs.length; start += AT_ONCE)
    statuses.push(...(await Promise.all(runs.slice(start, start + AT_ONCE).map(statusOf))));
  return statuses;
}

export async function status(world: World, names: string[], { json }: { json?: boolean }): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const list = names.length !== 1;
  const runs = selectRuns(repo, names);
  await reconnect(world, repo, runs);
  const statuses = await statusesOf(world, repo, runs, list);
  report(world.terminal, statuses, { json, list });
  const merged = runs.filter((files, index) => statuses[index]?.status === "merged" && hasCopies(files));
  if (merged.length > 0) await (await import("./clean.ts")).cleanRuns(world, repo, merged);
  return EXIT.done;
}
