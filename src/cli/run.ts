import { setTimeout as sleep } from "node:timers/promises";
import { openRepo, type Repo } from "../git/repo.ts";
import { movesToWorker } from "../remote/placement.ts";
import { readAway } from "../run/away.ts";
import { openServices, type Services } from "../run/context.ts";
import { createRuns } from "../run/create.ts";
import { handOver } from "../run/detach.ts";
import type { RunFiles } from "../run/layout.ts";
import { readRecord } from "../run/record.ts";
import { UserError } from "../system/errors.ts";
import { holderOf, tryLock } from "../system/lock.ts";
import { Progress } from "./progress.ts";
import { type OrderOptions, readOrder, showTickets } from "./run-request.ts";
import { report } from "./show-status.ts";
import { statusesOf } from "./status.ts";
import { superviseAll } from "./supervise.ts";
import { conclude } from "./wait.ts";
import { EXIT, type World } from "./world.ts";

async function create(
  world: World,
  progress: Progress,
  references: string[],
  options: OrderOptions,
): Promise<{ services: Services; runs: RunFiles[] }> {
  const services = await openServices(world, await openRepo(world.cwd, world.env), progress);
  const order = await readOrder(world, services, references, options);
  const runs = await createRuns(services, order, (text) => world.terminal.advise(text));
  showTickets(world.terminal, order.tickets, !order.pipeline.delivers && !order.pipeline.unattended);
  return { services, runs };
}

export async function run(world: World, references: string[], options: OrderOptions): Promise<number> {
  const { terminal } = world;
  const progress = new Progress(terminal);
  const { services, runs } = await create(world, progress, references, options);
  const interrupt = new AbortController();
  world.onInterrupt((signal) => interrupt.abort(signal));
  const wentWell = await superviseAll(world, services, runs, interrupt.signal);
  progress.close();

  if (interrupt.signal.reason === "SIGHUP") {
    // The terminal is gone, and nobody has asked for the work to stop.
    handOver(
      world,
      services.repo,
      runs.filter((files) => !readRecord(files.record).state.stop && tryLock(files.owner)),
    );
  } else if (interrupt.signal.aborted) {
    const names = runs.map(({ name }) => `gantry resume ${name}`).join("; ");
    terminal.note(
      ["yellow", "\nInterrupted."],
      ` Nothing is lost, and a turn at work goes on by itself. Continue with: ${names}`,
    );
  }
  terminal.note("");
  const code = await conclude(world, services.repo, runs, { json: options.json, list: runs.length !== 1 });
  return wentWell ? code : EXIT.failed;
}

export function verify(world: World, ticket: string, options: OrderOptions): Promise<number> {
  if (options.branch !== undefined && options.pr !== undefined)
    throw new UserError("verify takes --branch or --pr, not both", { fix: "leave one out" });
  const isPull = (options.branch ?? options.pr) === undefined;
  return isPull ? run(world, [], { ...options, pr: ticket }) : run(world, [ticket], options);
}

/** So that a machine may be switched off as soon as `start` has returned, where a worker is to supervise. */
async function untilHandedOver(repo: Repo, runs: readonly RunFiles[]): Promise<void> {
  // One command's runs have one configuration.
  if (!runs[0] || !movesToWorker(readRecord(runs[0].record).state)) return;
  for (const files of runs) while (holderOf(files.owner) && !readAway(repo, files)?.isHandedOver) await sleep(50);
}

export async function start(world: World, references: string[], options: OrderOptions): Promise<number> {
  const progress = new Progress(world.terminal);
  const { services, runs } = await create(world, progress, references, options);
  progress.close();
  handOver(world, services.repo, runs);
  await untilHandedOver(services.repo, runs);

  const list = runs.length !== 1;
  if (options.json) report(world.terminal, await statusesOf(world, services.repo, runs, list), { json: true, list });
  else for (const { name } of runs) world.terminal.out(`Started ${name}. Follow it with: gantry wait ${name}`);
  return EXIT.done;
}
