// From an idea or a plan to a feature's run.
import path from "node:path";
import { loadConfig, withUserAgents } from "../config/load.ts";
import { loadPipeline } from "../config/pipelines.ts";
import type { Delivery } from "../engine/feature/feature.ts";
import { type DocumentKind, DOCUMENTS } from "../engine/pipeline.ts";
import type { Ticket } from "../engine/ticket.ts";
import { beginExecution, earlierRun, refuseIfAtWork } from "../features/execution.ts";
import { openRepo } from "../git/repo.ts";
import { documentPaths, FEATURE_PREFIX, featureName } from "../planning/documents.ts";
import { commitStore } from "../planning/store.ts";
import { type Observer, openServices, type Services } from "../run/context.ts";
import { createRuns, type RunRequest } from "../run/create.ts";
import { pinTicket } from "../run/pinned-ticket.ts";
import { commitFiles } from "../steps/feature/files.ts";
import { UserError } from "../system/errors.ts";
import { isFile, readUserText } from "../system/files.ts";
import { oneLine, safeName } from "../system/text.ts";
import { LIMITS } from "../tickets/limits.ts";
import type { Caller } from "./caller.ts";
import { issueMeantBy } from "./read-tickets.ts";
import { checkAgents, type Created, usableForge } from "./request.ts";
import { trustIn } from "./strangers.ts";

export interface FeatureOptions {
  name?: string;
  profile?: string;
  base?: string;
  deliver?: Delivery;
  mirror?: boolean;
  fresh?: boolean;
  /** The digest of the plan that a person has read. */
  seen?: string;
  detach?: boolean;
  json?: boolean;
}

/** Short enough to leave room for an increment's number. */
const featureRunName = (text: string): string => safeName(Array.from(safeName(text)).slice(0, 50).join(""));

/** A label such as "[Feature]" or "feat(api):", and words that tell no two features apart. */
const LABEL = /^(?:\s*\[[^\]]*\]\s*:?|\s*(?:feat(?:ure)?|request|enhancement|proposal|rfc|idea)\b[^:]{0,20}:)+/i;
const FILLER = new Set(
  "a an the to of for in on at by with and or be able should would like can could we i it please".split(" "),
);

function nameFor(title: string): string {
  const words =
    title
      .replace(LABEL, "")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return (
    words
      .filter((word) => !FILLER.has(word))
      .slice(0, 5)
      .join(" ") || title
  );
}

async function featureOrder(
  caller: Caller,
  services: Services,
  options: FeatureOptions & { profile: string },
  ticket: Ticket,
): Promise<RunRequest> {
  const { root } = services.repo;
  const loaded = withUserAgents(loadConfig(root), caller.env);
  const config = {
    ...(await usableForge(caller, services, loaded, options.mirror === true)),
    baseBranch: options.base ?? loaded.baseBranch,
  };
  const sources = { root, assets: caller.assets };
  const pipeline = await loadPipeline(sources, options.profile, config);
  if (pipeline.delivers !== "feature")
    throw new UserError(`the profile ${pipeline.name} is for tickets`, {
      fix: "leave --profile out; an increment names its own in the plan",
    });
  for (const each of [pipeline, await loadPipeline(sources, config.profile, config)])
    await checkAgents(services, config, each, [each.start]);
  const tickets = [{ name: ticket.id, ticket: await pinTicket(ticket, services.secrets) }];
  return { config, pipeline, tickets, prefix: FEATURE_PREFIX, fresh: options.fresh ?? false, allowedPaths: [] };
}

export function readDocument({ cwd }: Caller, file: string): string {
  const full = path.resolve(cwd, file);
  if (!isFile(full)) throw new UserError(`there is no file ${file}`, { fix: "give the path of a Markdown file" });
  return readUserText(full, file, LIMITS.bytes);
}

export async function createFeature(
  caller: Caller,
  observer: Observer,
  words: string,
  options: FeatureOptions & Partial<Record<DocumentKind, string>>,
): Promise<Created> {
  const idea = words.trim();
  if (idea === "")
    throw new UserError("the idea is empty", { fix: 'say it in a sentence: gantry build "add team billing"' });
  const services = await openServices(caller, await openRepo(caller.cwd, caller.env), observer);
  const reading = /\s/.test(idea) ? undefined : await issueMeantBy(services, idea);
  const { title = oneLine(idea, 100), body = idea, issue, source } = reading?.ticket ?? {};
  const name = featureRunName(
    options.name ?? (reading ? nameFor(title) : idea.toLowerCase().split(/\s+/).slice(0, 6).join(" ")),
  );
  const paths = documentPaths(name);
  const given = new Map(
    DOCUMENTS.flatMap((kind) =>
      [options[kind] ?? []].flat().map((file) => [paths[kind], readDocument(caller, file)] as const),
    ),
  );

  const ticket = { id: name, title, body, criteria: [], source: null };
  const order = await featureOrder(caller, services, { ...options, profile: options.profile ?? "build" }, ticket);
  if (reading && issue && source) {
    const trust = await trustIn(caller, services, { config: order.config, reading });
    const partOf = { url: source, mention: issue.mention, titlePrefix: issue.titlePrefix };
    order.tickets = order.tickets.map((each) => ({ ...each, trust, partOf }));
  }
  const begin: RunRequest["begin"] = async ({ commit, branch }) => {
    // There is one plan for each spec, and an old feature's must not pass for this one's.
    const [taken] = (await commitStore(services.repo.git, commit).read([paths.plan])).keys();
    if (taken !== undefined)
      throw new UserError(`${branch} has ${taken} already`, {
        fix: `build it with gantry execute ${taken}, or give this feature another --name`,
      });
    const head = await commitFiles({ ...services, state: order }, commit, given, "Add a person's documents", "planner");
    return { head, feature: { paths, delivery: options.deliver, mirror: options.mirror } };
  };
  const runs = await createRuns(services, { ...order, begin }, (text) => caller.user.advise(text));
  return { services, runs };
}

/** Asking for this is the person's "go", for the plan as it is at this moment. */
export async function createExecution(
  caller: Caller,
  observer: Observer,
  reference: string,
  options: FeatureOptions,
): Promise<Created> {
  const services = await openServices(caller, await openRepo(caller.cwd, caller.env), observer);
  const name = featureRunName(options.name ?? featureName(path.resolve(caller.cwd, reference)));
  const order = await featureOrder(
    caller,
    services,
    { ...options, profile: options.profile ?? "execute" },
    { id: name, title: name, body: reference, criteria: [], source: null },
  );
  const earlier = await earlierRun(services, order.config, name).catch((error: unknown) => {
    // Starting over is the way out of a damaged record.
    if (options.fresh && error instanceof UserError) return undefined;
    throw error;
  });
  if (!options.fresh) refuseIfAtWork(name, earlier);

  order.tickets = order.tickets.map((each) => ({ ...each, trust: earlier?.trust, partOf: earlier?.partOf }));
  // The feature's branch stands on the base that was chosen for it.
  if (earlier?.feature) order.config.baseBranch = options.base ?? earlier.config.baseBranch ?? order.config.baseBranch;

  const advise = (text: string): void => caller.user.advise(text);
  const begin = beginExecution(services, order, { ...options, name, reference, earlier: earlier?.feature }, advise);
  // A run that has handed its plan off gives way, and its branch stays.
  const runs = await createRuns(services, { ...order, fresh: true, begin }, advise);
  return { services, runs };
}
