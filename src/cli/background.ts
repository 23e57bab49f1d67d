import type { Repo } from "../git/repo.ts";
import { handOver } from "../run/detach.ts";
import type { RunFiles } from "../run/layout.ts";
import { report } from "./show-status.ts";
import { statusesOf } from "./status.ts";
import { EXIT, type World } from "./world.ts";

/** Hands new runs that this process owns to a detached supervisor, and says how to follow them. */
export async function inBackground(world: World, repo: Repo, runs: RunFiles[], json = false): Promise<number> {
  handOver(world, repo, runs);
  const list = runs.length !== 1;
  if (json) report(world.terminal, await statusesOf(world, repo, runs, list), { json, list });
  else for (const { name } of runs) world.terminal.out(`Started ${name}. Follow it with: gantry wait ${name}`);
  return EXIT.done;
}
