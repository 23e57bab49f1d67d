import * as z from "zod";
import { time } from "./values.ts";

const name = z.string().trim().min(1);
const address = z.url({ protocol: /^https?$/, error: "expected an address such as https://git.example.com" });

const forge = z.strictObject({
  type: z
    .enum(["local", "github", "gitlab", "gitea", "azure"])
    .optional()
    .describe("With `local`, the PR is the branch. `gitea` serves Forgejo too. Default: from the remote."),
  url: address.optional().describe("The forge's address in a browser. Default: from the remote."),
  api: address.optional().describe("The root of its API, where that is not in the usual place."),
  repo: name.optional().describe("The repository's path on the forge, such as owner/name. Default: from the remote."),
  maintainers: z.array(name).optional().describe("Users who count as having write access without asking the service."),
  records: z.enum(["gdt", "none"]).optional().describe("With `gdt`, post the [gdt-…:v1] records, and obey people's."),
  listen: z
    .union([z.literal("off"), time])
    .default("24h")
    .describe("How long a run that has asked a question looks out for a reply by itself."),
  pictures: z
    .boolean()
    .default(false)
    .describe("Upload the proofs' pictures to the PR. An upload may be public, and permanent."),
  timeout: time.default("30s").describe("The longest that one request may take."),
});

const ci = z.strictObject({
  window: time.default("90s").describe("The time that checks have to appear."),
  poll: time.default("10s").describe("The time between two reads of the checks, or of the replies."),
  timeout: time.default("60m").describe("The longest wait for the checks."),
  required: z.array(name).default([]).describe("Checks that must be among those that pass."),
  ignore: z.array(name).default([]).describe("Checks that do not count, such as a review gate. `*` matches any text."),
  none: z.boolean().default(false).describe("Says what `ci: none` says, beside other keys."),
});

const state = (when: string): z.ZodOptional<typeof name> => name.optional().describe(`The ticket's state ${when}.`);

const tracker = z
  .strictObject({
    type: z.enum(["forge", "jira", "linear"]).optional().describe("Default: the forge's own issues."),
    url: address.optional().describe("Jira's address."),
    api: address.optional().describe("The root of the tracker's API, where that is not in the usual place."),
    project: name.optional().describe("The key of Jira's project or Linear's team, for `watch` and bare numbers."),
    criteriaField: name.optional().describe("The name or id of Jira's field of acceptance criteria."),
    states: z
      .strictObject({
        started: state("once a run is at work"),
        ready: state("once its PR is ready"),
        merged: state("once its PR is merged"),
      })
      .optional()
      .describe("Names in the workflow of Jira, Linear or Azure Boards."),
  })
  .refine(({ type, url }) => type !== "jira" || url !== undefined, {
    path: ["url"],
    error: "Jira needs its address, such as https://example.atlassian.net",
  });

/** With `ci: none`, checks that do appear are still waited for. */
export function ciOf(config: { ci: "none" | z.output<typeof ci> }): z.output<typeof ci> {
  const given = config.ci === "none" ? ci.parse({ none: true }) : config.ci;
  return given.none ? { ...given, window: "0s" } : given;
}

/** The kind of tracker, where tickets are not the forge's own issues. */
export const outsideTracker = (config: { tracker?: z.output<typeof tracker> }): "jira" | "linear" | undefined =>
  config.tracker?.type === "forge" ? undefined : config.tracker?.type;

export const forgeKeys = {
  forge: forge.prefault({}).describe("Where pull requests live."),
  ci: z
    .union([z.literal("none"), ci])
    .prefault({})
    .describe("How gantry waits for the forge's checks, or `none` for a repository that has no CI."),
  commit: z
    .strictObject({
      style: z
        .enum(["plain", "conventional"])
        .default("plain")
        .describe("With `conventional`, subjects and titles begin with a type, as in `fix: `."),
      signoff: z
        .boolean()
        .default(false)
        .describe("Add your Signed-off-by line, by which you certify what agents wrote."),
    })
    .prefault({})
    .describe("How commits and the PR's title are written."),
  tracker: tracker.optional().describe("Where tickets live, besides files."),
  watch: z
    .strictObject({
      label: name.default("gantry").describe("The label that asks for a run."),
      interval: time.default("60s").describe("The time between two looks."),
    })
    .prefault({})
    .describe("What `gantry watch` looks for."),
  remote: z
    .strictObject({
      name: z.string().min(1).default("origin").describe("The git remote. If there is none, all stays local."),
      push: name.optional().describe("The remote of a fork to push to. Default: git's remote.pushDefault."),
      branch: z
        .boolean()
        .optional()
        .describe("Push the run's branch once its checks pass. Default: only for a PR on a forge."),
      record: z
        .boolean()
        .default(false)
        .describe("Push the run's record, with the whole ticket, and its commits to refs/gantry/<run>."),
    })
    .prefault({})
    .describe("What is fetched from and pushed to the git remote."),
};
