import type { Agent, Config } from "../config/schema.ts";
import type { Role } from "../engine/pipeline.ts";
import { UserError } from "../system/errors.ts";
import type { Services } from "./context.ts";

/** Refuses an agent, or a fallback of it, that `limits.cost` would let spend without end. */
export async function checkCostLimit(
  ports: Services["ports"],
  { limits }: Config,
  role: Role,
  agent: Agent,
): Promise<void> {
  if (limits.cost === undefined || limits.tokens !== undefined) return;
  for (const each of [agent, ...(agent.fallback ?? [])]) {
    const { title, isUnpriced } = await ports.harness(each.harness);
    if (isUnpriced)
      throw new UserError(`limits.cost cannot bind the ${role}`, {
        why: `${title} reports no dollars`,
        fix: "set limits.tokens too in .gantry/config.yaml, or remove limits.cost",
      });
  }
}
