import { hasConfig, loadConfig, withUserAgents } from "../config/load.ts";
import type { Agent } from "../config/schema.ts";
import { HARNESSES, needsCommand } from "../config/sections/agents.ts";
import { ROLES } from "../engine/pipeline.ts";
import { agentFor } from "../engine/state.ts";
import { checkCostLimit } from "../run/cost-limit.ts";
import { findProgram } from "../steps/turn/launch.ts";
import { UserError } from "../system/errors.ts";
import { tell } from "./steer.ts";
import type { World } from "./world.ts";

export function setAgent(world: World, name: string, givenRole: string, spec: string): Promise<number> {
  const role = ROLES.find((each) => each === givenRole);
  if (!role) throw new UserError(`there is no role "${givenRole}"`, { fix: `name one of ${ROLES.join(", ")}` });
  // A model's name may hold slashes of its own.
  const [given = "", ...model] = spec.split("/");
  const harness = HARNESSES.find((each) => each === given);
  if (!harness) {
    throw new UserError(`there is no harness "${given}"`, {
      fix: `give <harness>/<model>, such as claude/opus, with one of ${HARNESSES.join(", ")}`,
    });
  }

  return tell(world, name, `The ${role} is ${spec} from its next turn on.`, async (state, repo) => {
    const configured = [agentFor(state, role), ...Object.values(state.config.agents)];
    const findLike = (agents: (Agent | undefined)[]): Agent | undefined =>
      [...agents, ...agents.flatMap((each) => each?.fallback ?? [])].find((each) => each?.harness === harness);
    const like =
      findLike(configured) ??
      (hasConfig(repo.root)
        ? findLike(Object.values(withUserAgents(loadConfig(repo.root), world.env).agents))
        : undefined);
    if (needsCommand(harness) && !like) {
      throw new UserError("no agent in the configuration has a command", {
        fix: `add one with \`harness: ${harness}\` under agents in .gantry/config.yaml`,
      });
    }
    const agent: Agent = { ...like, harness, model: model.join("/") || undefined };
    await checkCostLimit(world.ports, state.config, role, agent);
    findProgram({ repo, env: world.env }, await world.ports.harness(harness), agent, role);
    return { type: "agent-set", role, agent };
  });
}
