// From a command line to an order for new runs.
import fs from "node:fs";
import path from "node:path";
import { loadConfig, withUserAgents } from "../config/load.ts";
import { loadPipeline } from "../config/pipelines.ts";
import type { Config } from "../config/schema.ts";
import { outsideTracker } from "../config/sections/forge.ts";
import { remoteOfConfig } from "../config/sections/runner.ts";
import { reach, stepsAmong } from "../engine/graph.ts";
import { agentStepOf, isAgentStep, type Pipeline, writesCode } from "../engine/pipeline.ts";
import { agentFor, hasForge } from "../engine/state.ts";
import type { TicketReading } from "../ports/ticket-files.ts";
import type { Issue } from "../ports/tracker.ts";
import type { Services } from "../run/context.ts";
import { checkCostLimit } from "../run/cost-limit.ts";
import type { RunRequest } from "../run/create.ts";
import { detectForge, withForge } from "../run/hosting.ts";
import { pinTicket } from "../run/pinned-ticket.ts";
import { checkForge, checkTracker, type Missing } from "../run/rights.ts";
import { findProgram } from "../steps/turn/launch.ts";
import { inFull, UserError } from "../system/errors.ts";
import { oneLine, plural, safeName } from "../system/text.ts";
import { learnCopiedSecrets } from "../workspace/copies/copied-secrets.ts";
import { checkOwnSandbox } from "../workspace/sandbox/choose.ts";
import { repoPath } from "./paths.ts";
import { readPull, readTickets } from "./read-tickets.ts";
import { checkTickets } from "./ready.ts";
import { trustIn } from "./strangers.ts";
import type { Terminal } from "./terminal.ts";
import type { World } from "./world.ts";

export interface OrderOptions {
  text?: string;
  profile?: string;
  mode?: Config["mode"];
  base?: string;
  name?: string;
  allowPath?: string[];
  fresh?: boolean;
  json?: boolean;
  branch?: string;
  pr?: string;
  yes?: boolean;
  /** An issue that `watch` has read and checked. */
  watched?: Issue;
}

interface ReadOrder extends RunRequest {
  tickets: (TicketReading & { name: string })[];
}

function advise({ terminal }: World, missing: Missing[]): void {
  for (const { what, fix } of missing) terminal.advise(`${what}; to change that, ${fix}`);
}

/** A forge that was only found from the remote gives way to `local` where it cannot be used, and no issue needs it. */
export async function usableForge(
  world: World,
  services: Services,
  given: Config,
  needed: boolean,
  proposes = true,
): Promise<Config> {
  const config = await detectForge(services, given);
  if (!hasForge(config)) return config;
  try {
    advise(world, (await checkForge(services, config, proposes)).missing);
    return config;
  } catch (error) {
    if (!(error instanceof UserError) || needed) throw error;
    if (given.forge.type !== undefined)
      throw new UserError(error.message, {
        why: error.why,
        fix: `${error.fix}; or do without a PR, by forge.type: local`,
        cause: error,
      });
    world.terminal.note([
      "yellow",
      `note: no pull request will be opened, since ${inFull(error)}. For one, ${error.fix}`,
    ]);
    return withForge(config, "local");
  }
}

export async function checkAgents(
  services: Pick<Services, "repo" | "env" | "ports">,
  config: Config,
  pipeline: Pipeline,
  starts: string[],
): Promise<void> {
  const roles = stepsAmong(pipeline, reach(pipeline, starts), isAgentStep).map(
    (name) => agentStepOf(pipeline, name).role,
  );
  for (const role of new Set(roles)) {
    const agent = agentFor({ agents: {}, config }, role);
    await checkCostLimit(services.ports, config, role, agent);
    if (remoteOfConfig(config) && pipeline.delivers !== "feature") continue;
    const harness = await services.ports.harness(agent.harness);
    findProgram(services, harness, agent, role);
    if (!agent.fallback) await checkOwnSandbox(services, config, harness);
  }
}

async function checkRunner({ terminal }: World, services: Services, config: Config): Promise<void> {
  const runner = remoteOfConfig(config);
  const { warning } = runner ? await (await import("../remote/probe.ts")).probeRunner(services, runner) : {};
  if (warning) terminal.advise(`${warning.what}; ${warning.fix}`);
}

