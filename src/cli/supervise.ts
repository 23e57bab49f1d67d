import fs from "node:fs";
import v8 from "node:v8";
import { openRepo } from "../git/repo.ts";
import { own } from "../remote/own.ts";
import { listeningTime } from "../run/cached-pr-status.ts";
import { openServices, type Services } from "../run/context.ts";
import { startDetached } from "../run/detach.ts";
import { findRun, type RunFiles } from "../run/layout.ts";
import { holdsLock, tryLock } from "../system/lock.ts";
import { showError } from "./show-error.ts";
import { startTracing } from "./traces/start.ts";
import { EXIT, type World } from "./world.ts";

/** Supervises runs that this process owns. One run's error does not stop the others. False if there was one. */
export async function superviseAll(
  world: World,
  services: Services,
  runs: readonly RunFiles[],
  interrupt: AbortSignal,
): Promise<boolean> {
  // A supervisor mostly waits. Left alone, V8 doubles its heap with garbage, and each fork then costs more too.
  v8.setFlagsFromString("--semi-space-growth-factor=1 --optimize-for-size");
  const superviseOne = async (files: RunFiles): Promise<void> => {
    const state = await own(services, files, interrupt);
    if (state.parent ?? state.feature)
      await (await import("../features/family.ts")).tellFamily(world, services.repo, state);
    if (listeningTime(state) > 0) startDetached(world, services.repo, ["listen", "--", files.name]).stdin?.end();
  };
  await startTracing(world, services.repo, runs);
  const results = await Promise.allSettled(runs.map(superviseOne));
  const errors = results.flatMap((result) => (result.status === "rejected" ? [result.reason as unknown] : []));
  for (const error of errors) showError(world.terminal, error);
  return errors.length === 0;
}

/** The detached supervisor, which `start` and the steering commands launch. Its output goes to supervisor.log. */
export async function supervise(world: World, names: string[]): Promise<number> {
  const interrupt = new AbortController();
  world.onInterrupt((signal) => {
    if (signal !== "SIGHUP") interrupt.abort();
  });
  // Its launcher closes this input once it has passed the locks on.
  fs.readFileSync(0);
  const repo = await openRepo(world.cwd, world.env);
  const services = await openServices(world, repo, {
    event: () => undefined,
    activity: () => undefined,
    notice: (run, text) => world.terminal.note(`${new Date().toISOString()} [${run}] ${text}`),
  });
  const runs = names
    .map((name) => findRun(repo, name))
    .filter((files) => holdsLock(files.owner) || tryLock(files.owner));
  return (await superviseAll(world, services, runs, interrupt.signal)) ? EXIT.done : EXIT.failed;
}
