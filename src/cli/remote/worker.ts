import { randomUUID } from "node:crypto";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { slug } from "../../remote/jobs.ts";
import { FleetHost } from "../../remote/machine/fleet-host.ts";
import { stateFolder } from "../../remote/machine/job.ts";
import { UserError } from "../../system/errors.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { tryLock } from "../../system/lock.ts";
import { plural } from "../../system/text.ts";
import { EXIT, type World } from "../world.ts";
import { machineOf } from "./job.ts";

interface Options {
  queue: string;
  slots: number;
  supervisors: number;
  folder?: string;
}

const SWEEP_EVERY = 20_000;

/** Kept in the worker's folder, where its jobs are. */
function nameIn(folder: string): string {
  const file = path.join(folder, "name");
  if (readIfThere(file) === undefined) writeWhole(file, `${slug(os.hostname())}-${randomUUID().slice(0, 8)}`);
  return readIfThere(file) ?? "";
}

export async function worker(world: World, { queue, slots, supervisors, folder: given }: Options): Promise<number> {
  if (slots + supervisors === 0)
    throw new UserError("this worker would do nothing", { fix: "give it --slots or --supervisors" });
  const home = given === undefined ? stateFolder(world.env) : path.resolve(world.cwd, given);
  const folder = path.join(home, "worker");
  if (!tryLock(path.join(folder, "lock")))
    throw new UserError(`another worker uses ${home}`, { fix: "give each worker a --folder of its own" });

  const machine = machineOf({ ...world, env: { ...world.env, GANTRY_HOME: home } });
  const { env, log } = machine;
  const host = new FleetHost(machine);
  const drain = new AbortController();
  world.onInterrupt(() => {
    log("finishing the turns and checks at work; interrupt again to leave at once");
    drain.abort();
  });
  const sweepAlways = async (): Promise<void> => {
    for (;;) await sleep(SWEEP_EVERY, undefined, { ref: false }).then(() => host.sweep());
  };
  void sweepAlways();

  const name = nameIn(folder);
  const offer = `${plural(slots, "slot")} and ${plural(supervisors, "supervisor")}`;
  const onReady = (server: string): void => log(`worker ${name} serves the queue ${queue} at ${server}, with ${offer}`);
  await world.ports.serveJobs(
    { env, name, folder, queue, slots, supervisors, drain: drain.signal, onReady, log },
    host,
  );
  return EXIT.done;
}
