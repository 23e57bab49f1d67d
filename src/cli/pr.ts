import { openRepo } from "../git/repo.ts";
import { findRun } from "../run/layout.ts";
import { doubtOf, prText } from "../steps/pr-text.ts";
import { observeNow } from "./status.ts";
import { EXIT, type World } from "./world.ts";

export async function pr(world: World, name: string): Promise<number> {
  const repo = await openRepo(world.cwd, world.env);
  const { state, status } = await observeNow(world, repo, findRun(repo, name));
  world.terminal.out(prText(world.assets, state, doubtOf(status)).trimEnd());
  return EXIT.done;
}
