import * as z from "zod";
import { agentKeys } from "./sections/agents.ts";
import { checkKeys, refineWarningPeriods } from "./sections/checks.ts";
import { forgeKeys } from "./sections/forge.ts";
import { profileKeys } from "./sections/profiles.ts";
import { renderKeys } from "./sections/render.ts";
import { runnerKeys } from "./sections/runner.ts";
import { telemetryKeys } from "./sections/telemetry.ts";
import { command, count, globs, time, variables } from "./sections/values.ts";

export type { Agent } from "./sections/agents.ts";

/** The folder of a copy in which servers keep their files. Nothing in it is anybody's work. */
export const SERVER_DATA = ".servers";

const server = z.strictObject({
  run: command.describe("Starts it, and stays in the foreground. Its files belong in .servers/, ignored by git."),
  ready: command.describe("Exits with 0 once it answers."),
});

export const worktreeSchema = z.strictObject({
  copy: globs.default([]).describe("Untracked files of your checkout to copy into each work tree, such as .env."),
  setup: command.optional().describe("Makes a new work tree usable, such as `npm ci`. It must be safe to run twice."),
  services: command
    .optional()
    .describe("Starts what must run outside the sandbox, such as `docker compose up -d`, from the base's files."),
  reset: command.optional().describe("Puts what `services` started for a copy back as setup left it."),
  servers: z
    .record(z.string().regex(/^\w[\w.-]*$/), server)
    .optional()
    .describe("Servers that run in the sandbox beside each setup, check, proof and turn, such as a database."),
  inputs: globs
    .optional()
    .describe("The only files that setup depends on. Default: it runs again for every tree that is judged."),
  format: command.optional().describe("Formats what a turn changed. The file names are added as arguments."),
  teardown: command.optional().describe("Stops what `services` started, such as a database. Runs when the run stops."),
  env: variables.default([]).describe("Names of further environment variables that agents, checks and proofs get."),
});

const limits = z.strictObject({
  rounds: count.default(3).describe("Trips back for a correction. 3 allows rounds 0 to 3."),
  crashes: count.default(2).describe("Further attempts at a turn after a crash, a timeout or a malformed answer."),
  stepTime: time.default("60m").describe("The longest that one turn, check or proof may take."),
  idleTime: time.default("15m").describe("The longest that one may stay silent, open tool calls aside."),
  parallel: z.int().min(1).default(4).describe("Runs at work at once in this repository. Others queue."),
  size: z.int().min(1).default(400).describe("K7's limit: changed lines past which a change needs a waiver."),
  cost: z.number().positive().optional().describe("US dollars for one run. Once spent, no further turn starts."),
  tokens: z.int().positive().optional().describe("The same in tokens, in and out, for agents that report no dollars."),
});

const keys = z.strictObject({
  version: z.literal(1).describe("The format of this file."),
  baseBranch: z
    .string()
    .min(1)
    .optional()
    .describe("Where work starts and PRs point. Default: the remote's default branch, else the current one."),
  branchPrefix: z.string().default("ticket/").describe("What comes before a run's name in its branch."),
  ...forgeKeys,
  profile: z.string().min(1).default("auto").describe("The pipeline: built in, or in .gantry/pipelines/."),
  ...profileKeys,
  ...agentKeys,
  ...checkKeys,
  ...runnerKeys,
  ...telemetryKeys,
  judge: z
    .strictObject({
      oneAtATime: z.boolean().default(false).describe("Let one run judge at a time, for tests that need a fixed port."),
    })
    .prefault({})
    .describe("How checks and proofs run."),
  paths: z
    .strictObject({
      tests: globs.min(1).optional().describe("Where tests live. Default: the usual places."),
      protected: globs
        .default([])
        .describe("Paths, or `file#key`, that no agent may change. Added to the built-in list."),
    })
    .prefault({})
    .describe("Who may write where."),
  worktree: worktreeSchema.prefault({}).describe("How work trees and judge copies are made usable."),
  limits: limits.prefault({}).describe("When a run stops for a person."),
  memory: z
    .strictObject({
      budget: count.default(4000).describe("The most characters of notes that one turn gets."),
    })
    .prefault({})
    .describe("The notes in .gantry/memory/."),
  notify: z
    .strictObject({
      desktop: z.boolean().default(true).describe("Show a desktop notification."),
      command: command.optional().describe("A shell command to run instead. It gets the status as JSON on its input."),
    })
    .prefault({})
    .describe("How you hear that a run needs you or has ended."),
  ...renderKeys,
});

export const configSchema = keys.superRefine(refineWarningPeriods);

export type Config = z.output<typeof configSchema>;
export type ConfigInput = z.input<typeof configSchema>;

export const hasServers = ({ worktree }: Config): boolean => Object.keys(worktree.servers ?? {}).length > 0;
