import { type Created, startInBackground } from "../operations/request.ts";
import { report } from "./show-status.ts";
import { EXIT, type World } from "./world.ts";

/** Starts new runs in the background, and says how to follow them. */
export async function inBackground(world: World, created: Created, json = false): Promise<number> {
  const statuses = await startInBackground(world, created);
  if (json) report(world.terminal, statuses, { json, list: statuses.length !== 1 });
  else for (const { run } of statuses) world.terminal.out(`Started ${run}. Follow it with: gantry wait ${run}`);
  return EXIT.done;
}
