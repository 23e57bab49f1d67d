// From what a person asks for to new runs.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig, withUserAgents } from "../config/load.ts";
import { loadPipeline } from "../config/pipelines.ts";
import type { Config } from "../config/schema.ts";
import type { Agent } from "../config/sections/agents.ts";
import { outsideTracker } from "../config/sections/forge.ts";
import { remoteOfConfig } from "../config/sections/runner.ts";
import { agentFor, namedAgent } from "../engine/agents.ts";
import { reach, stepsAmong } from "../engine/graph.ts";
import { agentStepOf, focusesOf, isAgentStep, type Pipeline, type Role, writesCode } from "../engine/pipeline.ts";
import { hasForge } from "../engine/state.ts";
import type { Ticket } from "../engine/ticket.ts";
import { openRepo } from "../git/repo.ts";
import type { TicketReading } from "../ports/ticket-files.ts";
import type { Issue } from "../ports/tracker.ts";
import { movesToWorker } from "../remote/placement.ts";
import { readAway } from "../run/away.ts";
import { type Observer, openServices, type Services } from "../run/context.ts";
import { checkCostLimit } from "../run/cost-limit.ts";
import { createRuns, type RunRequest } from "../run/create.ts";
import { handOver } from "../run/detach.ts";
import { detectForge, withForge } from "../run/hosting.ts";
import type { RunFiles } from "../run/layout.ts";
import { pinTicket } from "../run/pinned-ticket.ts";
import { readRecord } from "../run/record.ts";
import { checkForge, checkTracker, type Missing } from "../run/rights.ts";
import type { Status } from "../run/status.ts";
import { findProgram } from "../steps/turn/agent-program.ts";
import { inFull, UserError } from "../system/errors.ts";
import { holderOf } from "../system/lock.ts";
import { safeName } from "../system/text.ts";
import { learnCopiedSecrets } from "../workspace/copies/copied-secrets.ts";
import { checkOwnSandbox } from "../workspace/sandbox/choose.ts";
import type { Caller } from "./caller.ts";
import { pinCheckout } from "./checkout.ts";
import { repoPath } from "./paths.ts";
import { readPull, readTickets } from "./read-tickets.ts";
import { checkTickets } from "./ready.ts";
import { statusesOf, type Unreadable } from "./status.ts";
import { trustIn } from "./strangers.ts";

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
  /** The work to verify is the checkout as it is now. */
  checkout?: boolean;
  yes?: boolean;
  /** An issue that `watch` has read and checked. */
  watched?: Issue;
}

interface ReadOrder extends RunRequest {
  tickets: (TicketReading & RunRequest["tickets"][number])[];
}

function advise({ user }: Caller, missing: Missing[]): void {
  for (const { what, fix } of missing) user.advise(`${what}; to change that, ${fix}`);
}

/** A forge that was only found from the remote gives way to `local` where it cannot be used, and no issue needs it. */
export async function usableForge(
  caller: Caller,
  services: Services,
  given: Config,
  needed: boolean,
  proposes = true,
): Promise<Config> {
  const config = await detectForge(services, given);
  if (!hasForge(config)) return config;
  try {
    advise(caller, (await checkForge(services, config, proposes)).missing);
    return config;
  } catch (error) {
    if (!(error instanceof UserError) || needed) throw error;
    if (given.forge.type !== undefined)
      throw new UserError(error.message, {
        why: error.why,
        fix: `${error.fix}; or do without a PR, by forge.type: local`,
        cause: error,
      });
    caller.user.advise(`no pull request will be opened, since ${inFull(error)}. For one, ${error.fix}`);
    return withForge(config, "local");
  }
}

export async function checkAgents(
  services: Pick<Services, "repo" | "env" | "ports">,
  config: Config,
  pipeline: Pipeline,
  starts: string[],
): Promise<void> {
  const staff = { agents: {}, config };
  const roleOf = new Map<Agent, Role>();
  for (const name of stepsAmong(pipeline, reach(pipeline, starts), isAgentStep)) {
    const step = agentStepOf(pipeline, name);
    const usual = agentFor(staff, step.role);
    const named = focusesOf(step).map((focus) => namedAgent(staff, step.role, name, focus) ?? usual);
    for (const agent of [...named, ...(writesCode(step) && usual.stronger ? [usual.stronger] : [])])
      if (!roleOf.has(agent)) roleOf.set(agent, step.role);
  }
  for (const [agent, role] of roleOf) {
    await checkCostLimit(services.ports, config, role, agent);
    if (remoteOfConfig(config) && pipeline.delivers !== "feature") continue;
    const harness = await services.ports.harness(agent.harness);
    findProgram(services, harness, agent, role);
    if (!agent.fallback) await checkOwnSandbox(services, config, harness);
  }
}

