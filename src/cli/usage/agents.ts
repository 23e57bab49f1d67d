import { Option } from "commander";
import { JSON_HELP, type Usage } from "./define.ts";

export function agentCommands({ group, command }: Usage): void {
  group("Set up:");
  command(
    "doctor",
    "check git, the configuration, the agents, the sandbox and the checks",
    async () => (await import("../doctor/doctor.ts")).doctor,
  )
    .option("--no-checks", "do not run the project's checks on the base")
    .addOption(
      new Option("--fix", "have an agent mend `checks` and `worktree`, and try each proposal").conflicts([
        "json",
        "checks",
      ]),
    )
    .option("-y, --yes", "with --fix, write what works without asking")
    .option("--json", JSON_HELP);
  command(
    "install-skill [agents...]",
    "teach the agents on this machine to drive gantry",
    async () => (await import("../install-skill.ts")).installSkill,
  )
    .option("--setup", "install the skill that sets gantry up in a repository instead")
    .option("--hook", "also install the hook that proves their work when they stop, and turn it on here")
    .addOption(new Option("--remove-hook", "only take that hook out again").conflicts(["hook", "setup", "force"]))
    .option("--force", "replace a skill that you have edited")
    .option("--json", JSON_HELP);
  command(
    "mcp",
    "offer the same to an MCP client, on standard input and output",
    async () => (await import("../mcp/server.ts")).mcp,
  );
}
