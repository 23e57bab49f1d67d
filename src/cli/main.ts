import { showError } from "./show-error.ts";
import { status } from "./status.ts";
import { EXIT, type World } from "./world.ts";

/** Runs one command, and turns any error into a message and an exit code. */
export async function main(argv: string[], version: string, world: World): Promise<number> {
  const json = argv.includes("--json");
  const [command, ...words] = argv.filter((word) => word !== "--json");
  const arePlain = !words.some((word) => word.startsWith("-"));
  try {
    // Prompts and scripts call these all day, and loading the parser would take a tenth to a fifth of their time.
    if (command === "status" && arePlain) return await status(world, words, { json });
    if (command === "run" && arePlain && words.length > 0)
      return await (await import("./run.ts")).run(world, words, { json });
    if (command === "render" && words.length === 0)
      return await (await import("./render/render.ts")).render(world, { json });
    return await (await import("./commands.ts")).dispatch(argv, version, world);
  } catch (error) {
    const shown = showError(world.terminal, error);
    if (json) world.terminal.json({ error: shown });
    return EXIT.failed;
  }
}
