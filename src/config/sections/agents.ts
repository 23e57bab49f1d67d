import * as z from "zod";
import type { Role } from "../../engine/pipeline.ts";
import { variables } from "./values.ts";

/** In the order in which `init` prefers them. */
export const AGENT_PROGRAMS = ["claude", "codex", "copilot", "gemini", "opencode", "pi"] as const;
export const HARNESSES = [...AGENT_PROGRAMS, "acp", "command"] as const;
export type HarnessName = (typeof HARNESSES)[number];

export const needsCommand = (harness: HarnessName): boolean => harness === "acp" || harness === "command";

const HOST = /^(?:\*\.)?[\w.-]+(?::\d{1,5})?$/;
const places = z.array(z.string().min(1));

const settings = z.strictObject({
  harness: z
    .enum(HARNESSES)
    .optional()
    .describe("The agent program, `acp` for one that speaks the Agent Client Protocol, or any `command`."),
  model: z.string().min(1).optional().describe("The model, as the agent program names it."),
  effort: z
    .string()
    .regex(/^\w[\w-]*$/, "expected one word, such as high")
    .optional()
    .describe("The reasoning effort, as the agent program names it, such as low or high."),
  command: z
    .array(z.string())
    .min(1)
    .optional()
    .describe("The program and its arguments. Required for `command` and `acp`; otherwise it replaces the program."),
  args: z.array(z.string()).optional().describe("Further arguments for the program, after gantry's own."),
  env: variables.optional().describe("Names of further environment variables for this agent alone, such as its key."),
  folders: places
    .optional()
    .describe("Paths that this agent alone may read and write in the sandbox, such as its login."),
});

const agent = settings.extend({
  fallback: z
    .array(settings)
    .optional()
    .describe("Agents that take the turn, in order, when this one is rate-limited, cannot log in or keeps crashing."),
  steps: z
    .record(z.string().regex(/^[A-Za-z][\w-]*(?::[A-Za-z][\w-]*)?$/), settings)
    .optional()
    .describe("Other agents for some of this role's turns, by step or focus, such as `validate` or `review:security`."),
  stronger: settings
    .optional()
    .describe("For the developer: the agent that starts again from the tester's commit after two failures."),
});

export type Agent = z.output<typeof settings> & {
  harness: HarnessName;
  fallback?: Agent[];
  steps?: Record<string, Agent>;
  stronger?: Agent;
};
type Agents = { default: Agent } & Partial<Record<Role, Agent>>;

function* faultsOf({ harness, command, effort }: Agent): Generator<[key: string, message: string]> {
  if (needsCommand(harness) && !command) {
    const example = harness === "acp" ? "[my-agent, --acp]" : "[node, my-agent.mjs]";
    yield ["command", `the ${harness} harness needs a command, such as ${example}`];
  }
  if (harness === "gemini" && effort !== undefined)
    yield ["effort", "Gemini CLI has no option for it; set thinkingConfig under modelConfigs in its own settings"];
}

const role = (does: string): z.ZodOptional<typeof agent> => agent.optional().describe(does);

const agents = z
  .strictObject({
    default: role("The agent of every role that names none."),
    tester: role("Writes the tests and proofs, and tries the result."),
    developer: role("Writes the change."),
    reviewer: role("Reviews the change."),
    planner: role("Writes a feature's design, spec and plan."),
    shaper: role("Proposes criteria for a ticket that has none."),
  })
  .transform((given, context): Agents => {
    const complete = (own: z.output<typeof agent>, like: Agent, path: PropertyKey[]): Agent => {
      // One that names no harness is the agent above it with some of its settings changed.
      const { fallback, steps, stronger, ...whole } = own.harness
        ? { ...own, harness: own.harness }
        : { ...like, ...own, harness: like.harness };
      for (const [key, message] of faultsOf(whole)) context.addIssue({ code: "custom", path: [...path, key], message });
      const other = (each: z.output<typeof settings>, ...keys: PropertyKey[]): Agent =>
        complete(each, whole, [...path, ...keys]);
      const named = Object.entries(steps ?? {}).map(([seat, each]) => [seat, other(each, "steps", seat)] as const);
      return {
        ...whole,
        ...(fallback && { fallback: fallback.map((each, index) => other(each, "fallback", index)) }),
        ...(steps && { steps: Object.fromEntries(named) }),
        ...(stronger && { stronger: other(stronger, "stronger") }),
      };
    };
    const { default: first = {}, ...roles } = given;
    const usual = complete(first, { harness: "claude" }, ["default"]);
    const entries = Object.entries(roles).map(([name, own]) => [name, complete(own, usual, [name])] as const);
    return { ...Object.fromEntries(entries), default: usual };
  });

export const agentKeys = {
  sandbox: z
    .enum(["auto", "required", "off"])
    .default("auto")
    .describe(
      "Confine turns, setup, checks and proofs. `auto`: where this machine can. `required`: else refuse to run.",
    ),
  sandboxPaths: z
    .strictObject({
      read: places.optional().describe("Hidden paths that turns, checks and proofs may read."),
      write: places.optional().describe("Paths that they may read and write."),
      hide: places.optional().describe("Further paths to hide from them."),
    })
    .optional()
    .describe("Changes to what the sandbox allows. A path is absolute, or starts at `~/` or at your checkout."),
  network: z
    .union(
      [
        z.literal("open"),
        z.strictObject({
          allow: z
            .array(z.string().regex(HOST, "expected a host, *.host or host:port, such as api.example.com"))
            .default([])
            .describe("Further hosts, each as `host`, `*.host` or `host:port`."),
        }),
      ],
      "expected `open`, or `allow` with a list of hosts, such as { allow: [api.example.com, localhost:5432] }",
    )
    .prefault({})
    .describe("What a confined process may reach besides its model, the registries and your services. Or `open`."),
  agents: agents.prefault({}).describe("Which agent takes which role."),
};
