import { AGENT_PROGRAMS } from "../config/sections/agents.ts";
import type { Env } from "../system/env.ts";
import { isOnPath } from "../system/on-path.ts";

export type AgentProgram = (typeof AGENT_PROGRAMS)[number];

/** The agent programs on the user's PATH. Each has the name of its harness. */
export const installedAgents = (env: Env): AgentProgram[] => AGENT_PROGRAMS.filter((name) => isOnPath(env, name));
