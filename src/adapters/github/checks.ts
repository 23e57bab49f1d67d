import * as z from "zod";
import type { Check } from "../../ports/forge.ts";
import { newestBy, stateFrom } from "../hosting/checks.ts";
import { unless } from "../http/api.ts";
import { text, under } from "../http/shapes.ts";
import type { GitHub } from "./client.ts";

const STATES: Record<string, Check["state"]> = {
  success: "passed",
  neutral: "skipped",
  skipped: "skipped",
  cancelled: "cancelled",
  stale: "cancelled",
  failure: "failed",
  error: "failed",
  timed_out: "failed",
  startup_failure: "failed",
  action_required: "approval",
  waiting: "approval",
};

const progress = { id: z.number(), name: text, status: text, conclusion: text, html_url: text };
const workflowRun = z.object({
  ...progress,
  workflow_id: z.number(),
  event: z.string(),
  check_suite_id: z.number().optional(),
});
const checkRun = z.object({
  ...progress,
  check_suite: z.object({ id: z.number() }).nullable(),
  app: z.object({ slug: text }).nullable(),
  output: z.object({ title: text, summary: text }),
});
const status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: text,
  target_url: text,
});

const stateOf = ({ status, conclusion }: { status: string; conclusion: string }): Check["state"] =>
  stateFrom(STATES, status === "completed" ? conclusion : status);

export async function checksOf({ api, place }: GitHub, commit: string): Promise<Check[]> {
  const repo = `/repos/${place.repo}`;
  // Workflows first: one that has ended by now has all of its jobs in the next list.
  const runs =
    (await api
      .list(`${repo}/actions/runs`, under("workflow_runs", workflowRun), { head_sha: commit })
      .catch(unless(404))) ?? [];
  const jobs = await api.list(`${repo}/commits/${commit}/check-runs`, under("check_runs", checkRun));
  const statuses = await api.list(`${repo}/commits/${commit}/status`, under("statuses", status));

  // Marking a PR ready runs a workflow again on the same commit. A run that skipped all its jobs replaces none.
  const ran = runs.filter((run) => stateOf(run) !== "skipped");
  const newest = newestBy(ran, ({ workflow_id, event }) => `${workflow_id} ${event}`);
  const replaced = runs.filter((run) =>
    newest.some((other) => other.id > run.id && other.workflow_id === run.workflow_id && other.event === run.event),
  );
  const suiteOf = (job: z.output<typeof checkRun>): number | undefined => job.check_suite?.id;
  const current = newestBy(jobs, (job) => `${suiteOf(job) ?? ""} ${job.name}`).filter(
    (job) => !replaced.some((run) => run.check_suite_id === suiteOf(job)),
  );

  const fromJobs = current.map((job): Check => {
    const { id, name, html_url: url, output } = job;
    const run = runs.find(({ check_suite_id }) => check_suite_id === suiteOf(job));
    const check = {
      id: `job ${id}`,
      name,
      url,
      state: stateOf(job),
      summary: `${output.title}\n${output.summary}`.trim(),
    };
    if (job.app?.slug !== "github-actions" || !run) return check;
    return {
      ...check,
      log: () => api.log(`${repo}/actions/jobs/${id}/logs`),
      rerun: () => api.write("POST", `${repo}/actions/runs/${run.id}/rerun-failed-jobs`),
    };
  });
  // A workflow that is queued, awaits approval or cannot start has no job to show for it.
  const fromRuns = newest
    .filter((run) => !current.some((job) => suiteOf(job) === run.check_suite_id && stateOf(job) === stateOf(run)))
    .filter((run) => stateOf(run) !== "passed")
    .map((run): Check => ({
      id: `run ${run.id}`,
      name: run.name,
      url: run.html_url,
      state: stateOf(run),
      rerun: () => api.write("POST", `${repo}/actions/runs/${run.id}/rerun`),
    }));
  const fromStatuses = statuses.map(({ id, context, state, description, target_url }): Check => ({
    id: `status ${id}`,
    name: context,
    url: target_url,
    summary: description,
    state: stateFrom(STATES, state),
  }));
  return [...fromJobs, ...fromRuns, ...fromStatuses];
}