async function checkRunner({ user }: Caller, services: Services, config: Config): Promise<void> {
  const runner = remoteOfConfig(config);
  const { warning } = runner ? await (await import("../remote/probe.ts")).probeRunner(services, runner) : {};
  if (warning) user.advise(`${warning.what}; ${warning.fix}`);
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

const LONGEST_SENTENCE = 400;

/** A few words from the command line need no agent to shape them. A longer text, or one of several lines, does. */
function asSentence(ticket: Ticket, { sentence }: Pipeline): Ticket {
  const { source, criteria, body } = ticket;
  const isSentence =
    source === null && criteria.length === 0 && body.length <= LONGEST_SENTENCE && !body.includes("\n");
  return sentence && isSentence ? { ...ticket, criteria: [{ id: "AC-1", text: body }], isSentence: true } : ticket;
}

export async function readOrder(
  caller: Caller,
  services: Services,
  references: string[],
  options: OrderOptions,
): Promise<ReadOrder> {
  const { root } = services.repo;
  const loaded = withUserAgents(loadConfig(root), caller.env);
  const isIssue = (reference: string): boolean =>
    !outsideTracker(loaded) && !/\.md$/i.test(reference) && !fs.existsSync(path.resolve(caller.cwd, reference));
  const hosted = await usableForge(
    caller,
    services,
    loaded,
    references.some(isIssue) || (options.pr ?? options.watched) !== undefined,
    options.pr === undefined && !options.checkout,
  );
  const pull = options.pr === undefined ? undefined : await readPull(services, hosted, options.pr);
  const branch = options.checkout ? await pinCheckout(caller, services.repo) : (pull?.branch ?? options.branch);
  const config = {
    ...hosted,
    // Nobody has chosen to commit those files, let alone to publish them.
    ...(options.checkout && { remote: { ...hosted.remote, branch: false, record: false } }),
    mode: options.mode ?? loaded.mode,
    baseBranch: options.base ?? pull?.baseBranch ?? loaded.baseBranch,
  };
  const pipeline = await loadPipeline(
    { root, assets: caller.assets },
    options.profile ?? (branch === undefined ? config.profile : "verify"),
    config,
  );
  checkFit(pipeline, branch);

  const readings = await readTickets(caller, services, config, {
    references,
    pull,
    text: options.text,
    watched: options.watched,
  });
  await learnCopiedSecrets(services.secrets, services.repo, { config, base: "HEAD" });
  const tickets = await Promise.all(
    readings.map(async ({ ticket, ...rest }) => ({
      ...rest,
      name: safeName(options.name ?? (pull ? `pr-${pull.number}` : ticket.id)),
      ticket: asSentence(await pinTicket(ticket, services.secrets), pipeline),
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
  await checkTickets(caller.user, { config, pipeline, tickets });
  await checkAgents(
    services,
    config,
    pipeline,
    unshaped && pipeline.shape !== null ? [pipeline.shape] : [pipeline.start],
  );
  await checkRunner(caller, services, config);
  for (const { ticket } of tickets)
    if (ticket.issue) advise(caller, await checkTracker(services, config, ticket.issue.id));
  const allowedPaths = (options.allowPath ?? []).map((given) => repoPath(root, caller.cwd, given));
  const trusted = [];
  for (const reading of tickets)
    trusted.push({ ...reading, trust: await trustIn(caller, services, { config, pull, reading, yes: options.yes }) });
  return { config, pipeline, tickets: trusted, allowedPaths, fresh: options.fresh ?? false, branch, pull };
}

export interface Created {
  services: Services;
  /** This process owns them. */
  runs: RunFiles[];
}

export async function createTicketRuns(
  caller: Caller,
  observer: Observer,
  references: string[],
  options: OrderOptions,
): Promise<Created & { order: ReadOrder }> {
  const services = await openServices(caller, await openRepo(caller.cwd, caller.env), observer);
  const order = await readOrder(caller, services, references, options);
  return { services, order, runs: await createRuns(services, order, (text) => caller.user.advise(text)) };
}

/** Hands new runs to a detached supervisor. Where a worker is to supervise, the machine may then be switched off. */
export async function startInBackground(
  caller: Caller,
  { services: { repo }, runs }: Created,
): Promise<(Status | Unreadable)[]> {
  handOver(caller, repo, runs);
  // One command's runs have one configuration.
  if (runs[0] && movesToWorker(readRecord(runs[0].record).state))
    for (const files of runs) while (holderOf(files.owner) && !readAway(repo, files)?.isHandedOver) await sleep(50);
  return statusesOf(caller, repo, runs, runs.length !== 1);
}
