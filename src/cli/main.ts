import { CommanderError } from "commander";
import { programOf } from "./commands.ts";
import { showError } from "./show-error.ts";
import { EXIT, type World } from "./world.ts";

/** Parses the command line, runs one command, and turns any error into a message and an exit code. */
export async function main(argv: string[], version: string, given: Omit<World, "user">): Promise<number> {
  const world = { ...given, user: given.terminal };
  let code: number = EXIT.done;
  // Only the parser can tell the option from a person's words, so this guess stands just for its own errors.
  let json = argv.includes("--json");
  const program = programOf(version, async (handler, args) => {
    code = await handler(world, ...args);
  }).hook("preAction", (_program, command) => void (json = command.opts().json === true));
  try {
    await program.parseAsync(argv, { from: "user" });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    const shown = showError(world.terminal, error);
    if (json) world.terminal.json({ error: shown });
    return EXIT.failed;
  }
}
