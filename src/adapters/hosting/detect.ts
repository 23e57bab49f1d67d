import type { ForgeType, Site } from "../../ports/hosting.ts";
import type { Env } from "../../system/env.ts";
import { send, Setback } from "../http/send.ts";
import { HOST_VARIABLES, isNamedIn, parseRemote, type Address } from "./address.ts";

const HOSTS: [keyof typeof HOST_VARIABLES, RegExp][] = [
  ["github", /^github\.|\.ghe\.com$/],
  ["gitlab", /^gitlab\./],
  ["gitea", /^(gitea|forgejo)\.|^codeberg\.org$/],
  ["azure", /^dev\.azure\.com$|\.visualstudio\.com$/],
];

function byName({ url, repo }: Address, env: Env): ForgeType | undefined {
  const { host, hostname } = new URL(url);
  if (repo.includes("/_git/")) return "azure";
  return HOSTS.find(([type, pattern]) => pattern.test(hostname) || isNamedIn(env, HOST_VARIABLES[type], host))?.[0];
}

/** Asks the remote's own host, with no token. Each forge gives itself away even where it wants a login. */
async function byReply({ url }: Address, env: Env): Promise<ForgeType | undefined> {
  const probe = async (type: ForgeType, path: string, sign: RegExp): Promise<ForgeType | undefined> => {
    const request = { method: "GET", url: new URL(url + path), headers: {}, repeatable: false, timeout: 3000 };
    const reply = await send(request, env, { wait: 0 }).catch((error: unknown) => {
      if (!(error instanceof Setback)) throw error;
    });
    return reply && sign.test(`${[...reply.headers.keys()].join(" ")}\n${reply.text}`) ? type : undefined;
  };
  const found = await Promise.all([
    probe("github", "/api/v3/meta", /^.*x-github-/),
    probe("gitlab", "/api/v4/version", /^.*x-gitlab-/),
    probe("gitea", "/api/v1/version", /\n\{"version":|Only signed in user is allowed to call APIs/),
  ]);
  return found.find(Boolean);
}

export async function detect(site: Site): Promise<ForgeType | undefined> {
  const { remote, env, config } = site;
  const given = config.forge.url?.replace(/\/+$/, "");
  const addresses = remote.flatMap((each) => parseRemote(each, site) ?? []);
  const candidates =
    given === undefined ? addresses : [{ url: given, repo: config.forge.repo ?? addresses[0]?.repo ?? "" }];
  const last = candidates.at(-1);
  return candidates.map((address) => byName(address, env)).find(Boolean) ?? (last && (await byReply(last, env)));
}
