import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Person } from "../../ports/thread.ts";
import { UserError } from "../../system/errors.ts";
import { configuredApi, inPath, placeOf } from "../hosting/address.ts";
import { ask, basic, bearer, fromEnv } from "../hosting/ask.ts";
import { Api, unless } from "../http/api.ts";
import { text, under } from "../http/shapes.ts";

export interface Azure {
  /** Its root is the organisation, or a server's collection. */
  api: Api;
  /** The organisation's address in a browser. */
  url: string;
  projectName: string;
  /** The project's path under the root. */
  project: string;
  name: string;
  /** The API path of the fork that has the branches. */
  fork: string | undefined;
  me: () => Promise<Person>;
  canWrite: (person: Person) => Promise<boolean | undefined>;
}

/** Azure DevOps's own id in Microsoft Entra. */
const RESOURCE = "499b84ac-1321-427f-aa17-267ca6975798";
export const preview = (revision: number): { "api-version": string } => ({ "api-version": `7.1-preview.${revision}` });

export const person = z
  .object({ id: z.string(), uniqueName: text, displayName: text })
  .transform(({ id, uniqueName, displayName }): Person => ({ id, name: uniqueName || displayName }));

function split(url: string, repo: string): { collection: string; project: string; name: string } {
  const [before = "", name] = repo.split("/_git/");
  if (name === undefined) {
    throw new UserError(`${repo} is not the path of a repository on Azure DevOps`, {
      fix: "set forge.repo to organisation/project/_git/name",
    });
  }
  const parts = before.split("/");
  // A repository that is named after its project may leave the project out.
  const isShort = parts.length === 1 && url === "https://dev.azure.com";
  const project = isShort ? name : (parts.pop() ?? name);
  return { collection: parts.map((part) => `/${inPath(part)}`).join(""), project, name };
}

export const repositoryPath = (project: string, name: string): string =>
  `/${inPath(project)}/_apis/git/repositories/${inPath(name)}`;

/** These lists take `$skip`, and name no next page. */
export async function skipping<T>(api: Api, path: string, entry: z.ZodType<T>, query: object = {}): Promise<T[]> {
  const all: T[] = [];
  for (let count = 0; count < 100; count += 1) {
    const page = await api.get(path, under("value", entry), { ...query, $top: 100, $skip: all.length });
    all.push(...page);
    if (page.length < 100) break;
  }
  return all;
}

export function connect(site: Site, patience: Patience): Azure {
  const { env } = site;
  const place = placeOf(site);
  const { collection, project, name } = split(place.url, place.repo);
  const url = place.url + collection;
  const api = new Api(
    {
      name: "Azure DevOps",
      root: configuredApi(site) ?? url,
      query: { "api-version": "7.1" },
      headers: { "x-tfs-fedauthredirect": "Suppress" },
      loginFix:
        "run az login, or set AZURE_DEVOPS_EXT_PAT to a token that can write code, statuses, builds and work items, and read teams",
      async login() {
        const token = fromEnv(env, "AZURE_DEVOPS_EXT_PAT", "AZURE_DEVOPS_TOKEN");
        if (token !== undefined) return basic("", token);
        const args = [
          "account",
          "get-access-token",
          "--resource",
          RESOURCE,
          "--query",
          "accessToken",
          "--output",
          "tsv",
        ];
        return bearer(fromEnv(env, "SYSTEM_ACCESSTOKEN") ?? (await ask(env, "az", ...args)));
      },
    },
    site,
    patience,
  );

  const connection = z.object({ authenticatedUser: z.object({ id: z.string(), providerDisplayName: text }) });
  const me = (): Promise<Person> =>
    api.remember("me", async () => {
      const { id, providerDisplayName } = (await api.get("/_apis/connectionData", connection, preview(1)))
        .authenticatedUser;
      return { id, name: providerDisplayName };
    });

  // No request tells another user's rights. The project's teams are its Contributors, unless somebody has changed that.
  const teamMembers = async (): Promise<string[]> => {
    const teams = `/_apis/projects/${inPath(project)}/teams`;
    const members: string[] = [];
    for (const { id } of await skipping(api, teams, z.object({ id: z.string() })))
      members.push(
        ...(await skipping(api, `${teams}/${id}/members`, z.object({ identity: person }))).map(
          ({ identity }) => identity.id,
        ),
      );
    return members;
  };
  const canWrite = async ({ id }: Person): Promise<boolean | undefined> =>
    (await api.remember("teams", () => teamMembers().catch(unless(401, 403))))?.includes(id);

  const forked = place.fork === undefined ? undefined : split(place.url, place.fork);
  const fork = forked && repositoryPath(forked.project, forked.name);
  return { api, url, projectName: project, project: `/${inPath(project)}`, name, fork, me, canWrite };
}
