import * as z from "zod";
import { command, time } from "./values.ts";

const word = z.string().regex(/^\w[\w.@:-]*$/, "expected a name of letters, digits and any of . _ - @ :");

const patience = time.default("5m").describe("How long a lost connection or a silent worker is waited for.");

const overSsh = {
  sshArgs: z.array(z.string()).optional().describe("Further arguments for ssh, such as [-p, '2222']."),
  command: command.default("gantry").describe("The shell command that starts gantry there."),
  patience,
};

const queue = (what: string): z.ZodOptional<typeof word> => word.optional().describe(`The task queue for ${what}.`);

const runner = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("local").describe("This machine.") }),
  z.strictObject({
    type: z.literal("ssh").describe("One other machine."),
    host: z
      .string()
      .regex(/^\w[\w.@-]*$/, "expected host, user@host or a name from ~/.ssh/config; a port goes in sshArgs")
      .describe("The machine, as ssh knows it."),
    ...overSsh,
  }),
  z.strictObject({
    type: z.literal("coder").describe("A Coder workspace for each run."),
    template: word.describe("The template that workspaces are made from."),
    organization: word.optional().describe("The template's organization, where there are several."),
    parameters: z
      .record(z.string(), z.union([z.string(), z.number().describe("Sent as text."), z.boolean()]))
      .optional()
      .describe("The template's parameters. Others take their defaults."),
    ...overSsh,
  }),
  z.strictObject({
    type: z.literal("temporal").describe("A fleet of `gantry worker` processes."),
    exchange: z
      .string()
      .regex(/^(\/|\w+:\/\/|[\w.@-]+:(?!:))/, "expected a git URL or an absolute path")
      .refine((url) => !/^\w+:\/\/[^/]*:[^/]*@/.test(url), "keep the password in a git credential helper")
      .describe("A private git repository, through which code and logs travel."),
    queue: word.default("gantry").describe("The task queue."),
    queues: z
      .strictObject({
        developer: queue("the developer's turns"),
        tester: queue("the tester's turns"),
        reviewer: queue("the reviewers' turns"),
        checks: queue("checks and proofs"),
        supervisor: queue("supervisors"),
      })
      .optional()
      .describe("Other task queues for some of the work."),
    supervisor: z
      .enum(["local", "worker"])
      .optional()
      .describe("With `worker`, a run goes on while this machine is off. Default: local."),
    patience,
  }),
]);

type RunnerConfig = z.output<typeof runner>;
export type RemoteConfig = Exclude<RunnerConfig, { type: "local" }>;

export const runnerKeys = {
  runner: runner.optional().describe("Where turns, checks and proofs run. Default: on this machine."),
};

export const remoteOfConfig = ({
  runner,
}: {
  runner?: z.output<typeof runnerKeys.runner>;
}): RemoteConfig | undefined => (runner?.type === "local" ? undefined : runner);
