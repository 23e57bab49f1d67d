import * as z from "zod";
import { type Patience, ServiceError, type Site } from "../../ports/hosting.ts";
import type { Person } from "../../ports/thread.ts";
import { parseJson } from "../../system/fenced.ts";
import { bearer, fromEnv } from "../hosting/ask.ts";
import { Api } from "../http/api.ts";
import type { Reply } from "../http/send.ts";
import { text } from "../http/shapes.ts";

export interface Linear {
  api: Api;
  /** The origin that serves its uploads. */
  uploads: string;
  query: <T>(text: string, variables: object, schema: z.ZodType<T>) => Promise<T>;
  /** Sent once. `text` has one mutation, which selects `success`. */
  mutate: (text: string, variables: object) => Promise<void>;
  /** Every entry of a connection. `text` takes `$after`, and `keys` lead to the connection in its reply. */
  pages: <T>(text: string, variables: object, keys: string[], entry: z.ZodType<T>) => Promise<T[]>;
}

const MAX_PAGES = 100;

export const PAGE = "pageInfo { hasNextPage endCursor }";
export const USER = "{ id displayName }";

/** Null for what an integration or somebody outside the workspace did. */
export const person = z
  .object({ id: z.string(), displayName: z.string() })
  .nullish()
  .transform((user): Person => ({ id: user?.id ?? "", name: user?.displayName ?? "somebody outside the workspace" }));

const failure = z.object({
  errors: z.array(z.object({ message: z.string(), extensions: z.object({ type: text }).optional() })).min(1),
});
const STATUSES: Partial<Record<string, number>> = { "authentication error": 401, forbidden: 403 };

/** Its errors come with 200 or 400, and say in the body what they are. */
function statusOf({ text: body }: Reply): number | undefined {
  const [error] = failure.safeParse(parseJson(body)).data?.errors ?? [];
  if (!error) return undefined;
  return STATUSES[error.extensions?.type ?? ""] ?? (error.message.startsWith("Entity not found") ? 404 : 400);
}

export function connect(site: Site, patience: Patience): Linear {
  const root = site.config.tracker?.api?.replace(/\/+$/, "") ?? "https://api.linear.app";
  const api = new Api(
    {
      name: "Linear",
      root,
      statusOf,
      loginFix: "set LINEAR_API_KEY to an API key that can read and write, or LINEAR_ACCESS_TOKEN to an OAuth token",
      // A personal key is sent with no scheme.
      login: () =>
        Promise.resolve(fromEnv(site.env, "LINEAR_API_KEY") ?? bearer(fromEnv(site.env, "LINEAR_ACCESS_TOKEN"))),
    },
    site,
    patience,
  );
  const send = async <T>(text: string, variables: object, data: z.ZodType<T>, repeatable: boolean): Promise<T> =>
    (await api.post("/graphql", { query: text, variables }, z.object({ data }), { repeatable })).data;

  return {
    api,
    uploads: new URL(root).origin.replace("//api.", "//uploads."),
    query: (text, variables, schema) => send(text, variables, schema, !text.startsWith("mutation")),

    async mutate(text, variables) {
      await send(text, variables, z.record(z.string(), z.object({ success: z.literal(true) })), false);
    },

    async pages<T>(query: string, variables: object, keys: string[], entry: z.ZodType<T>): Promise<T[]> {
      const connection = z.object({
        nodes: z.array(entry),
        pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: text }),
      });
      const reply = keys.reduceRight<z.ZodType<z.output<typeof connection>>>(
        (inner, key) => z.preprocess((outer) => z.record(z.string(), z.unknown()).safeParse(outer).data?.[key], inner),
        connection,
      );
      const all: T[] = [];
      let after: string | undefined;
      for (let count = 0; count < MAX_PAGES; count += 1) {
        const { nodes, pageInfo } = await send(query, { ...variables, after }, reply, true);
        all.push(...nodes);
        if (!pageInfo.hasNextPage) return all;
        after = pageInfo.endCursor;
      }
      throw new ServiceError(`Linear's list of ${keys.join(" ")} has more than ${MAX_PAGES} pages`, {
        fix: "use a ticket or a label with less on it",
      });
    },
  };
}
