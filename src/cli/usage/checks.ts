import { type Command, Option } from "commander";
import { collect, JSON_HELP, type Usage, YES } from "./define.ts";

export function checkCommands({ group, command }: Usage): void {
  const checking = (): Promise<typeof import("../check/commands.ts")> => import("../check/commands.ts");
  const BASE = ["--base <ref>", "what the branch is to be merged into"] as const;
  const BODY = ["--body <file>", "a file with the PR's text, or - for standard input"] as const;
  const LABEL = ["--label <name>", "a label of the PR (repeatable)", collect] as const;
  const PROFILE = ["--profile <name>", "the profile, in place of the one that the PR names"] as const;
  const reporting = (each: Command): Command =>
    each
      .option("--strict", "fail on a warning too")
      .option("--local-rules", "take the rules from this checkout, not from the base branch")
      .addOption(
        new Option("--format <format>", "how to print the result").choices(["text", "json", "sarif", "github"]),
      )
      .option("--sarif <file>", "also write SARIF to this file")
      .option("--json", JSON_HELP);

  group("Check:");
  command(
    "prove [runs...]",
    "run your changed tests with and without the change; or a run's proofs, or several runs merged",
    async () => (await import("../checkout/prove.ts")).prove,
  )
    .summary("run your changed tests without the change and with it")
    .option(...BASE)
    .option(...BODY)
    .option("--strict", "also fail if code has changed and nothing is proven")
    .option("--together", "judge all ready runs merged together, and give an order in which to merge them")
    .option("--fresh", "set the project up from nothing, and reuse no earlier answer")
    .addOption(new Option("--markdown", "print it for a PR's description").conflicts("json"))
    .option(...YES)
    .option("--json", JSON_HELP);
  reporting(
    command(
      "check",
      "run the checks on this branch and its uncommitted work, here or in CI",
      async () => (await checking()).check,
    )
      .summary("run the checks on this branch, here or in CI")
      .option("--only <checks>", "just these, by name or id, such as lint,secrets, whatever the profile lists", collect)
      .option(...BASE)
      .option(...BODY)
      .option(...LABEL)
      .option(...PROFILE)
      .option("--lenient", "excuse the text of a PR that CI says is a draft")
      .option("--draft", "the PR is a draft, where CI does not say")
      .option("--warn-until <check=day>", "only warn of this check before that day (repeatable)", collect)
      .option("--yes", "put faults into the code even though this machine has no sandbox")
      .option("--author <name>", "who opened the PR")
      .option("--head-branch <name>", "the branch's name, where HEAD is detached")
      .option("--ticket <ticket>", "a ticket to check for readiness (repeatable)", collect),
  );
  reporting(
    command(
      "check-writing [files...]",
      "find long sentences and wordy phrases",
      async () => (await checking()).checkWriting,
    )
      .option(...BASE)
      .option(...BODY),
  );
  reporting(
    command(
      "check-evidence [file]",
      "check that a PR's text has its evidence",
      async () => (await checking()).checkEvidence,
    ).option(...BODY),
  );
  reporting(
    command(
      "check-specialists [file]",
      "check that a PR has its specialists' reports",
      async () => (await checking()).checkSpecialists,
    )
      .option(...BASE)
      .option(...BODY)
      .option(...LABEL),
  );
  reporting(
    command(
      "check-ready <tickets...>",
      "check that tickets are ready for work",
      async () => (await checking()).checkReady,
    ).option(...PROFILE),
  );
}
