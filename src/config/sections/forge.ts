import * as z from "zod";

export const forgeKeys = {
  forge: z
    .strictObject({ type: z.enum(["local"]).default("local").describe("With `local`, the PR is the branch.") })
    .prefault({})
    .describe("Where pull requests live."),
  remote: z
    .strictObject({
      name: z.string().min(1).default("origin").describe("The git remote. If there is none, all stays local."),
      branch: z.boolean().default(true).describe("Push the run's branch once its checks pass."),
      record: z.boolean().default(true).describe("Publish the run's record and commits to refs/gantry/<run>."),
    })
    .prefault({})
    .describe("What is fetched from and pushed to the git remote."),
};
