// `gantry execute`: the command is the person's "go", for the plan as it is at this moment.
import { posix } from "node:path";
import type { Config } from "../../config/schema.ts";
import { isHandedOff } from "../../engine/feature.ts";
import { isAncestor, openRepo, resolveCommit } from "../../git/repo.ts";
import { digestOf, documentPaths, FEATURE_PREFIX, featureName, HOMES } from "../../planning/documents.ts";
import { parsePlan } from "../../planning/plan.ts";
import { checkoutStore, commitStore, textIn } from "../../planning/store.ts";
import { openWorkshop, type Workshop } from "../../run/context.ts";
import { createRuns, type Order } from "../../run/create.ts";
import { pushRemoteOf } from "../../run/hosting.ts";
import { hasRecord, runFiles } from "../../run/layout.ts";
import { fetchPublished } from "../../run/publishing/retrieve.ts";
import { readRecord } from "../../run/record.ts";
import { faultsIn, placedFault } from "../../steps/feature/documents.ts";
import { commitFiles } from "../../steps/feature/files.ts";
import { UserError } from "../../system/errors.ts";
import { Progress } from "../progress.ts";
import type { World } from "../world.ts";
import { converse } from "./converse.ts";
import { findPlan } from "./given.ts";
import { featureOrder, featureRunName, type FeatureOptions } from "./order.ts";

/** The feature's branch, here or on the remote, whichever is further. */
async function branchHead(workshop: Workshop, config: Config, branch: string): Promise<string | undefined> {
  const { git } = workshop.repo;
  const here = await resolveCommit(git, `refs/heads/${branch}`);
  const there = await pushRemoteOf(workshop, config)?.fetch(`refs/heads/${branch}`);
  if (here === undefined || there === undefined || (await isAncestor(git, there, here))) return here ?? there;
  if (await isAncestor(git, here, there)) return there;
  throw new UserError(`your ${branch} and the remote's have gone apart`, { fix: "merge the two, or delete yours" });
}

async function refuseIfAtWork(workshop: Workshop, config: Config, name: string): Promise<void> {
  const files = runFiles(workshop.repo, name);
  const remote = pushRemoteOf(workshop, config);
  const state = hasRecord(files)
    ? readRecord(files.record).state
    : remote && (await fetchPublished(workshop.repo, remote, name))?.state;
  if (!state || state.cancelled || (state.feature && isHandedOff(state.pipeline, state.feature))) return;
  throw new UserError(`run ${name} exists, and has not handed its plan off`, {
    fix: `go on with gantry resume ${name}, or start over with --fresh, which keeps the increments that are built`,
  });
}

export async function execute(world: World, reference: string, options: FeatureOptions): Promise<number> {
  const progress = new Progress(world.terminal);
  const workshop = await openWorkshop(world, await openRepo(world.cwd, world.env), progress);
  const { git, root } = workshop.repo;
  const name = featureRunName(options.name ?? featureName(reference));
  const order = await featureOrder(
    world,
    workshop,
    { ...options, profile: options.profile ?? "execute" },
    { id: name, title: name, body: reference, criteria: [], source: null },
  );
  const { config, pipeline } = order;
  if (!options.fresh) await refuseIfAtWork(workshop, config, name);

  const begin: Order["begin"] = async ({ commit: trunk }, ticket) => {
    const tip = await branchHead(workshop, config, FEATURE_PREFIX + name);
    const [mine, onTrunk] = [checkoutStore(root), commitStore(git, trunk)];
    const plan = await findPlan(world, root, reference, [
      mine,
      ...(tip === undefined ? [] : [commitStore(git, tip)]),
      onTrunk,
    ]);
    // A branch whose plan has been merged is left over.
    const start = tip === undefined || (await textIn(onTrunk, plan)) !== undefined ? trunk : tip;
    const [there, committed] = [commitStore(git, start), commitStore(git, "HEAD")];

    /** What the user has written and the branch lacks. A checkout that is only behind has written nothing. */
    const written = async (file: string): Promise<[string, string][]> => {
      const [text, theirs, last] = [await textIn(mine, file), await textIn(there, file), await textIn(committed, file)];
      const isNew =
        text !== undefined &&
        (theirs === undefined ||
          [theirs, last].every((other) => other === undefined || digestOf(other) !== digestOf(text)));
      return isNew ? [[file, text]] : [];
    };
    const own = await written(plan);
    const text = own[0]?.[1] ?? (await textIn(there, plan)) ?? "";
    const { source, title } = parsePlan(text, plan);
    const usual = documentPaths(
      posix.basename(plan, ".md"),
      HOMES.find((home) => plan.startsWith(`${home}/`)),
    );
    const paths = {
      ...usual,
      plan,
      spec: source !== undefined && !/^\/|(^|\/)\.\.\//.test(source) ? source : usual.spec,
    };
    const head = await commitFiles(
      workshop,
      start,
      new Map([...own, ...(await written(paths.spec))]),
      "Add the plan",
      "planner",
    );

    const faults = await faultsIn({ ...workshop, config, pipeline, paths, store: commitStore(git, head) }, "plan");
    if (faults.length > 0)
      throw new UserError(`${plan} cannot be executed`, {
        why: faults.map(placedFault).join("\n"),
        fix: "correct it; gantry docs features shows its form",
      });
    const feature = { paths, delivery: options.deliver, mirror: options.mirror, go: digestOf(text) };
    return { head, feature, base: await git(["merge-base", head, trunk]), ticket: { ...ticket, title } };
  };
  // A run that has handed its plan off gives way, and its branch stays.
  const runs = await createRuns(workshop, { ...order, fresh: true, begin }, (text) => world.terminal.advise(text));
  return converse(world, workshop, progress, runs, options);
}
