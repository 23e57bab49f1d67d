// From a command line to a feature's run.
import { loadConfig, withUserAgents } from "../../config/load.ts";
import { loadPipeline } from "../../config/pipelines.ts";
import type { Delivery } from "../../engine/feature/feature.ts";
import type { Ticket } from "../../engine/ticket.ts";
import { FEATURE_PREFIX } from "../../planning/documents.ts";
import type { Services } from "../../run/context.ts";
import type { RunRequest } from "../../run/create.ts";
import { pinTicket } from "../../run/pinned-ticket.ts";
import { UserError } from "../../system/errors.ts";
import { safeName } from "../../system/text.ts";
import { checkAgents, usableForge } from "../run-request.ts";
import type { World } from "../world.ts";

export interface FeatureOptions {
  name?: string;
  profile?: string;
  base?: string;
  deliver?: Delivery;
  mirror?: boolean;
  fresh?: boolean;
  detach?: boolean;
  json?: boolean;
}

/** Short enough to leave room for an increment's number. */
export const featureRunName = (text: string): string => safeName(Array.from(safeName(text)).slice(0, 50).join(""));

export async function featureOrder(
  world: World,
  services: Services,
  options: FeatureOptions & { profile: string },
  ticket: Ticket,
): Promise<RunRequest> {
  const { root } = services.repo;
  const loaded = withUserAgents(loadConfig(root), world.env);
  const config = {
    ...(await usableForge(world, services, loaded, options.mirror === true)),
    baseBranch: options.base ?? loaded.baseBranch,
  };
  const sources = { root, assets: world.assets };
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
