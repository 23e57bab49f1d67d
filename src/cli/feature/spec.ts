// `gantry spec apply` and `gantry spec sync`. They write to the checkout, for the user to commit.
import { findPlan } from "../../features/find-plan.ts";
import { applyPlan, saveDeltas } from "../../features/requirements.ts";
import { openRepo } from "../../git/repo.ts";
import { DELTAS } from "../../planning/deltas.ts";
import { checkoutStore } from "../../planning/store.ts";
import { EXIT, type World } from "../world.ts";

function report({ terminal }: World, done: string[]): number {
  terminal.out(done.join("\n") || "The requirements are up to date.");
  return EXIT.done;
}

export async function sync(world: World): Promise<number> {
  const { root } = await openRepo(world.cwd, world.env);
  return report(world, await saveDeltas(root, await checkoutStore(root).under([DELTAS])));
}

export async function apply(world: World, reference: string): Promise<number> {
  const { root } = await openRepo(world.cwd, world.env);
  return report(world, await applyPlan(root, await findPlan(world.cwd, root, reference, [checkoutStore(root)])));
}
