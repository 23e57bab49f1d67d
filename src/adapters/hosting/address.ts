// From a git remote's URL to a repository on a forge.
import { execFileSync } from "node:child_process";
import type { Site } from "../../ports/hosting.ts";
import type { Env } from "../../system/env.ts";
import { UserError } from "../../system/errors.ts";

export interface Address {
  /** The forge's address in a browser, with no slash at its end. */
  url: string;
  /** The repository's path under it. */
  repo: string;
  /** The host's name may be an alias, and so belong to a stranger. */
  isGuessed?: boolean;
}

export interface Place extends Address {
  /** The path of the fork that has the branches. */
  fork: string | undefined;
}

const SCP = /^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)(.+)$/;

const PUBLIC =
  /^((ssh\.)?github\.com|(altssh\.)?gitlab\.com|codeberg\.org|(ssh\.)?dev\.azure\.com|.+\.visualstudio\.com)$/i;

type Ssh = Pick<Site, "env" | "sshCommand">;

/** Any name can be an alias in the SSH configuration, as `github.work` is. Undefined if ssh does not tell. */
function sshHost(alias: string, { env, sshCommand = "ssh" }: Ssh): string | undefined {
  if (PUBLIC.test(alias) || /^[\d.]+$/.test(alias)) return alias;
  if (alias.startsWith("-")) return undefined;
  try {
    // Through the shell, as git runs it, since it may name another configuration file.
    const args = ["-c", `${sshCommand} -G "$1"`, "sh", alias];
    const settings = execFileSync("/bin/sh", args, { env, encoding: "utf8", stdio: "pipe", timeout: 5000 });
    return /^hostname (.+)$/m.exec(settings)?.[1];
  } catch {
    return undefined;
  }
}

/** Undefined for a remote that is a folder. */
export function parseRemote(remote: string, ssh: Ssh): Address | undefined {
  const url = URL.parse(remote.replace(SCP, "ssh://$1/$2"));
  if (!url || !/^(https?|ssh|git|git\+ssh):$/.test(url.protocol)) return undefined;
  const repo = decodeURI(url.pathname).replace(/^\/+|(\.git)?\/*$/g, "");
  if (url.protocol.startsWith("http")) return { url: url.origin, repo };

  const resolved = sshHost(url.hostname, ssh);
  const host = (resolved ?? url.hostname).toLowerCase();
  const [, organisation, project, name] = /^v3\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(repo) ?? [];
  return /^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(host) && name !== undefined
    ? { url: "https://dev.azure.com", repo: `${organisation ?? ""}/${project ?? ""}/_git/${name}` }
    : {
        url: `https://${host.replace(/^(ssh|altssh)\.(?=git(hub|lab)\.com$)/, "")}`,
        repo,
        isGuessed: resolved === undefined,
      };
}

/** The first address among a remote's URLs. */
function addressOf(urls: readonly string[], ssh: Ssh): Address | undefined {
  const [written, rewritten] = urls.map((each) => parseRemote(each, ssh));
  // `insteadOf` makes aliases too, and mirrors, which only the host's name tells apart.
  const isAlias = written && rewritten && written.url !== rewritten.url && !PUBLIC.test(new URL(written.url).hostname);
  return isAlias ? { ...written, isGuessed: true } : (written ?? rewritten);
}

export function isNamedIn(env: Env, variables: readonly string[], host: string): boolean {
  return variables.some((name) => env[name]?.replace(/^\w+:\/\/|\/.*$/g, "").toLowerCase() === host);
}

/** The variables in which each forge's own tools expect the name of a server. */
export const HOST_VARIABLES = {
  github: ["GH_HOST", "GITHUB_SERVER_URL"],
  gitlab: ["GITLAB_HOST", "CI_SERVER_URL"],
  gitea: ["GITEA_SERVER_URL"],
  azure: [],
} as const;

/** Whether the user has said where the forge is, in the configuration or in a variable. */
export function isNamed({ config: { forge }, env }: Site, url: string): boolean {
  const variables = forge.type === undefined || forge.type === "local" ? [] : HOST_VARIABLES[forge.type];
  return (forge.url ?? forge.api) !== undefined || isNamedIn(env, variables, new URL(url).host);
}

export function placeOf(site: Site): Place {
  const { remote, fork } = site;
  const { forge } = site.config;
  const found = addressOf(remote, site);
  const url = forge.url?.replace(/\/+$/, "") ?? found?.url;
  // A forge that is served under a path has that path in its remotes too.
  const prefix = `${URL.parse(url ?? "")?.pathname.slice(1) ?? ""}/`;
  const within = (path: string | undefined): string | undefined =>
    path?.startsWith(prefix) ? path.slice(prefix.length) : path;
  const repo = forge.repo ?? within(found?.repo);
  if (url === undefined || !repo?.includes("/")) {
    throw new UserError(`gantry cannot tell which repository on ${forge.type ?? "the forge"} this is`, {
      why: remote.length === 0 ? "it has no remote" : "the remote's URL does not name one",
      fix: "add the remote, or set forge.url and forge.repo in .gantry/config.yaml",
    });
  }
  // Every client starts here, so no forge's token is sent to such a host.
  if (found?.isGuessed && !isNamed(site, url)) {
    throw new UserError(`gantry cannot tell whether the forge is at ${url}, and sends no token there`, {
      why: "the remote's host may be an alias: ssh -G does not answer for it, or git's insteadOf rewrites it",
      fix: "set forge.url in .gantry/config.yaml to the forge's address",
    });
  }
  const forked = within(addressOf(fork, site)?.repo);
  return { url, repo, fork: forked?.toLowerCase() === repo.toLowerCase() ? undefined : forked };
}

export const configuredApi = ({ config }: Site): string | undefined => config.forge.api?.replace(/\/+$/, "");

export const inPath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");
