// Whether the packages that are installed in the checkout may stand for a setup of each copy.
import { purposeOf } from "../../../config/detect/work.ts";
import { type Config, hasServers } from "../../../config/schema.ts";
import type { Diff } from "../../../git/diff.ts";
import type { Repo } from "../../../git/repo.ts";
import { isTestRequirements } from "../../../toolchains/all.ts";
import { callsIn, loadShell } from "../../../toolchains/syntax/shell.ts";
import { installedFolders } from "../../../workspace/copies/borrowed.ts";
import { isInstallInput } from "../../../workspace/copies/shared-install.ts";

/** Calls that belong to an install, and make nothing from the project's code. */
const AROUND_INSTALL = /^(?:cd|echo|true)\b|-m venv\b/;

export type QuickStart = { borrowed: string[]; setupBuilds: boolean } | { why: string };

/** Undefined if the checkout has none. */
export async function quickStart(repo: Repo, config: Config, diff: Diff): Promise<QuickStart | undefined> {
  const borrowed = await installedFolders(repo);
  const { setup = "", services, teardown } = config.worktree;
  if (borrowed.length === 0) return undefined;
  if (hasServers(config) || (services ?? teardown) !== undefined) return { why: "its tests have servers or services" };
  // The base would fail for the head's packages, and that would pass for a proof.
  const input = (await diff.paths()).find((file) => isInstallInput(file) || isTestRequirements(file));
  if (input !== undefined) return { why: `the change edits ${input}` };
  await loadShell();
  const setupBuilds = callsIn(setup).some(({ text }) => purposeOf(text) !== "install" && !AROUND_INSTALL.test(text));
  return { borrowed, setupBuilds };
}
