import * as z from "zod";
import type { Patience, Site } from "../../ports/hosting.ts";
import type { Comment, Person, Thread } from "../../ports/thread.ts";
import type { Env } from "../../system/env.ts";
import { parseJson } from "../../system/fenced.ts";
import { configuredApi, type Place, placeOf } from "../hosting/address.ts";
import { ask, bearer, fromEnv } from "../hosting/ask.ts";
import { readMark, withHiddenMark } from "../hosting/marks.ts";
import { Api, unless } from "../http/api.ts";
import { listOf, moment, text } from "../http/shapes.ts";
import { pathByProjectId } from "./moved.ts";

export interface GitLab {
  api: Api;
  place: Place;
  /** The repository's path in the API. */
  project: string;
  me: () => Promise<Person>;
  canWrite: (person: Person) => Promise<boolean>;
}

const DEVELOPER = 30;

export const projectPath = (repo: string | number): string => `/projects/${encodeURIComponent(repo)}`;

export const person = z
  .object({ id: z.number(), username: z.string() })
  .nullable()
  .transform((user): Person => ({ id: String(user?.id ?? 0), name: user?.username ?? "ghost" }));

export const note = z.object({
  id: z.number(),
  author: person,
  created_at: moment,
  body: text,
  system: z.boolean(),
  type: text,
  internal: z.boolean().optional(),
});

export function toComment({ id, author, created_at, body }: z.output<typeof note>, me: Person): Comment {
  return { id: String(id), author, at: created_at, mine: author.id === me.id, ...readMark(body) };
}

export const notesOf = ({ api }: GitLab, path: string): Promise<z.output<typeof note>[]> =>
  api.list(`${path}/notes`, listOf(note), { order_by: "created_at", sort: "asc" });

/** `path` is an issue's or a merge request's. */
export function threadAt(gitlab: GitLab, path: string): Thread {
  const { api, me, canWrite } = gitlab;
  return {
    canWrite,
    async list() {
      const self = await me();
      // An internal note must not reach a record that is published.
      const said = (await notesOf(gitlab, path)).filter(
        ({ system, internal, type }) => !system && !internal && type !== "DiffNote",
      );
      return said.map((each) => toComment(each, self));
    },
    add: (mark, markdown) => api.write("POST", `${path}/notes`, { body: withHiddenMark(markdown, mark) }),
    edit: ({ id }, mark, markdown) => api.write("PUT", `${path}/notes/${id}`, { body: withHiddenMark(markdown, mark) }),
  };
}

const credential = z.object({ instance_url: z.string(), token: z.object({ token: z.string() }) });

/** A browser login lasts two hours. The helper, which came with glab 1.85, renews it; `config get` does not. */
async function glabToken(given: Env, { url, repo }: Place): Promise<string | undefined> {
  const { host } = new URL(url);
  const env = { ...given, GLAB_CHECK_UPDATE: "false" };
  const printed = await ask(env, "glab", "auth", "credential-helper", "--repo", `${url}/${repo}`);
  const found = credential.safeParse(parseJson(printed ?? "")).data;
  return found && URL.parse(found.instance_url)?.host === host
    ? found.token.token
    : ask(env, "glab", "config", "get", "token", "--host", host);
}

export function connect(site: Site, patience: Patience): GitLab {
  const { env } = site;
  const place = placeOf(site);
  const { host } = new URL(place.url);
  const project = projectPath(place.repo);
  const api = new Api(
    {
      name: "GitLab",
      root: configuredApi(site) ?? `${place.url}/api/v4`,
      pageSize: { per_page: 100 },
      pathAfterMove: pathByProjectId,
      loginFix: `run glab auth login --hostname ${host}, or set GITLAB_TOKEN to a token with the api scope`,
      login: async () =>
        bearer(fromEnv(env, "GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "GL_TOKEN") ?? (await glabToken(env, place))),
    },
    site,
    patience,
  );
  const member = z.object({ access_level: z.number() });
  return {
    api,
    place,
    project,
    me: () => api.remember("me", () => api.get("/user", person)),
    canWrite: ({ id }) =>
      api.remember(`write ${id}`, async () => {
        const found = await api.get(`${project}/members/all/${id}`, member).catch(unless(404));
        return (found?.access_level ?? 0) >= DEVELOPER;
      }),
  };
}