function checkFit(pipeline: Pipeline, branch: string | undefined): void {
  if (pipeline.delivers === "feature")
    throw new UserError(`the profile ${pipeline.name} is for features`, {
      fix: `run: gantry build "<an idea>" --profile ${pipeline.name}`,
    });
  if (branch !== undefined && pipeline.delivers === "report")
    throw new UserError(`the profile ${pipeline.name} writes a report, and proves nothing`, {
      fix: "leave --profile out",
    });
  const hasDeveloper = Object.values(pipeline.steps).some(writesCode);
  if (branch !== undefined && hasDeveloper) {
    throw new UserError(`the profile ${pipeline.name} has a step that writes code, and verify changes none`, {
      fix: "leave --profile out",
    });
  }
  if (branch === undefined && pipeline.name === "verify") {
    throw new UserError("the profile verify needs a branch", { fix: "run: gantry verify <ticket> --branch <branch>" });
  }
}

export async function readOrder(
  world: World,
  services: Services,
  references: string[],
  options: OrderOptions,
): Promise<ReadOrder> {
  const { root } = services.repo;
  const loaded = withUserAgents(loadConfig(root), world.env);
  const isIssue = (reference: string): boolean =>
    !outsideTracker(loaded) && !/\.md$/i.test(reference) && !fs.existsSync(path.resolve(world.cwd, reference));
  const hosted = await usableForge(
    world,
    services,
    loaded,
    references.some(isIssue) || (options.pr ?? options.watched) !== undefined,
    options.pr === undefined,
  );
  const pull = options.pr === undefined ? undefined : await readPull(services, hosted, options.pr);
  const branch = pull?.branch ?? options.branch;
  const config = {
    ...hosted,
    mode: options.mode ?? loaded.mode,
    baseBranch: options.base ?? pull?.baseBranch ?? loaded.baseBranch,
  };
  const pipeline = await loadPipeline(
    { root, assets: world.assets },
    options.profile ?? (branch === undefined ? config.profile : "verify"),
    config,
  );
  checkFit(pipeline, branch);

  const readings = await readTickets(world, services, config, {
    references,
    pull,
    text: options.text,
    watched: options.watched,
  });
  await learnCopiedSecrets(services.secrets, services.repo, { config, base: "HEAD" });
  const tickets = await Promise.all(
    readings.map(async ({ ticket, unread }) => ({
      name: safeName(options.name ?? (pull ? `pr-${pull.number}` : ticket.id)),
      ticket: await pinTicket(ticket, services.secrets),
      unread,
    })),
  );
  const twice = tickets.find(({ name }, index) => tickets.findIndex((other) => other.name === name) !== index);
  if (twice)
    throw new UserError(`two of these tickets would both be run ${twice.name}`, {
      fix: "start them one by one, each with its own --name",
    });

  const unshaped = pipeline.delivers ? undefined : tickets.find(({ ticket }) => ticket.criteria.length === 0);
  if (unshaped && pipeline.shape === null) {
    throw new UserError(`the ticket ${unshaped.name} has no acceptance criteria`, {
      why: `the profile ${pipeline.name} has no step that proposes some`,
      fix: "list them under an `Acceptance criteria` heading, one bullet each",
    });
  }
  await checkTickets(world.terminal, { config, pipeline, tickets });
  await checkAgents(
    services,
    config,
    pipeline,
    unshaped && pipeline.shape !== null ? [pipeline.shape] : [pipeline.start],
  );
  await checkRunner(world, services, config);
  for (const { ticket } of tickets)
    if (ticket.issue) advise(world, await checkTracker(services, config, ticket.issue.id));
  const allowedPaths = (options.allowPath ?? []).map((given) => repoPath(root, world.cwd, given));
  const work = { config, pull, tickets: tickets.map(({ ticket }) => ticket), yes: options.yes };
  const trust = await trustIn(world, services, work);
  return { config, pipeline, tickets, allowedPaths, trust, fresh: options.fresh ?? false, branch, pull };
}

/** What was read and what was not, so that a misread ticket is seen before a turn is paid for. */
export function showTickets(
  terminal: Terminal,
  tickets: readonly (TicketReading & { name: string })[],
  shapes = true,
): void {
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
