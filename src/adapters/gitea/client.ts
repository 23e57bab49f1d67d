import path from "node:path";
import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Env } from "../../system/env.ts";
import { readIfThere } from "../../system/files.ts";
import { yamlValue } from "../../tickets/yaml.ts";
import type { IssueHost } from "../github/issue-thread.ts";
import { configuredApi, placeOf, type Place } from "../hosting/address.ts";
import { fromEnv } from "../hosting/ask.ts";
import { Api, unless } from "../http/api.ts";
import { listOf } from "../http/shapes.ts";

export interface Gitea extends IssueHost {
  place: Place;
}

const teaConfig = z.object({ logins: z.array(z.object({ url: z.string(), token: z.string().optional() })) });

/** `tea` has no command that prints its token. */
function teaToken(env: Env, url: string): string | undefined {
  const home = env.HOME ?? "/";
  const folders = [env.XDG_CONFIG_HOME || path.join(home, ".config"), path.join(home, "Library/Application Support")];
  return folders
    .flatMap(
      (folder) =>
        teaConfig.safeParse(yamlValue(readIfThere(path.join(folder, "tea/config.yml")) ?? "")).data?.logins ?? [],
    )
    .find((login) => login.url.replace(/\/+$/, "") === url)?.token;
}

const user = z.object({ login: z.string() });
const WRITES = ["write", "admin", "owner"];

/** Only a repository's administrators may ask about others. Anybody may ask who can be given an issue. */
async function isAssignable(api: Api, repo: string, login: string): Promise<boolean | undefined> {
  const assignees = await api.get(`${repo}/assignees`, listOf(user));
  if (!assignees.some((each) => each.login === login)) return false;
  // Besides writers, that list has the teams that only read. A user's own repository has no teams, and answers 405.
  const team = z.object({ permission: z.string(), units_map: z.record(z.string(), z.string()).nullish() });
  const teams = await api.get(`${repo}/teams`, listOf(team)).catch(unless(405));
  const allWrite = teams?.every(({ permission, units_map }) => WRITES.includes(units_map?.["repo.code"] ?? permission));
  return allWrite === false ? undefined : true;
}

export function connect(site: Site, patience: Patience): Gitea {
  const place = placeOf(site);
  const repo = `/repos/${place.repo}`;
  const api = new Api(
    {
      name: "Gitea",
      root: configuredApi(site) ?? `${place.url}/api/v1`,
      pageSize: { limit: 50 },
      loginFix: "run tea login add, or set GITEA_TOKEN to a token that can write repository and issue, and read user",
      login() {
        const token =
          fromEnv(site.env, "GITEA_TOKEN", "FORGEJO_TOKEN", "GITEA_SERVER_TOKEN") ?? teaToken(site.env, place.url);
        return Promise.resolve(token ? `token ${token}` : undefined);
      },
    },
    site,
    patience,
  );
  const permissionOf = async (login: string): Promise<boolean> => {
    const path = `${repo}/collaborators/${encodeURIComponent(login)}/permission`;
    return WRITES.includes(
      (await api.get(path, z.object({ permission: z.string() })).catch(unless(404)))?.permission ?? "",
    );
  };
  return {
    api,
    place,
    me: () => api.remember("me", async () => (await api.get("/user", user)).login),
    canWrite: ({ id }) =>
      api.remember(
        `write ${id}`,
        async () => (await permissionOf(id).catch(unless(403))) ?? isAssignable(api, repo, id).catch(unless(403, 404)),
      ),
  };
}
