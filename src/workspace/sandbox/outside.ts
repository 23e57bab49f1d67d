import { hasServers } from "../../config/schema.ts";
import { hasOwnLoopback } from "../servers/beside.ts";
import type { Workspace } from "../workspace.ts";
import { chooseSandbox } from "./choose.ts";

/** Whether the commands of two copies may reach the same service, such as a database on this machine. */
export async function mayShareService(workspace: Workspace): Promise<boolean> {
  const { config, allowedHosts } = workspace.settings;
  const { services, teardown, env, copy } = config.worktree;
  const { network } = config;
  if ((services ?? teardown) !== undefined || network === "open" || [network.allow, allowedHosts].flat().length > 0)
    return true;
  // With servers in the copy, no port that a variable or a copied file names is opened.
  return hasServers(config)
    ? !hasOwnLoopback(config, await chooseSandbox(workspace, config))
    : [env, copy].flat().length > 0;
}
