// `gantry hook`: what the rendered hook calls before an agent writes a file.
import fs from "node:fs";
import { openRepo } from "../../git/repo.ts";
import { ROLE_PREFIX } from "../../render/agents/layout.ts";
import { callIn } from "../../render/hook/call.ts";
import { refusals } from "../../render/hook/guard.ts";
import { errorText, inFull, UserError } from "../../system/errors.ts";
import { EXIT, type World } from "../world.ts";

/** The code by which agent programs know a refusal from a hook that broke. */
const REFUSED = 2;

export async function reasonsAgainst(
  { cwd, env, assets }: Pick<World, "cwd" | "env" | "assets">,
  event: string,
): Promise<string[]> {
  const call = callIn(event);
  if (!call) return ["the hook's input is no tool call"];
  if (call.writes.length === 0) return [];
  const role = call.agent?.startsWith(ROLE_PREFIX)
    ? call.agent.slice(ROLE_PREFIX.length)
    : env.GANTRY_ROLE || undefined;
  try {
    const { root, git } = await openRepo(cwd, env);
    return await refusals({ root, assets, git, role, cwd: call.cwd ?? cwd, writes: call.writes });
  } catch (error) {
    return [
      `the write cannot be judged: ${error instanceof UserError ? `${inFull(error)}; ${error.fix}` : errorText(error)}`,
    ];
  }
}

export async function hook(world: World, agent: string, { stop }: { stop?: string }): Promise<number> {
  if (stop !== undefined) return (await import("../checkout/stop.ts")).onStop(world, stop);
  const reasons = await reasonsAgainst(world, fs.readFileSync(0, "utf8"));
  if (reasons.length === 0) return EXIT.done;
  const message = `gantry: ${reasons.join("; ")}. Do not work around this. Tell the user what you need changed, and why.`;
  if (agent === "copilot") {
    world.terminal.json({ permissionDecision: "deny", permissionDecisionReason: message });
    return EXIT.done;
  }
  world.terminal.note(message);
  return REFUSED;
}
