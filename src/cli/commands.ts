import { Command } from "commander";
import { agentCommands } from "./usage/agents.ts";
import { checkCommands } from "./usage/checks.ts";
import type { Handler, Usage } from "./usage/define.ts";
import { featureCommands } from "./usage/features.ts";
import { forgeCommands } from "./usage/forges.ts";
import { addHelp, explain } from "./usage/help.ts";
import { renderCommands } from "./usage/render.ts";
import { runnerCommands } from "./usage/runners.ts";
import { runCommands } from "./usage/runs.ts";
import { shellCommands } from "./usage/shell.ts";
import { viewCommands } from "./usage/view.ts";

/** Every command and option. The manual's reference is made from this too. */
export function programOf(version: string, call: (handler: Handler, args: never[]) => Promise<void>): Command {
  const program = new Command("gantry")
    .description("Drives coding agents to pull requests whose claims a program has checked.")
    .version(version);
  const under =
    (parent: Command): Usage["command"] =>
    (usage, description, load, hidden = false) =>
      parent
        .command(usage, { hidden })
        .description(description)
        // A person's words may begin with a dash.
        .allowUnknownOption(usage.includes("text..."))
        .action(async (...args: unknown[]) => {
          await call(await load(), args.slice(0, -1) as never[]);
        });
  const usage: Usage = {
    command: under(program),
    family: (name, description, hidden = false) => under(program.command(name, { hidden }).description(description)),
    group: (heading) => void program.commandsGroup(heading),
  };
  runCommands(usage);
  forgeCommands(usage);
  featureCommands(usage);
  checkCommands(usage);
  viewCommands(usage);
  agentCommands(usage);
  renderCommands(usage);
  runnerCommands(usage);
  shellCommands(usage);
  return explain(addHelp(program));
}
