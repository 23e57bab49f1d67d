import * as z from "zod";
import { type Patience, ServiceError, type Site } from "../../ports/hosting.ts";
import type { Person } from "../../ports/thread.ts";
import { configuredApi, isNamed, type Place, placeOf } from "../hosting/address.ts";
import { ask, bearer, fromEnv } from "../hosting/ask.ts";
import { Api, unless } from "../http/api.ts";
import type { IssueHost } from "./issue-thread.ts";

export interface GitHub extends IssueHost {
  place: Place;
  /** The root for files that are uploaded. */
  uploads: string;
  /** Undefined for an app's token, such as a workflow's. */
  user: () => Promise<string | undefined>;
  graphql<T>(query: string, variables: object, schema: z.ZodType<T>): Promise<T>;
}

function rootOf({ url }: Place): string {
  const { host, protocol } = new URL(url);
  return host === "github.com" || host.endsWith(".ghe.com") ? `${protocol}//api.${host}` : `${url}/api/v3`;
}

export function connect(site: Site, patience: Patience): GitHub {
  const { env } = site;
  const place = placeOf(site);
  const { host } = new URL(place.url);
  const root = configuredApi(site) ?? rootOf(place);
  // The usual variables may hold a token for github.com. Another server gets it only if the user has named that server.
  const takesUsual = !root.endsWith("/api/v3") || isNamed(site, place.url);
  const usual = (): string | undefined => (takesUsual ? fromEnv(env, "GH_TOKEN", "GITHUB_TOKEN") : undefined);
  const cli = (): Promise<string | undefined> => ask(env, "gh", "auth", "token", "--hostname", host);
  const token = async (): Promise<string | undefined> =>
    root.endsWith("/api/v3")
      ? (fromEnv(env, "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN") ?? (await cli()) ?? usual())
      : (usual() ?? (await cli()));
  const loginFix = `run gh auth login --hostname ${host}, or set ${takesUsual ? "GH_TOKEN" : "GH_ENTERPRISE_TOKEN"} to a token that can write contents, pull requests, issues, commit statuses and actions, and, for an app, read checks`;
  const api = new Api(
    {
      name: "GitHub",
      root,
      loginFix,
      pageSize: { per_page: 100 },
      headers: { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" },
      login: async () => bearer(await token()),
    },
    site,
    patience,
  );

  async function graphql<T>(query: string, variables: object, schema: z.ZodType<T>): Promise<T> {
    const reply = z.union([
      z.object({ errors: z.array(z.object({ message: z.string() })).min(1) }),
      z.object({ data: schema }),
    ]);
    const result = await api.post(`${root.replace(/\/v3$/, "")}/graphql`, { query, variables }, reply, {
      repeatable: true,
    });
    if ("data" in result) return result.data;
    const why = result.errors.map(({ message }) => message).join("; ");
    throw new ServiceError("GitHub refused a GraphQL request", { why, fix: loginFix });
  }

  const account = z.object({ login: z.string() });
  const user = (): Promise<string | undefined> =>
    api.remember("user", async () => (await api.get("/user", account).catch(unless(403)))?.login);
  const me = (): Promise<string> =>
    api.remember(
      "me",
      async () =>
        (await user()) ?? (await graphql("query { viewer { login } }", {}, z.object({ viewer: account }))).viewer.login,
    );

  const canWrite = ({ id }: Person): Promise<boolean | undefined> =>
    api.remember(`write ${id}`, async () => {
      const path = `/repos/${place.repo}/collaborators/${encodeURIComponent(id)}/permission`;
      try {
        const found = await api.get(path, z.object({ permission: z.string() })).catch(unless(404));
        return found?.permission === "write" || found?.permission === "admin";
      } catch (error) {
        // Only those who can push may ask.
        unless(403)(error);
        return place.repo.toLowerCase().startsWith(`${id.toLowerCase()}/`) || undefined;
      }
    });

  const uploads = root.replace("//api.", "//uploads.").replace(/\/api\/v3$/, "/api/uploads");
  return { api, place, uploads, graphql, user, me, canWrite };
}
