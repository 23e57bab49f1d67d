import { hasConfig, loadConfig } from "../config/load.ts";
import { loadPipeline } from "../config/pipelines.ts";
import { toMermaid } from "../engine/mermaid.ts";
import { openRepo } from "../git/repo.ts";
import { EXIT, type World } from "./world.ts";

export async function pipeline(world: World, name: string | undefined, options: { profile?: string }): Promise<number> {
  const { root } = await openRepo(world.cwd, world.env);
  const profile = name ?? options.profile ?? (hasConfig(root) ? loadConfig(root).profile : "auto");
  world.terminal.out(toMermaid(await loadPipeline({ root, assets: world.assets }, profile)));
  return EXIT.done;
}
