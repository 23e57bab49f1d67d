import { InvalidArgumentError } from "commander";
import { JSON_HELP, type Usage } from "./define.ts";

function positive(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1 to 9999.");
  return Number(text);
}

export function renderCommands({ group, command }: Usage): void {
  group("Generate:");
  command(
    "render",
    "write the agents' files, the PR template and the CI workflows",
    async () => (await import("../render/render.ts")).render,
  )
    .option("--dry-run", "show the diff, and write nothing")
    .option("--check", "write nothing, and exit with 2 if a file is edited or out of date")
    .option("--force", "overwrite edits to generated text, after asking")
    .option("-y, --yes", "do not ask")
    .option("--json", JSON_HELP);
  command(
    "review",
    "list the components that are past their date for review",
    async () => (await import("../render/review.ts")).review,
  )
    .option("--all", "list every component")
    .option("--json", JSON_HELP);
  command(
    "eval <component> [tickets...]",
    "run tickets with and without a component, a prompt or a note, and compare",
    async () => (await import("../render/eval.ts")).evaluate,
  )
    .option("--repeat <n>", "runs of each ticket on each side", positive, 5)
    .option("--profile <name>", "the profile of the runs")
    .option("-y, --yes", "do not ask before paying for the runs")
    .option("--json", JSON_HELP);
  command(
    "refresh <harness>",
    "hold an agent's adapter against the installed program",
    async () => (await import("../render/refresh.ts")).refresh,
  ).option("--json", JSON_HELP);
  command(
    "hook <harness>",
    "judge a tool call on standard input",
    async () => (await import("../render/hook.ts")).hook,
    true,
  ).option("--stop <file>", "prove the checkout instead; the file lists what the chat has been told");
  command(
    "trigger <prompt>",
    "have a read-only agent report on an event",
    async () => (await import("../render/trigger.ts")).trigger,
    true,
  )
    .requiredOption("--role <role>", "whose agent it is")
    .option("--event <file>", "the event's text")
    .option("--max-turns <n>", "the most tool calls", positive, 30)
    .option("--agent-version", "only print the version of the agent that gantry was tested with");
}
