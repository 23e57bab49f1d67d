import { loadConfig } from "../../config/load.ts";
import { hasForge } from "../../engine/state.ts";
import { gantryFolder, openRepo } from "../../git/repo.ts";
import { deskFor } from "../../operations/hosted.ts";
import { readOrder } from "../../operations/request.ts";
import { isHosted } from "../../run/cached-pr-status.ts";
import { openServices, type Services } from "../../run/context.ts";
import { createRuns } from "../../run/create.ts";
import { handOver } from "../../run/detach.ts";
import { detectForge, PATIENT, trackerOf } from "../../run/hosting.ts";
import { runFiles, runNames } from "../../run/layout.ts";
import { readRecord } from "../../run/record.ts";
import { checkForge, checkTracker } from "../../run/rights.ts";
import { Notes } from "../../steps/forge/notes.ts";
import { pollTime } from "../../steps/forge/session.ts";
import { asUserError, inFull, UserError } from "../../system/errors.ts";
import { tryLock, unlock } from "../../system/lock.ts";
import { milliseconds, sleepUntil } from "../../system/time.ts";
import { EXIT, type World } from "../world.ts";
import { follow, isOver } from "./follow.ts";
import { type Lookout, mayStart } from "./pick-up.ts";

interface Options {
  label?: string;
  interval?: string;
  once?: boolean;
}

/** One look at the runs and the labelled issues. One failure hides nothing else. False if there was one. */
async function look(world: World, services: Services, lookout: Lookout): Promise<boolean> {
  const { repo } = services;
  const { tracker, label, say, signal } = lookout;
  let wentWell = true;
  const attempt = (name: string, work: () => Promise<void>): Promise<void> =>
    work().catch((error: unknown) => {
      const known = asUserError(error);
      if (!known) throw error;
      wentWell = false;
      say(name, `${inFull(known)}. Fix: ${known.fix}`);
    });

  // By issue: the time after which a new label starts it over.
  const taken = new Map<string, number>();
  for (const files of runNames(repo).map((name) => runFiles(repo, name))) {
    await attempt(files.name, async () => {
      const { state, last } = readRecord(files.record);
      if (state.ticket.issue && !state.follows)
        taken.set(state.ticket.issue.id, state.cancelled ? Date.parse(last.at) : Infinity);
      if (!isHosted(state) || isOver(files, state)) return;
      const did = await follow(world, await deskFor(world, repo, { files, state }, { ...PATIENT, signal }));
      if (did !== undefined) world.terminal.out(`${files.name}: ${did}`);
    });
  }

  const start = async (id: string): Promise<void> => {
    const after = taken.get(id);
    const issue = after === Infinity ? undefined : await tracker.issue(id);
    if (!issue?.open || !(await mayStart(lookout, issue, after ?? -Infinity))) return;
    const order = await readOrder(world, services, [], { watched: issue, fresh: after !== undefined });
    handOver(world, repo, await createRuns(services, order, (text) => say(issue.name, text)));
    world.terminal.out(`${issue.name}: started`);
  };
  await attempt("watch", async () => {
    for (const id of await tracker.labelled(label)) await attempt(id, () => start(id));
  });
  return wentWell;
}

export async function watch(world: World, options: Options): Promise<number> {
  const { terminal, assets } = world;
  const repo = await openRepo(world.cwd, world.env);
  const said = new Set<string>();
  const say = (name: string, text: string): void => {
    if (!said.has(`${name} ${text}`)) terminal.out(`${name}: ${text}`);
    said.add(`${name} ${text}`);
  };
  const services = await openServices(world, repo, { event: () => undefined, activity: () => undefined, notice: say });
  const config = await detectForge(services, loadConfig(repo.root));
  const interval = options.interval ?? config.watch.interval;
  if (!/^[\d.]+[smh]$/.test(interval) || !(milliseconds(interval) > 0))
    throw new UserError(`--interval ${interval} is not a time`, { fix: "give one such as 30s or 5m" });

  const stop = new AbortController();
  const { signal } = stop;
  const tracker = await trackerOf(services, config, { ...PATIENT, signal });
  if (hasForge(config)) await checkForge(services, config);
  await checkTracker(services, config);
  const lock = gantryFolder(repo, "watcher");
  if (!tryLock(lock))
    throw new UserError("gantry watch is already running in this repository", { fix: "use that one, or end it first" });

  const label = options.label ?? config.watch.label;
  const notes = new Notes(gantryFolder(repo, "watch.json"));
  const lookout = { config, tracker, label, assets, say, signal, notes, settle: pollTime(config) };
  world.onInterrupt(() => stop.abort());
  if (!options.once)
    terminal.note(`Watching for the label ${label}, every ${interval}. Ctrl-C ends the watch, and no run.`);
  try {
    for (;;) {
      const wentWell = await look(world, services, lookout);
      if (options.once) return wentWell ? EXIT.done : EXIT.failed;
      await sleepUntil(Date.now() + milliseconds(interval), signal);
    }
  } catch (error) {
    if (signal.aborted) return EXIT.done;
    throw error;
  } finally {
    unlock(lock);
  }
}
