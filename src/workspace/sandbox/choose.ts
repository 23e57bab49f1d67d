import type { Config } from "../../config/schema.ts";
import type { Harness } from "../../ports/harness.ts";
import type { NoSandbox, Sandbox } from "../../ports/sandbox.ts";
import { UserError } from "../../system/errors.ts";
import type { Workspace } from "../workspace.ts";

type Machine = Pick<Workspace, "env" | "ports">;

const found = new WeakMap<object, Promise<Sandbox | NoSandbox>>();

/** Tried once in a process. */
export function findSandbox({ env, ports }: Machine): Promise<Sandbox | NoSandbox> {
  const sandbox = found.get(ports) ?? ports.sandbox(env);
  found.set(ports, sandbox);
  return sandbox;
}

/** The sandbox that this configuration gets on this machine. Throws if it requires one and there is none. */
export async function chooseSandbox(
  machine: Machine,
  config: Config,
  warn?: (text: string) => void,
): Promise<Sandbox | undefined> {
  if (config.sandbox === "off") return undefined;
  const sandbox = await findSandbox(machine);
  if ("confine" in sandbox) return sandbox;
  if (config.sandbox === "required")
    throw new UserError("the configuration requires a sandbox, and this machine has none", sandbox);
  warn?.(`agents, setup, checks and proofs run without a sandbox, since ${sandbox.why}. To get one, ${sandbox.fix}`);
  return undefined;
}

/** An agent that falls back on a sandbox of its own could not even read a file, in a turn that is paid for. */
export async function checkOwnSandbox(machine: Machine, config: Config, harness: Harness): Promise<void> {
  if (!harness.hasOwnSandbox || config.sandbox === "off") return;
  const sandbox = await findSandbox(machine);
  if ("confine" in sandbox || !sandbox.isForbidden) return;
  throw new UserError(`${harness.title} cannot work here, since its own sandbox would fail as gantry's does`, {
    why: sandbox.why,
    fix: `${sandbox.fix}; or set \`sandbox: off\` in .gantry/config.yaml, which lets it run with your rights`,
  });
}
