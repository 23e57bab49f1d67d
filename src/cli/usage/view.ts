import { type Command, InvalidArgumentError } from "commander";
import { JSON_HELP, TEAM, type Usage } from "./define.ts";

function port(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("Give a number from 0 to 65535.");
  return Number(text);
}

const serving = (command: Command): Command =>
  command
    .option("--port <number>", "the port on 127.0.0.1; 0 takes any that is free", port)
    .option("--no-open", "print the address, and start no browser");

export function viewCommands({ group, command }: Usage): void {
  group("Look:");
  serving(
    command(
      "view [run]",
      "see and steer every run in your browser",
      async () => (await import("../view/view.ts")).view,
    ).option(...TEAM),
  );
  command(
    "stats",
    "cost, rounds and first-pass rate, and which checks catch what",
    async () => (await import("../stats/stats.ts")).stats,
  )
    .option(...TEAM)
    .option("--json", JSON_HELP);
  command(
    "learn",
    "turn mistakes that repeat into checks, each tested on the commits that had it",
    async () => (await import("../learn/learn.ts")).learn,
  )
    .option("--pr [branch]", "open a pull request for what is admitted, or for an earlier call's branch")
    .option("-y, --yes", "keep notes that are drawn from people's words, without asking")
    .option(...TEAM)
    .option("--json", JSON_HELP);
  command(
    "traces [runs...]",
    "send the OpenTelemetry spans that have not been sent",
    async () => (await import("../traces/traces.ts")).traces,
  ).option("--follow", "go on until the runs are at rest");
  serving(
    command(
      "docs [page]",
      "read and search the manual in your browser",
      async () => (await import("../view/docs.ts")).docs,
    ),
  );
}
