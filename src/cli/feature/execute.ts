// `gantry execute`: the command is the person's "go", for the plan as it is at this moment.
import path from "node:path";
import { beginExecution, earlierRun, refuseIfAtWork } from "../../features/execution.ts";
import { openRepo } from "../../git/repo.ts";
import { featureName } from "../../planning/documents.ts";
import { openServices } from "../../run/context.ts";
import { createRuns } from "../../run/create.ts";
import { UserError } from "../../system/errors.ts";
import { Progress } from "../progress.ts";
import type { World } from "../world.ts";
import { converse } from "./converse.ts";
import { type FeatureOptions, featureOrder, featureRunName } from "./request.ts";

export async function execute(world: World, reference: string, options: FeatureOptions): Promise<number> {
  const progress = new Progress(world.terminal);
  const services = await openServices(world, await openRepo(world.cwd, world.env), progress);
  const name = featureRunName(options.name ?? featureName(path.resolve(world.cwd, reference)));
  const order = await featureOrder(
    world,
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

  // The feature's branch stands on the base that was chosen for it.
  if (earlier?.feature) order.config.baseBranch = options.base ?? earlier.config.baseBranch ?? order.config.baseBranch;

  const advise = (text: string): void => world.terminal.advise(text);
  const begin = beginExecution(services, order, { ...options, name, reference, earlier: earlier?.feature }, advise);
  // A run that has handed its plan off gives way, and its branch stays.
  const runs = await createRuns(services, { ...order, fresh: true, begin }, advise);
  return converse(world, services, progress, runs, options);
}
