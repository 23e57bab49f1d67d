// Who made a pull request.
import type { Subject } from "./check.ts";
import { proofTable } from "./text/proof-table.ts";

/** Its commits have roles, and it is on a run's branch or shows a proof table. */
export async function isGantrys({ guarded, diff, pr, config }: Subject): Promise<boolean> {
  if (guarded) return true;
  const hasPrefix = config.branchPrefix !== "" && pr.headBranch?.startsWith(config.branchPrefix) === true;
  if (!hasPrefix && !(pr.body && proofTable(pr.body).length > 0)) return false;
  return !diff || (await diff.commits()).some(({ roles }) => roles.length > 0);
}

export function isBot({ config }: Subject, names: readonly string[]): boolean {
  const listed = config.rules.bots.map((name) => name.toLowerCase());
  return names.some((name) => /\[bot\](?:@|$)/i.test(name) || listed.includes(name.toLowerCase()));
}
