// Runs the command of `worktree.setup`, in the sandbox.
import path from "node:path";
import { compare, readTexts } from "../../git/trees.ts";
import { inBatches } from "../../system/batches.ts";
import { UserError } from "../../system/errors.ts";
import { readEnd } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import { printable } from "../../system/text.ts";
import { runCommand, succeeded } from "../commands.ts";
import type { Policy } from "../sandbox/policy.ts";
import { NEEDS } from "../sandbox/registries.ts";
import { trustedCommit, type Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";
import { setupEnv } from "./environment.ts";
import { refuseSharedInstall } from "./python.ts";

/** How setup gets private packages: with the user's logins, with those to fill a branch's cache, from that cache, or not at all. */
export type Source = "logins" | "logins-for-cache" | "cache" | "public";

export const hasLoginsFrom = (source: Source): boolean => source === "logins" || source === "logins-for-cache";

const NEEDS_LOGIN =
  /\bE?40[134]\b|unauthori[sz]ed|authenticat|credential|\blog ?in\b|\btoken\b|no matching distribution/i;
const PACKAGES_PER_CALL = 200;

export class SetupFailed extends UserError {}

export const setupJob = (copy: Copy): string => path.join(copy.meta, "setup");

function fixFor({ settings: { withheld } }: Workspace, source: Source, wantsLogin: boolean): string {
  const usual =
    "make it work in a fresh checkout, which holds only committed files and those that worktree.copy lists; gantry doctor --fix has an agent try";
  if (withheld)
    return `${usual}. This is a stranger's code, so it got none of your files, variables and registry logins; if you trust it, verify it again with --fresh --yes`;
  if (source !== "cache" || !wantsLogin) return usual;
  return "only the base's own setup gets your registry logins, and a branch's gets what that has cached. Add a new private package on the base, or list worktree.inputs so that the base's install is kept; or give every confined process the login, by its file in sandboxPaths.read";
}

/** The first error and the end. After its error, `npm ci` prints pages of usage. */
function errorIn(output: string): string {
  const first = output.search(/^.*\berror\b/im);
  if (first === -1 || output.length - first <= 2000) return output.slice(-2000);
  const start = output.slice(first, first + 1000);
  const end = output.slice(-600);
  return `${start.replace(/\n.*$/, "")}\n[…]\n${end.replace(/^.*\n/, "")}`;
}

export async function runSetup(
  workspace: Workspace,
  copy: Copy,
  line: string,
  source: Source,
  signal: AbortSignal,
): Promise<void> {
  refuseSharedInstall(copy, line);
  const folder = setupJob(copy);
  removeTree(folder);
  const env = setupEnv(workspace, copy);
  if (source === "cache") for (const { fromCache } of NEEDS) Object.assign(env, fromCache);
  const policy: Policy = { copy, hasLogins: hasLoginsFrom(source), sealed: copy.memo.isWrong, servers: "optional" };
  await runCommand(workspace, { line, folder, cwd: copy.folder, env, leavesServices: true, policy }, signal, (ran) => {
    if (succeeded(ran)) return;
    const output = readEnd(ran.log, 64 * 1024);
    const what = `worktree.setup (${workspace.settings.config.worktree.setup ?? line}) ${ran.ending}`;
    const why = printable(errorIn(output)).trim();
    const wantsLogin = NEEDS_LOGIN.test(output);
    const details = {
      why,
      fix: ran.refused?.fix ?? fixFor(workspace, source, wantsLogin),
      remedies: ran.refused?.remedies,
    };
    const message = ran.refused ? `${what}, and ${ran.refused.reason}` : what;
    throw new SetupFailed(message, details);
  });
}

/** Caches the packages that `tree` adds to a lock file. The copy must hold the base, as this has the logins. */
export async function prefetch(workspace: Workspace, copy: Copy, tree: string, signal: AbortSignal): Promise<void> {
  const { git } = workspace.repo;
  const base = trustedCommit(workspace);
  for (const { path: file } of await compare(git, base, tree)) {
    const fetcher = NEEDS.find((each) => each.prefetch?.lock === path.basename(file))?.prefetch;
    if (!fetcher) continue;
    const texts = await readTexts(git, [`${base}:${file}`, `${tree}:${file}`]);
    const [before, after] = texts.map((text) => new Set(fetcher.packages(text ?? "")));
    const added = [...(after ?? [])].filter((each) => !before?.has(each));
    for (const args of inBatches(added, PACKAGES_PER_CALL)) {
      const command = { line: fetcher.command, args, cwd: copy.folder, env: setupEnv(workspace, copy) };
      // If one is missing, the install says so.
      await runCommand(workspace, { ...command, policy: { copy, hasLogins: true } }, signal, () => undefined);
    }
  }
}
