import pMap from "p-map";
import * as z from "zod";
import type { Check, Pull } from "../../ports/forge.ts";
import { newestBy, stateFrom } from "../hosting/checks.ts";
import { unless } from "../http/api.ts";
import { listOf, text, under } from "../http/shapes.ts";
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

const ACTIONS = "github-actions";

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

type WorkflowRun = z.output<typeof workflowRun>;
type Job = z.output<typeof checkRun>;

const suiteOf = (job: Job): number | undefined => job.check_suite?.id;
const hasRun = (job: Job): boolean => job.conclusion !== "skipped";

/** A matrix job that never started has only the stem of its name: `test` or `test (${{ matrix.os }})`. */
function isSameJob(older: Job, newer: Job): boolean {
  const [stem = ""] = older.name.split("${{");
  const isUnexpanded = older.conclusion === "skipped" || older.conclusion === "cancelled";
  const prefixes = stem === older.name ? [`${stem} (`, `${stem} / `] : [stem];
  return older.name === newer.name || (isUnexpanded && prefixes.some((prefix) => newer.name.startsWith(prefix)));
}

/**
 * Editing a PR or marking it ready runs a workflow again on the same commit, and that run may skip the tests.
 * So a later run replaces an earlier one job by job, and a job that was skipped replaces none that ran.
 */
function stillStanding(runs: WorkflowRun[], allJobs: Job[]): { jobs: Job[]; runsWithoutJob: WorkflowRun[] } {
  const jobs = newestBy(allJobs, (job) => `${suiteOf(job) ?? ""} ${job.name}`);
  const jobsOf = (run: WorkflowRun): Job[] => jobs.filter((job) => suiteOf(job) === run.check_suite_id);
  const repeatsOf = (run: WorkflowRun): WorkflowRun[] =>
    runs.filter((other) => other !== run && other.workflow_id === run.workflow_id && other.event === run.event);

  const isReplaced = (job: Job, run: WorkflowRun): boolean =>
    repeatsOf(run).some((other) =>
      jobsOf(other).some(
        (rival) => isSameJob(job, rival) && (hasRun(rival) === hasRun(job) ? other.id > run.id : hasRun(rival)),
      ),
    );
  const replaced = new Set(runs.flatMap((run) => jobsOf(run).filter((job) => isReplaced(job, run))));

  // A workflow that is queued, awaits approval or cannot start has no job to show for it. Nobody knows which jobs
  // it would have run, so only a run that skips none replaces it.
  const isWhole = (run: WorkflowRun): boolean => stateOf(run) !== "skipped" && jobsOf(run).every(hasRun);
  const runsWithoutJob = runs
    .filter((run) => !["passed", "skipped", ...jobsOf(run).map(stateOf)].includes(stateOf(run)))
    .filter((run) => !repeatsOf(run).some((other) => other.id > run.id && isWhole(other)));
  return { jobs: jobs.filter((job) => !replaced.has(job)), runsWithoutJob };
}

/** For a token that may not read check runs. A job of Actions has the id of its check run. */
async function jobsOfRuns({ api, place }: GitHub, runs: WorkflowRun[]): Promise<Job[]> {
  const jobs: Job[] = [];
  for (const { id, check_suite_id: suite = 0 } of runs) {
    const listed = await api.list(`/repos/${place.repo}/actions/runs/${id}/jobs`, under("jobs", z.object(progress)));
    const common = { check_suite: { id: suite }, app: { slug: ACTIONS }, output: { title: "", summary: "" } };
    jobs.push(...listed.map((job) => ({ ...job, ...common })));
  }
  return jobs;
}

/** Such a token does not see other apps' checks either. The PR's merge state tells whether one has not passed. */
async function unseenIn({ api, place }: GitHub, { number }: Pull, seen: Check[]): Promise<Check[]> {
  if (seen.some(({ state, isExcused }) => isExcused ?? (state !== "passed" && state !== "skipped"))) return [];
  const pull = await api.get(`/repos/${place.repo}/pulls/${number}`, z.object({ mergeable_state: text }));
  return pull.mergeable_state === "unstable"
    ? [{ id: "unseen", name: "a check that the token may not read", state: "pending" }]
    : [];
}

/**
 * A job with `continue-on-error` fails in a run that succeeds. So does a check that a step has made, such as a
 * report of failed tests, but that has no steps of its own.
 */
async function mayFail({ api, place }: GitHub, job: Job, run: WorkflowRun): Promise<boolean> {
  if (job.conclusion !== "failure" || stateOf(run) !== "passed") return false;
  const path = `/repos/${place.repo}/actions/jobs/${job.id}`;
  const found = await api.remember(path, () =>
    api.get(path, z.object({ steps: listOf(z.unknown()) })).catch(unless(404)),
  );
  return Boolean(found?.steps.length);
}

export async function checksOf(github: GitHub, commit: string, pull?: Pull): Promise<Check[]> {
  const { api, place } = github;
  const repo = `/repos/${place.repo}`;
  // Workflows first: one that has ended by now has all of its jobs in the next list.
  const runs =
    (await api
      .list(`${repo}/actions/runs`, under("workflow_runs", workflowRun), { head_sha: commit })
      .catch(unless(404))) ?? [];
  const checkRuns = await api
    .list(`${repo}/commits/${commit}/check-runs`, under("check_runs", checkRun))
    .catch(unless(403));
  const jobs = checkRuns ?? (await jobsOfRuns(github, runs));
  const statuses = await api.list(`${repo}/commits/${commit}/status`, under("statuses", status));

  const standing = stillStanding(runs, jobs);
  const fromJobs = await pMap(
    standing.jobs,
    async (job): Promise<Check> => {
      const { id, name, html_url: url, output } = job;
      const run = runs.find(({ check_suite_id }) => check_suite_id === suiteOf(job));
      const check = {
        id: `job ${id}`,
        name,
        url,
        state: stateOf(job),
        summary: `${output.title}\n${output.summary}`.trim(),
      };
      if (job.app?.slug !== ACTIONS || !run) return check;
      return {
        ...check,
        ...((await mayFail(github, job, run)) && { state: "skipped", isExcused: true }),
        log: () => api.log(`${repo}/actions/jobs/${id}/logs`),
        rerun: () => api.write("POST", `${repo}/actions/runs/${run.id}/rerun-failed-jobs`),
      };
    },
    { concurrency: 4 },
  );
  const fromRuns = standing.runsWithoutJob.map((run): Check => ({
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
  const seen = [...fromJobs, ...fromRuns, ...fromStatuses];
  return checkRuns || !pull ? seen : [...seen, ...(await unseenIn(github, pull, seen))];
}
