// Whether the packages that are installed in the checkout may stand for a setup of each copy.
import path from "node:path";
import { purposeOf } from "../../../config/detect/work.ts";
import { type Config, hasServers } from "../../../config/schema.ts";
import type { Diff } from "../../../git/diff.ts";
import type { Repo } from "../../../git/repo.ts";
import { readIfThere } from "../../../system/files.ts";
import { installedFor, isTestRequirements } from "../../../toolchains/all.ts";
import { callsIn, loadShell } from "../../../toolchains/syntax/shell.ts";
import { installedFolders, installedIn } from "../../../workspace/copies/borrowed.ts";
import { isInstallInput } from "../../../workspace/copies/shared-install.ts";

/** Calls that belong to an install, and make nothing from the project's code. */
const AROUND_INSTALL = /^(?:cd|echo|true)\b|-m venv\b/;

export type QuickStart = { borrowed: string[]; isWary: boolean } | { why: string };

/** Undefined if there are none to use. */
export async function quickStart(repo: Repo, config: Config, diff: Diff): Promise<QuickStart | undefined> {
  const borrowed = await installedFolders(repo);
  const { setup = "", services, teardown } = config.worktree;
  const paths = await diff.paths();
  const isOutside = borrowed.length === 0;
  if (isOutside && (setup === "" || !paths.some((file) => installedFor(file)?.mayBeOutside))) return undefined;
  if (hasServers(config) || (services ?? teardown) !== undefined) return { why: "its tests have servers or services" };
  // The base would fail for the head's packages, and that would pass for a proof.
  const input = paths.find((file) => isInstallInput(file) || isTestRequirements(file));
  if (input !== undefined) return { why: `the change edits ${input}` };
  for (const folder of borrowed) {
    const lock = installedIn(folder)?.outdatedBy?.((file) => readIfThere(path.join(repo.root, folder, file)));
    if (lock !== undefined) return { why: `${folder} has packages that ${lock} does not list` };
  }
  await loadShell();
  const setupBuilds = callsIn(setup).some(({ text }) => purposeOf(text) !== "install" && !AROUND_INSTALL.test(text));
  // Out there, gantry cannot look for a second copy of the project.
  return { borrowed, isWary: setupBuilds || isOutside };
}
