import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Person } from "../../ports/thread.ts";
import { basic, bearer, fromEnv } from "../hosting/ask.ts";
import { Api, type Query } from "../http/api.ts";
import { text } from "../http/shapes.ts";
import { toDocument, toWiki } from "./documents.ts";

/** Cloud and Data Center differ in their API's version, their rich text, and how they name a user. */
interface Edition {
  isCloud: boolean;
  rest: string;
  richText: (markdown: string) => unknown;
}

export interface Jira {
  api: Api;
  url: string;
  edition: () => Promise<Edition>;
}

export const person = z
  .object({ accountId: text, name: text, displayName: text })
  .nullish()
  .transform((user): Person => ({
    id: user?.accountId || user?.name || "",
    name: user?.name || user?.displayName || "anonymous",
  }));

/** Every page of a list that counts with `startAt` and `total`. */
export async function counted<T>(
  api: Api,
  path: string,
  key: string,
  entry: z.ZodType<T>,
  query?: Query,
): Promise<T[]> {
  const page = z.looseObject({ total: z.number() }).transform(({ total, ...rest }) => ({ total, entries: rest[key] }));
  const all: T[] = [];
  for (;;) {
    const { total, entries } = await api.get(
      path,
      page.pipe(z.object({ total: z.number(), entries: z.unknown().pipe(z.array(entry)) })),
      { ...query, startAt: all.length, maxResults: 100 },
    );
    all.push(...entries);
    if (entries.length === 0 || all.length >= total) return all;
  }
}

export function connect(site: Site, patience: Patience): Jira {
  const url = (site.config.tracker?.url ?? "").replace(/\/+$/, "");
  const api = new Api(
    {
      name: "Jira",
      root: site.config.tracker?.api?.replace(/\/+$/, "") ?? url,
      // Cloud answers a token that has expired as it answers a stranger: with 200, and with nothing found.
      statusOf: ({ headers }) =>
        /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/.test(headers.get("x-seraph-loginreason") ?? "") ? 401 : undefined,
      loginFix:
        "set JIRA_EMAIL and JIRA_API_TOKEN, and for a token with scopes set tracker.api to https://api.atlassian.com/ex/jira/<cloudId>; on Data Center, set only JIRA_API_TOKEN, to a personal access token",
      login() {
        const token = fromEnv(site.env, "JIRA_API_TOKEN", "JIRA_TOKEN");
        const user = fromEnv(site.env, "JIRA_EMAIL", "JIRA_USER_EMAIL", "JIRA_USERNAME", "JIRA_USER");
        return Promise.resolve(token !== undefined && user !== undefined ? basic(user, token) : bearer(token));
      },
    },
    site,
    patience,
  );
  const edition = (): Promise<Edition> =>
    api.remember("edition", async () => {
      const { deploymentType } = await api.get("/rest/api/2/serverInfo", z.object({ deploymentType: text }));
      return deploymentType === "Cloud"
        ? { isCloud: true, rest: "/rest/api/3", richText: toDocument }
        : { isCloud: false, rest: "/rest/api/2", richText: toWiki };
    });
  return { api, url, edition };
}
