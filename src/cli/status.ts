import { prOf, statusOfRuns } from "../operations/status.ts";
import { hasCopies } from "../run/layout.ts";
import { report } from "./show-status.ts";
import { EXIT, type World } from "./world.ts";

export async function status(
  world: World,
  names: string[],
  { json, team }: { json?: boolean; team?: boolean },
): Promise<number> {
  const { repo, runs, statuses } = await statusOfRuns(world, names, { team });
  report(world.terminal, statuses, { json, list: names.length !== 1 });
  const merged = runs.filter((files, index) => statuses[index]?.status === "merged" && hasCopies(files));
  if (merged.length > 0) await (await import("./clean.ts")).cleanRuns(world, repo, merged);
  return EXIT.done;
}

export async function pr(world: World, name: string): Promise<number> {
  world.terminal.out(await prOf(world, name));
  return EXIT.done;
}
