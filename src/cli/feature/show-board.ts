import { boardWithTexts } from "../../features/board.ts";
import { openRepo } from "../../git/repo.ts";
import { runNames } from "../../run/layout.ts";
import { oneLine } from "../../system/text.ts";
import { EXIT, type World } from "../world.ts";

export async function board(
  world: World,
  { json, offline = false }: { json?: boolean; offline?: boolean },
): Promise<number> {
  const { terminal } = world;
  const repo = await openRepo(world.cwd, world.env);
  const { cards } = await boardWithTexts(world, repo, { offline, among: runNames(repo) });
  if (json) terminal.json(cards);
  else if (cards.length === 0) terminal.out('There are no features here yet. Start one with: gantry build "<an idea>"');
  for (const { name, title, phase, status, stale, problem, next_step, increments } of json ? [] : cards) {
    terminal.out(["bold", name], `: ${phase}`, [
      "dim",
      ` (${oneLine(title, 80)}${stale ? `; its spec says ${oneLine(status ?? "", 20)}` : ""})`,
    ]);
    if (problem !== null) terminal.out(["yellow", `  ${problem}`]);
    for (const { id, title, progress, held, pr } of increments)
      terminal.out(
        `  ${id.padStart(2)}  ${(held === "awaiting_human" ? "needs you" : (held ?? progress)).padEnd(10)} ${oneLine(title, 80)}`,
        ["dim", pr === null ? "" : `  ${pr}`],
      );
    if (next_step !== null) terminal.out(["dim", `  Next: ${next_step}`]);
  }
  return EXIT.done;
}
