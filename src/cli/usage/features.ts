import { type Command, Option } from "commander";
import { JSON_HELP, type Usage } from "./define.ts";

export function featureCommands({ group, command, family }: Usage): void {
  const ordering = (each: Command): Command =>
    each
      .addOption(
        new Option("--deliver <how>", "a PR for each increment, or one branch with one PR").choices([
          "stack",
          "branch",
        ]),
      )
      .option("--mirror", "give each increment an issue on the tracker")
      .option("--profile <name>", "the feature's pipeline, such as app-slice")
      .option("--base <branch>", "the base branch, in place of the configured one")
      .option("--name <name>", "the feature's name")
      .option("--fresh", "start over, keeping the old work")
      .option("--detach", "work in the background, and return at once")
      .option("--json", JSON_HELP);
  const documents = (): Promise<typeof import("../feature/documents.ts")> => import("../feature/documents.ts");

  group("Features:");
  ordering(
    command(
      "build <idea...>",
      "take an idea through design, spec and plan to proven pull requests",
      async () => (await import("../feature/converse.ts")).build,
    )
      .option("--design <file>", "your own design, in place of an agent's")
      .option("--spec <file>", "your own spec")
      .option("--plan <file>", "your own plan"),
  );
  ordering(
    command(
      "execute <plan>",
      "build a plan's increments",
      async () => (await import("../feature/converse.ts")).execute,
    ),
  );
  command("show <run> [document]", "print a feature's design, spec or plan", async () => (await documents()).show);
  command(
    "submit <run> <document> <file>",
    "put your own design, spec or plan in a feature",
    async () => (await documents()).submit,
  );
  command("board", "every feature's phase", async () => (await import("../feature/show-board.ts")).board)
    .option("--offline", "do not ask the forge")
    .option("--json", JSON_HELP);
  command(
    "visualize <document>",
    "write a spec or a plan as one HTML page, given its path or its feature's name",
    async () => (await import("../feature/visualize.ts")).visualize,
  ).option("-o, --output <file>", "where to write it");
  const spec = family("spec", "keep the product's requirements from plans' spec deltas");
  spec(
    "apply <plan>",
    "apply a plan's delta, and write the requirements",
    async () => (await import("../feature/spec.ts")).apply,
  );
  spec(
    "sync",
    "after a merge, number the deltas and write the requirements again",
    async () => (await import("../feature/spec.ts")).sync,
  );
}
