import fs from "node:fs";
import path from "node:path";
import { FEATURE_PREFIX, featureName, HOMES } from "../planning/documents.ts";
import { type Store, textIn } from "../planning/store.ts";
import { UserError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";

/** A plan is named by its path, or by its feature's name. */
export async function findPlan(cwd: string, root: string, reference: string, stores: Store[]): Promise<string> {
  const given = path.resolve(fs.realpathSync(cwd), reference);
  const file = path.relative(root, given);
  for (const store of isInside(root, given) ? stores : []) if ((await textIn(store, file)) !== undefined) return file;
  for (const store of stores) {
    const found = [...(await store.under(HOMES.map((home) => `${home}/plans`))).keys()].find(
      (each) => featureName(each) === featureName(reference),
    );
    if (found !== undefined) return found;
  }
  throw new UserError(`there is no plan ${reference}`, {
    why: `it is not in this checkout, on the base branch, or on ${FEATURE_PREFIX}${featureName(reference)}`,
    fix: "put the plan in the repository, such as in .gantry/plans/; gantry board lists the features",
  });
}
