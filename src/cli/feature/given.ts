// The documents that a user names on the command line.
import fs from "node:fs";
import path from "node:path";
import { FEATURE_PREFIX, featureName, HOMES } from "../../planning/documents.ts";
import { textIn, type Store } from "../../planning/store.ts";
import { UserError } from "../../system/errors.ts";
import { isInside, readUserText } from "../../system/files.ts";
import { LIMITS } from "../../tickets/limits.ts";
import type { World } from "../world.ts";

export function readDocument({ cwd }: World, file: string): string {
  const full = path.resolve(cwd, file);
  if (!fs.statSync(full, { throwIfNoEntry: false })?.isFile())
    throw new UserError(`there is no file ${file}`, { fix: "give the path of a Markdown file" });
  return readUserText(full, file, LIMITS.bytes);
}

/** A plan is named by its path, or by its feature's name. */
export async function findPlan({ cwd }: World, root: string, reference: string, stores: Store[]): Promise<string> {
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
