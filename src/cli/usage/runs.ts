import { type Command, Option } from "commander";
import { ROLES } from "../../engine/pipeline.ts";
import { collect, JSON_HELP, TEAM, type Usage, YES } from "./define.ts";

export function runCommands({ group, command }: Usage): void {
  const ordering = (each: Command): Command =>
    each
      .option("--profile <name>", "the pipeline to use")
      .addOption(new Option("--mode <mode>", "whether gates wait for a person").choices(["attended", "unattended"]))
      .option("--base <branch>", "the base branch, in place of the configured one")
      .option("--name <name>", "the run's name, in place of the ticket file's")
      .option("--allow-path <path>", "let agents change this protected path (repeatable)", collect)
      .option("--fresh", "start over, keeping the old work under refs/gantry-kept/")
      .option("--json", JSON_HELP);
  const TEXT = ["--text <sentence>", "the ticket as a sentence"] as const;
  const starting = (): Promise<typeof import("../run.ts")> => import("../run.ts");
  const steering = (): Promise<typeof import("../steer.ts")> => import("../steer.ts");

  group("Start:");
  command(
    "init",
    "detect the project's tools and write .gantry/config.yaml",
    async () => (await import("../init.ts")).init,
  ).option("-y, --yes", "write it without asking");
  ordering(
    command(
      "run [tickets...]",
      "run tickets until they are ready or need you",
      async () => (await starting()).run,
    ).option(...TEXT),
  );
  ordering(
    command(
      "start [tickets...]",
      "the same in the background; returns at once",
      async () => (await starting()).start,
    ).option(...TEXT),
  );
  ordering(
    command(
      "verify [ticket]",
      "prove and review this checkout, a branch or a PR; a PR's number alone will do",
      async () => (await starting()).verify,
    )
      .option(...TEXT)
      .summary("have agents test and review work that exists")
      .option("--branch <branch>", "the branch to verify")
      .option("--pr <number>", "the pull request to verify")
      .option("--yes", "give a fork's code what worktree.copy and worktree.env name"),
  );

  group("Look:");
  command(
    "status [runs...]",
    "where one run stands, or a table of all",
    async () => (await import("../status.ts")).status,
  )
    .option(...TEAM)
    .option("--json", JSON_HELP);
  command("wait [runs...]", "block until the runs are done or need you", async () => (await import("../wait.ts")).wait)
    .option("--timeout <time>", "give up after this long, such as 90s or 15m, with exit code 124")
    .option("--json", JSON_HELP);
  command("pr <run>", "print the pull request's text", async () => (await import("../status.ts")).pr);
  command("logs <run>", "what the agents said", async () => (await import("../logs.ts")).logs).option(
    "-f, --follow",
    "keep printing until the run stops",
  );
  command("record <run>", "the run's events", async () => (await import("../record.ts")).record).option(
    "--json",
    JSON_HELP,
  );
  command(
    "pipeline [profile]",
    "validate a pipeline and print it as Mermaid",
    async () => (await import("../pipeline.ts")).pipeline,
  ).option("--profile <name>", "the same as the argument");

  group("Steer:");
  command("answer <run> <question> <text...>", "answer a question, such as Q1", async () => (await steering()).answer);
  command(
    "approve <run> [choice]",
    "pass the gate at which the run waits",
    async () => (await steering()).approve,
  ).option("--seen <digest>", "refuse unless the gate still shows the text with this digest");
  command(
    "reject <run> <text...>",
    "send the work back from a gate, with your reason",
    async () => (await steering()).reject,
  );
  command(
    "steer <run> <text...>",
    "give one role a directive, from its next turn on",
    async () => (await steering()).steer,
  ).addOption(new Option("--role <role>", "who gets it").choices(ROLES).makeOptionMandatory());
  command(
    "set-agent <run> <role> <agent>",
    "change a role's agent to <harness>/<model>",
    async () => (await steering()).setAgent,
  );
  command("allow-round <run>", "grant one more correction round", async () => (await steering()).allowRound);
  command(
    "allow-path <run> <path>",
    "let this run change a protected path, or file#key",
    async () => (await steering()).allowPath,
  );
  command(
    "allow-host <run> <host>",
    "let this run reach one more host, or host:port",
    async () => (await steering()).allowHost,
  );
  command(
    "skip-check <run> <check>",
    "let this run go on although a check fails; the PR says so",
    async () => (await steering()).skipCheck,
  );
  command("retry <run>", "try the failed turn again", async () => (await steering()).retry);
  command(
    "revise <run> [text...]",
    "reopen a ready run with a request and the PR's open comments",
    async () => (await steering()).revise,
  );
  command("pause <run>", "let the turn at work finish, and start no other", async () => (await steering()).pause);
  command("resume <run>", "go on after a pause, a block or a lost supervisor", async () => (await steering()).resume)
    .option("--reload-config", "pin the configuration and prompts as they are now")
    .option("--take-over", "take the run from another clone that is at work on it")
    .option(...YES)
    .option("--json", JSON_HELP);
  command("cancel <run>", "end the run; its work is kept", async () => (await steering()).cancel);
  command("clean", "remove the work trees of finished runs", async () => (await import("../clean.ts")).clean);
  command("sweep", "", async () => (await import("../clean.ts")).sweep, true);
  command("supervise <runs...>", "", async () => (await import("../supervise.ts")).supervise, true);
}
