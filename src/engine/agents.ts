import type { Agent } from "../config/schema.ts";
import { type Role, ROLES, seatOf } from "./pipeline.ts";
import type { State } from "./state.ts";

// Which agent takes a turn.

type Staff = Pick<State, "agents" | "config">;

export function agentFor({ agents, config }: Staff, role: Role): Agent {
  return agents[role] ?? config.agents[role] ?? config.agents.default;
}

const ownSettings = (agent: Agent): Agent => ({ ...agent, fallback: undefined, steps: undefined, stronger: undefined });

/** The agent that the configuration names for a focus, or else for its step. */
export function namedAgent(staff: Staff, role: Role, step: string, focus: string | null): Agent | undefined {
  const named = new Map(Object.entries(agentFor(staff, role).steps ?? {}));
  return named.get(seatOf(step, focus)) ?? named.get(step);
}

/** A seat's agent, then those that stand in for it. */
export function agentsAt(state: State, role: Role, step: string, focus: string | null): Agent[] {
  const usual = agentFor(state, role);
  const stronger = state.hasStrongerDeveloper && role === "developer" ? usual.stronger : undefined;
  return [stronger ?? namedAgent(state, role, step, focus) ?? usual, ...(usual.fallback ?? [])].map(ownSettings);
}

/** An agent's settings, and those of every other agent that they name. */
export const agentsUnder = (agent: Agent): Agent[] =>
  [agent, ...(agent.fallback ?? []), ...Object.values(agent.steps ?? {}), agent.stronger ?? []].flat().map(ownSettings);

/** Every agent that may take a turn. */
export const everyAgent = (staff: Staff): Agent[] => ROLES.flatMap((role) => agentsUnder(agentFor(staff, role)));
