import fs from "node:fs";
import path from "node:path";
import { FEATURE_PREFIX, featureName, PLAN_FOLDERS, SPEC_FOLDERS } from "../planning/documents.ts";
import type { Store } from "../planning/store.ts";
import { UserError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";
import { TASKS_FILE } from "../tickets/folders.ts";

/** Where Spec Kit, Kiro and OpenSpec keep a folder for each feature. */
const TASK_FOLDERS = ["specs", ".kiro/specs", "openspec/changes"];

const namedIn = async (store: Store, folders: readonly string[], name: string): Promise<string | undefined> =>
  [...(await store.under(folders)).keys()].find((each) => featureName(each) === featureName(name));

export const specNamed = (store: Store, name: string): Promise<string | undefined> =>
  namedIn(store, SPEC_FOLDERS, name);

export async function planNamed(store: Store, name: string): Promise<string | undefined> {
  const [tasks] = (
    await store.read(TASK_FOLDERS.map((folder) => `${folder}/${featureName(name)}/${TASKS_FILE}`))
  ).keys();
  return (await namedIn(store, PLAN_FOLDERS, name)) ?? tasks;
}

/** A plan is named by its path, by its folder, or by its feature's name. */
export async function findPlan(cwd: string, root: string, reference: string, stores: Store[]): Promise<string> {
  const given = path.resolve(fs.realpathSync(cwd), reference);
  const file = path.relative(root, given);
  for (const store of isInside(root, given) ? stores : []) {
    const [found] = (await store.read([file, path.join(file, TASKS_FILE)])).keys();
    if (found !== undefined) return found;
  }
  for (const store of stores) {
    const named = await planNamed(store, reference);
    if (named !== undefined) return named;
  }
  throw new UserError(`there is no plan ${reference}`, {
    why: `it is not in this checkout, on the base branch, or on ${FEATURE_PREFIX}${featureName(reference)}`,
    fix: "put the plan in the repository, such as in .gantry/plans/; gantry board lists the features",
  });
}
