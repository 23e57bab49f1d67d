import * as z from "zod";
import type { Role } from "../../engine/pipeline.ts";
import { variables } from "./values.ts";

const agent = z.strictObject({
  harness: z
    .enum(["claude", "command"])
    .optional()
    .describe("The agent program: Claude Code, or any command. Default: that of `agents.default`, else claude."),
  model: z.string().min(1).optional().describe("The model, as the agent program names it."),
  command: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("The program and its arguments. Required for `command`; for `claude` it replaces the program."),
  env: variables.optional().describe("Names of further environment variables for this agent alone, such as its key."),
});

export type Agent = z.output<typeof agent> & { harness: "claude" | "command"; fallback?: Agent[] };
type Agents = { default: Agent } & Partial<Record<Role, Agent>>;

const role = (does: string): z.ZodOptional<typeof agent> => agent.optional().describe(does);

const agents = z
  .strictObject({
    default: role("The agent of every role that names none."),
    tester: role("Writes the tests and proofs, and tries the result."),
    developer: role("Writes the change."),
    reviewer: role("Reviews the change."),
    planner: role("For planning steps in a pipeline of your own."),
    shaper: role("Proposes criteria for a ticket that has none."),
  })
  .transform((given, context): Agents => {
    const usual: Agent = { harness: "claude", ...given.default };
    // A role that names no harness is the default agent with some of its settings changed.
    const entries = Object.entries(given).map(
      ([name, own]) => [name, own.harness ? own : { ...usual, ...own }] as const,
    );
    for (const [name] of entries.filter(([, { harness, command }]) => harness === "command" && !command)) {
      const message = "the command harness needs a command, such as [node, my-agent.mjs]";
      context.addIssue({ code: "custom", path: [name, "command"], message });
    }
    return { ...Object.fromEntries(entries), default: usual };
  });

export const agentKeys = {
  sandbox: z
    .enum(["auto", "required", "off"])
    .default("auto")
    .describe("gantry has no sandbox: `auto` and `off` run without one, and `required` refuses to run."),
  agents: agents.prefault({}).describe("Which agent takes which role."),
};
