import * as z from "zod";
import type { Api } from "../http/api.ts";

/** GitLab redirects a read of a project that has moved, and refuses a write with 405. Its id still takes both. */
export async function pathByProjectId(api: Api, path: string): Promise<string | undefined> {
  const [, project, rest = ""] = /^(\/projects\/[^/]+%2F[^/]+)(.*)$/.exec(path) ?? [];
  if (project === undefined) return undefined;
  const { id } = await api.remember(project, () => api.get(project, z.object({ id: z.number() })));
  return `/projects/${id}${rest}`;
}
