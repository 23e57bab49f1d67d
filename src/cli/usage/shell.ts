import { Argument, type Command } from "commander";
import type { World } from "../world.ts";
import type { Usage } from "./define.ts";

export function shellCommands({ group, command }: Usage): void {
  const completing = (): Promise<typeof import("../completion/completion.ts")> => import("../completion/completion.ts");
  group("Set up:");
  const { parent } = command(
    "completion",
    "print the script that makes Tab work in your shell",
    async () => (await completing()).completion,
  ).addArgument(new Argument("<shell>", "your shell").choices(["bash", "zsh", "fish"]));
  command(
    "complete [words...]",
    "what the last word could be; the shells' scripts call this",
    async () => {
      const { complete } = await completing();
      return (world: World, words: string[]) => complete(world, parent as Command, words);
    },
    true,
  );
}
