// The way from a repository and its configuration to its forge and its tracker.
import type { Config } from "../config/schema.ts";
import { hasForge, type State } from "../engine/state.ts";
import { Remote } from "../git/remote.ts";
import type { Forge } from "../ports/forge.ts";
import type { Patience, Site } from "../ports/hosting.ts";
import type { Tracker } from "../ports/tracker.ts";
import { Secrets } from "../secrets/secrets.ts";
import { UserError } from "../system/errors.ts";
import { shellWord } from "../system/text.ts";
import type { Services } from "./context.ts";
import type { RunFiles } from "./layout.ts";
import { maskedForge, maskedTracker } from "./publishing/masked.ts";

export type Host = Pick<Services, "repo" | "env" | "ports" | "gitSettings"> & Partial<Pick<Services, "secrets">>;

/** All that talking about one run needs. It may be a run that another process owns. */
export interface ForgeAccess extends Host, Pick<Services, "observer" | "assets"> {
  secrets: Secrets;
  state: State;
  files: RunFiles;
}

/** GitHub's rate limit resets within the hour. */
export const PATIENT: Patience = { wait: 65 * 60_000 };
/** For what can be done later, and for a command that a person waits for. */
export const BRIEF: Patience = { wait: 20_000 };

export function pushRemoteName({ gitSettings }: Pick<Host, "gitSettings">, config: Config): string {
  return (
    config.remote.push ?? (hasForge(config) ? gitSettings.get("remote.pushdefault") : undefined) ?? config.remote.name
  );
}

/** Where branches and records go: a fork, or the remote that has the base. */
export function pushRemoteOf(host: Pick<Host, "repo" | "gitSettings">, config: Config): Remote | undefined {
  const name = pushRemoteName(host, config);
  return host.gitSettings.has(`remote.${name}.url`) ? new Remote(host.repo.git, name) : undefined;
}

async function urlsOf({ gitSettings, repo }: Host, name: string): Promise<string[]> {
  const url = gitSettings.get(`remote.${name}.url`);
  if (url === undefined) return [];
  const isRewritten = [...gitSettings].some(([key, prefix]) => key.endsWith(".insteadof") && url.startsWith(prefix));
  return isRewritten ? [url, await repo.git(["remote", "get-url", "--", name])] : [url];
}

async function siteOf(host: Host, config: Config): Promise<Site> {
  const push = pushRemoteName(host, config);
  const fork = push === config.remote.name ? [] : await urlsOf(host, push);
  const { GIT_SSH_COMMAND, GIT_SSH } = host.env;
  const sshCommand = GIT_SSH_COMMAND ?? host.gitSettings.get("core.sshcommand") ?? (GIT_SSH && shellWord(GIT_SSH));
  return { config, env: host.env, remote: await urlsOf(host, config.remote.name), fork, sshCommand };
}

export async function forgeOf(host: Host, config: Config, patience: Patience): Promise<Forge> {
  const forge = (await host.ports.hosting()).forge(await siteOf(host, config), patience);
  if (forge) return maskedForge(forge, host.secrets ?? new Secrets(host.env));
  throw new UserError("this repository has no forge that gantry can talk to", {
    fix: "set forge.type in .gantry/config.yaml to github, gitlab, gitea or azure",
  });
}

export async function trackerOf(host: Host, config: Config, patience: Patience): Promise<Tracker> {
  const tracker = (await host.ports.hosting()).tracker(await siteOf(host, config), patience);
  if (tracker) return maskedTracker(tracker, host.secrets ?? new Secrets(host.env));
  throw new UserError("this repository has no tracker that gantry can talk to", {
    fix: "set forge.type in .gantry/config.yaml to github, gitlab, gitea or azure, or set tracker.type to jira or linear",
  });
}

export const withForge = (config: Config, type: Config["forge"]["type"]): Config => ({
  ...config,
  forge: { ...config.forge, type },
});

/** The configuration with a forge named: its own, or the one that the remote is on. */
export async function detectForge(host: Host, config: Config): Promise<Config> {
  if (config.forge.type !== undefined) return config;
  const site = await siteOf(host, config);
  const isHosted = config.forge.url !== undefined || site.remote.some((url) => !/^(file:|[./])/.test(url));
  return withForge(
    config,
    (isHosted && config.remote.branch !== false && (await (await host.ports.hosting()).detect(site))) || "local",
  );
}
