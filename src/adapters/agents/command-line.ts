import path from "node:path";
import type { Agent } from "../../config/schema.ts";

/** The agent's own `command`, whose path starts at the checkout, or else the program's usual name. */
export function commandOf(usual: string, agent: Agent, checkout: string): [string, ...string[]] {
  const [program = usual, ...args] = agent.command ?? [];
  return [program.includes("/") ? path.resolve(checkout, program) : program, ...args];
}

export const option = (flag: string, value: string | undefined): string[] => (value === undefined ? [] : [flag, value]);
