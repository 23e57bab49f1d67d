import * as z from "zod";
import type { Check, Pull } from "../../ports/forge.ts";
import { newestBy, stateFrom } from "../hosting/checks.ts";
import { listOf, text } from "../http/shapes.ts";
import { type GitLab, projectPath } from "./client.ts";

const STATES: Record<string, Check["state"]> = {
  success: "passed",
  skipped: "skipped",
  failed: "failed",
  canceled: "cancelled",
  manual: "approval",
};

export const pipeline = z.object({
  id: z.number(),
  project_id: z.number().optional(),
  sha: z.string(),
  ref: z.string(),
  status: z.string(),
  source: text,
  web_url: text,
});
type Pipeline = z.output<typeof pipeline>;
const job = z.object({ id: z.number(), name: z.string(), status: z.string(), allow_failure: z.boolean().nullish() });
type Job = z.output<typeof job>;

function stateOf({ status, allow_failure }: Pick<Job, "status" | "allow_failure">): Check["state"] {
  const state = stateFrom(STATES, status);
  return allow_failure && state !== "passed" && state !== "pending" ? "skipped" : state;
}

/** A pipeline for merged results runs on a commit of its own, whose parent is the head. */
export async function isFor({ api, project }: GitLab, { sha, ref }: Pipeline, commit: string): Promise<boolean> {
  if (sha === commit || !/^refs\/merge-requests\/\d+\/merge$/.test(ref)) return sha === commit;
  const merge = z.object({ parent_ids: listOf(z.string()) });
  const { parent_ids } = await api.remember(`commit ${sha}`, () =>
    api.get(`${project}/repository/commits/${sha}`, merge),
  );
  return parent_ids.includes(commit);
}

async function jobsOf({ api, project: own }: GitLab, each: Pipeline): Promise<Check[]> {
  const project = each.project_id === undefined ? own : projectPath(each.project_id);
  const listed = listOf(job.extend({ web_url: text, failure_reason: text }));
  const jobs = await api.list(`${project}/pipelines/${each.id}/jobs`, listed);
  const bridges = await api.list(`${project}/pipelines/${each.id}/bridges`, listed);
  const checks = [...jobs, ...bridges].map((one): Check => ({
    id: String(one.id),
    name: one.name,
    state: stateOf(one),
    url: one.web_url,
    summary: one.failure_reason,
    log: jobs.includes(one) ? () => api.log(`${project}/jobs/${one.id}/trace`) : undefined,
    rerun: () => api.write("POST", `${project}/jobs/${one.id}/retry`),
  }));
  // A broken .gitlab-ci.yml fails with no job at all.
  if (checks.length === 0 && each.status !== "success")
    return [{ id: `pipeline ${each.id}`, name: "pipeline", state: stateOf(each), url: each.web_url }];
  // The jobs behind a manual one stay `created` until a person starts it.
  return each.status === "manual" ? checks.filter(({ state }) => state !== "pending") : checks;
}

export async function checksOf(gitlab: GitLab, commit: string, pull?: Pull): Promise<Check[]> {
  const { api, project, place } = gitlab;
  const all = pull
    ? await api.get(`${project}/merge_requests/${pull.number}/pipelines`, listOf(pipeline), { per_page: 100 })
    : await api.list(`${project}/pipelines`, listOf(pipeline), { sha: commit });
  // A commit status, gantry's own too, makes an `external` pipeline, which must not stand for the real one.
  const newest = newestBy(
    all.filter(({ source }) => source !== "external"),
    ({ ref }) => ref.replace(/\/(head|merge)$/, ""),
  );
  const checks: Check[] = [];
  for (const each of newest) if (await isFor(gitlab, each, commit)) checks.push(...(await jobsOf(gitlab, each)));

  const home = pull && place.fork !== undefined ? projectPath(place.fork) : project;
  const statuses = await api.list(
    `${home}/repository/commits/${commit}/statuses`,
    listOf(job.extend({ target_url: text, description: text })),
  );
  const outside = newestBy(statuses, ({ name }) => name).filter(
    ({ name }) => !checks.some((each) => each.name === name),
  );
  const isBlocked = newest.some(({ status }) => status === "manual");
  return [
    ...checks,
    ...outside
      .filter(({ status }) => !(isBlocked && status === "created"))
      .map((each) => ({
        id: String(each.id),
        name: each.name,
        state: stateOf(each),
        url: each.target_url,
        summary: each.description,
      })),
  ];
}
