import { type DocumentKind, DOCUMENTS } from "../../engine/feature/feature.ts";
import { openRepo } from "../../git/repo.ts";
import { documentPaths } from "../../planning/documents.ts";
import { commitStore } from "../../planning/store.ts";
import { openServices } from "../../run/context.ts";
import { createRuns, type RunRequest } from "../../run/create.ts";
import { commitFiles } from "../../steps/feature/files.ts";
import { UserError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { Progress } from "../progress.ts";
import type { World } from "../world.ts";
import { converse } from "./converse.ts";
import { readDocument } from "./given.ts";
import { type FeatureOptions, featureOrder, featureRunName } from "./request.ts";

export async function build(
  world: World,
  words: string[],
  options: FeatureOptions & Partial<Record<DocumentKind, string>>,
): Promise<number> {
  const idea = words.join(" ").trim();
  if (idea === "")
    throw new UserError("the idea is empty", { fix: 'say it in a sentence: gantry build "add team billing"' });
  const name = featureRunName(options.name ?? idea.toLowerCase().split(/\s+/).slice(0, 6).join(" "));
  const paths = documentPaths(name);
  const given = new Map(
    DOCUMENTS.flatMap((kind) =>
      [options[kind] ?? []].flat().map((file) => [paths[kind], readDocument(world, file)] as const),
    ),
  );

  const progress = new Progress(world.terminal);
  const services = await openServices(world, await openRepo(world.cwd, world.env), progress);
  const ticket = { id: name, title: oneLine(idea, 100), body: idea, criteria: [], source: null };
  const order = await featureOrder(world, services, { ...options, profile: options.profile ?? "build" }, ticket);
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
  const runs = await createRuns(services, { ...order, begin }, (text) => world.terminal.advise(text));
  return converse(world, services, progress, runs, options);
}
