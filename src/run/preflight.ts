// What would stop a run after its first paid turn is found here, before anything is changed.
import type { Config } from "../config/schema.ts";
import { wantsSigning, writeCommit } from "../git/commits.ts";
import type { Git } from "../git/git.ts";
import { UserError } from "../system/errors.ts";
import { hasLoneTeardown, LONE_TEARDOWN, refuseMisplacedServices } from "../workspace/copies/misplaced.ts";
import { chooseSandbox } from "../workspace/sandbox/choose.ts";
import { repoHome } from "../workspace/workspace.ts";
import type { Services } from "./context.ts";

const OLDEST_GIT = [2, 38] as const;

export async function checkMachine(services: Services, config: Config, warn: (text: string) => void): Promise<void> {
  repoHome(services);
  // A runner's machine sees to its own sandbox.
  const isLocal = (config.runner?.type ?? "local") === "local";
  const [, sandbox] = await Promise.all([
    checkGit(services.repo.git),
    isLocal && chooseSandbox(services, config, warn),
  ]);
  if (!sandbox) return;
  await refuseMisplacedServices(config);
  if (hasLoneTeardown(config)) warn(`${LONE_TEARDOWN.detail}; ${LONE_TEARDOWN.fix}`);
}

/** Gives git's version. */
export async function checkGit(git: Git): Promise<string> {
  const [version, identity] = await Promise.all([git(["version"]), git.attempt(["var", "GIT_COMMITTER_IDENT"])]);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major < OLDEST_GIT[0] || (major === OLDEST_GIT[0] && minor < OLDEST_GIT[1])) {
    throw new UserError(`${version} is too old`, {
      why: "it cannot merge without a checkout",
      fix: `install git ${OLDEST_GIT.join(".")} or later`,
    });
  }
  if (identity.code !== 0) {
    throw new UserError("git does not know who you are, and gantry commits in your name", {
      fix: 'run: git config --global user.name "Your Name" && git config --global user.email you@example.com',
    });
  }
  return version;
}

export async function checkSigning({ repo, gitSettings }: Services, commit: string): Promise<void> {
  if (wantsSigning(gitSettings))
    await writeCommit(repo.git, { tree: `${commit}^{tree}`, parents: [], message: "Signing test\n" }, true);
}
