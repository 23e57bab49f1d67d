import { pullNumberIn } from "../operations/read-tickets.ts";
import { type Created, createTicketRuns, type OrderOptions } from "../operations/request.ts";
import type { TicketReading } from "../ports/ticket-files.ts";
import { handOver } from "../run/detach.ts";
import { readRecord } from "../run/record.ts";
import { UserError } from "../system/errors.ts";
import { tryLock } from "../system/lock.ts";
import { oneLine, plural } from "../system/text.ts";
import { inBackground } from "./background.ts";
import { Progress } from "./progress.ts";
import { superviseAll } from "./supervise.ts";
import type { Terminal } from "./terminal.ts";
import { conclude } from "./wait.ts";
import { EXIT, type World } from "./world.ts";

/** What was read and what was not, so that a misread ticket is seen before a turn is paid for. */
function showTickets(terminal: Terminal, tickets: readonly (TicketReading & { name: string })[], shapes = true): void {
  for (const { name, ticket, unread } of tickets) {
    const count = ticket.criteria.length;
    const read =
      count === 0
        ? `has no acceptance criteria${shapes ? ", so an agent will propose some for you to approve" : ""}`
        : `has ${plural(count, "criterion", "criteria")}:`;
    terminal.note(["dim", `[${name}] `], ["bold", oneLine(ticket.title, 120)], ` ${read}`);
    for (const { id, text } of ticket.criteria)
      terminal.note(`  ${id}  ${text.replaceAll("\n", `\n${" ".repeat(id.length + 4)}`)}`);
    for (const { line, text } of unread)
      terminal.note(["yellow", `  line ${line} is not read as a criterion: `], oneLine(text, 200));
  }
}

async function create(world: World, progress: Progress, references: string[], options: OrderOptions): Promise<Created> {
  const { order, ...created } = await createTicketRuns(world, progress, references, options);
  const { delivers, unattended, attended, steps } = order.pipeline;
  const stops = Object.values(steps).some(({ kind, when }) => kind === "gate" && (attended ?? !when));
  showTickets(world.terminal, order.tickets, !delivers && !unattended && stops);
  return created;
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

export function verify(world: World, ticket: string | undefined, options: OrderOptions): Promise<number> {
  if (options.branch !== undefined && options.pr !== undefined)
    throw new UserError("verify takes --branch or --pr, not both", { fix: "leave one out" });
  if (ticket !== undefined && options.text !== undefined)
    throw new UserError("verify takes a ticket or --text, not both", { fix: "leave one out" });
  const isNamed = (options.branch ?? options.pr) !== undefined;
  if (!isNamed && ticket !== undefined && pullNumberIn(ticket) !== undefined)
    return run(world, [], { ...options, pr: ticket });
  if ((ticket ?? options.pr) === undefined && !options.text?.trim())
    throw new UserError("verify needs to know what the work is meant to do", {
      fix: 'give a ticket or a PR\'s number, or say it with --text "…". With no agent, gantry prove runs its tests',
    });
  return run(world, ticket === undefined ? [] : [ticket], { ...options, checkout: !isNamed });
}

export async function start(world: World, references: string[], options: OrderOptions): Promise<number> {
  const progress = new Progress(world.terminal);
  const created = await create(world, progress, references, options);
  progress.close();
  return inBackground(world, created, options.json);
}
