// The Execute button: `gantry execute --detach`, bound to the plan that was on the screen.
import path from "node:path";
import * as z from "zod";
import type { Repo } from "../../git/repo.ts";
import { noticesTo, unattended } from "../../operations/caller.ts";
import { createExecution } from "../../operations/features.ts";
import { startInBackground } from "../../operations/request.ts";
import { runFiles } from "../../run/layout.ts";
import { UserError } from "../../system/errors.ts";
import type { World } from "../world.ts";
import { OUTDATED, requireVariables } from "./act.ts";
import type { Acted, FeatureDetail } from "./api.ts";

export async function execute(world: World, repo: Repo, detail: FeatureDetail, body: unknown): Promise<Acted> {
  const { name, plan } = detail.card;
  const { data } = z.strictObject({ seen: z.string() }).safeParse(body);
  if (!data || plan === null || detail.execution === null)
    throw new UserError(`the feature ${name} does not wait to be executed`, OUTDATED);
  requireVariables(world, runFiles(repo, name));
  const notes: string[] = [];
  const caller = unattended(world, notes);
  const options = { name, seen: data.seen, fresh: detail.execution === "again" };
  await startInBackground(
    caller,
    await createExecution(caller, noticesTo(caller), path.join(repo.root, plan), options),
  );
  return { applied: true, notes };
}
