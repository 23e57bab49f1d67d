// `gantry spec apply` and `gantry spec sync`. They write to the checkout, for the user to commit.
import path from "node:path";
import { findPlan } from "../../features/find-plan.ts";
import { appliedDeltas, applyPlan, saveDeltas } from "../../features/requirements.ts";
import { openRepo } from "../../git/repo.ts";
import { cornerstoneFiles } from "../../planning/cornerstone.ts";
import { checkoutStore } from "../../planning/store.ts";
import { EXIT, type World } from "../world.ts";

function report({ terminal }: World, done: string[]): number {
  terminal.out(done.join("\n") || "The requirements are up to date.");
  return EXIT.done;
}

export async function sync(world: World): Promise<number> {
  const { root } = await openRepo(world.cwd, world.env);
  return report(world, await saveDeltas(root, await appliedDeltas(checkoutStore(root))));
}

export async function apply(world: World, reference: string): Promise<number> {
  const { root } = await openRepo(world.cwd, world.env);
  const store = checkoutStore(root);
  const [delta] = (await cornerstoneFiles(store, (file) => path.basename(file) === `${reference}.spec.md`)).keys();
  return report(world, await applyPlan(root, delta ?? (await findPlan(world.cwd, root, reference, [store]))));
}
