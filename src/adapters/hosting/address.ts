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
}

export interface Place extends Address {
  /** The path of the fork that has the branches. */
  fork: string | undefined;
}

const SCP = /^(?:[^@/]+@)?([^:/]{2,}):(?!\/\/)(.+)$/;

/** People with two accounts give the host an alias in their SSH configuration. */
function sshHost(alias: string, env: Env): string {
  if (/\.[a-z]+$|^[\d.]+$/i.test(alias) || alias.startsWith("-")) return alias;
  try {
    const settings = execFileSync("ssh", ["-G", alias], { env, encoding: "utf8", stdio: "pipe", timeout: 5000 });
    return /^hostname (.+)$/m.exec(settings)?.[1] ?? alias;
  } catch {
    return alias;
  }
}

/** Undefined for a remote that is a folder. */
export function parseRemote(remote: string, env: Env): Address | undefined {
  const url = URL.parse(remote.replace(SCP, "ssh://$1/$2"));
  if (!url || !/^(https?|ssh|git|git\+ssh):$/.test(url.protocol)) return undefined;
  const repo = decodeURI(url.pathname).replace(/^\/+|(\.git)?\/*$/g, "");
  if (url.protocol.startsWith("http")) return { url: url.origin, repo };

  const host = sshHost(url.hostname, env).toLowerCase();
  const [, organisation, project, name] = /^v3\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(repo) ?? [];
  return /^(ssh\.dev\.azure|vs-ssh\.visualstudio)\.com$/.test(host) && name !== undefined
    ? { url: "https://dev.azure.com", repo: `${organisation ?? ""}/${project ?? ""}/_git/${name}` }
    : { url: `https://${host.replace(/^(ssh|altssh)\.(?=git(hub|lab)\.com$)/, "")}`, repo };
}

export function placeOf({ config: { forge }, remote, fork, env }: Site): Place {
  const first = (urls: string[]): Address | undefined => urls.map((each) => parseRemote(each, env)).find(Boolean);
  const found = first(remote);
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
  const forked = within(first(fork)?.repo);
  return { url, repo, fork: forked?.toLowerCase() === repo.toLowerCase() ? undefined : forked };
}

export const configuredApi = ({ config }: Site): string | undefined => config.forge.api?.replace(/\/+$/, "");

export const inPath = (path: string): string => path.split("/").map(encodeURIComponent).join("/");
