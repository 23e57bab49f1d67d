import * as z from "zod";
import { command, count } from "./values.ts";

export const CI_SYSTEMS = ["github", "gitea", "gitlab", "azure"] as const;
export type CiSystem = (typeof CI_SYSTEMS)[number];

const word = z.string().regex(/^\w[\w.:/@-]*$/, "expected one word, with no space or quote");

const render = z.strictObject({
  harnesses: z
    .array(z.string())
    .default([])
    .describe("The agent programs that your team uses. Default: those under agents."),
  version: z
    .string()
    .regex(/^\d+\.\d+\.\d+(?:-[\w.]+)?$/, "expected a version such as 1.2.0")
    .optional()
    .describe("The one version of gantry that may render this repository, and that CI installs."),
  ci: z
    .enum([...CI_SYSTEMS, "none"])
    .optional()
    .describe("The system for the workflows and the PR template. Default: forge.type, else github."),
  install: command
    .optional()
    .describe("How CI installs gantry. It gets the version as GANTRY_VERSION. Default: from where this one came."),
  runner: word.optional().describe("The runner's label, or GitLab's image. Default: ubuntu-latest, or node:22."),
  stage: z
    .string()
    .trim()
    .min(1)
    .optional()
    .describe("The stage of GitLab's job. Default: test, or else the project's first."),
  stopHook: z.boolean().optional().describe("Also write the hook that proves an agent's work when it wants to stop."),
  skip: z.array(z.string().min(1)).default([]).describe("Components to leave out, by id or by glob."),
  owner: z.string().trim().min(1).optional().describe("Who reviews a new component. The manifest keeps the name."),
  reviewDays: z.int().min(1).max(3650).default(180).describe("Days until a new component's review."),
  warnDays: count.max(365).default(14).describe("Days for which CI only warns of a check added later."),
  triggers: z
    .strictObject({
      minutes: z.int().min(1).max(360).default(15).describe("The time limit of the agent's job."),
      turns: z.int().min(1).default(30).describe("The most tool calls that the agent may make."),
      secret: z
        .string()
        .regex(/^[A-Z][A-Z\d_]*$/, "expected the name of a secret, such as ANTHROPIC_API_KEY")
        .refine((name) => !/^(?:GH|GITHUB)_/.test(name), "the agent must not get the forge's token")
        .optional()
        .describe("The name of the secret, and of the variable, that holds the agent's key. Default: by agent."),
    })
    .prefault({})
    .describe("Limits of the trigger workflows."),
});

export const renderKeys = { render: render.prefault({}).describe("What `gantry render` writes.") };
