// On GitLab a commit status is a job in a pipeline. Where there is none it makes one, which then stands for the
// merge request's CI.
import pRetry from "p-retry";
import { PROOF_STATUS, type ProofStatus, type Pull } from "../../ports/forge.ts";
import { ServiceError } from "../../ports/hosting.ts";
import { clip } from "../../system/text.ts";
import { listOf } from "../http/shapes.ts";
import { isFor, pipeline } from "./checks.ts";
import { type GitLab, projectPath } from "./client.ts";

export async function setProofStatus(
  gitlab: GitLab,
  pull: Pull,
  commit: string,
  status: ProofStatus,
): Promise<boolean> {
  const { api, project, place } = gitlab;
  const all = await api.get(`${project}/merge_requests/${pull.number}/pipelines`, listOf(pipeline), { per_page: 100 });
  const [newest] = all.sort(
    (one, other) => Number(one.source === "external") - Number(other.source === "external") || other.id - one.id,
  );
  const found = newest && (await isFor(gitlab, newest, commit)) ? newest : all.find(({ sha }) => sha === commit);
  if (!found && !status.isLast) return false;

  const home = projectPath(found?.project_id ?? place.fork ?? place.repo);
  const fields = {
    name: PROOF_STATUS,
    // A job that failed would fail the author's pipeline, and one that is pending would hold it up.
    state: status.state === "passed" ? "success" : "skipped",
    description: clip(`${status.state === "failed" ? "Failed: " : ""}${status.summary}`, 255),
    target_url: pull.url,
    ref: found?.ref ?? pull.branch,
    pipeline_id: found?.id,
  };
  await pRetry(() => api.write("POST", `${home}/statuses/${found?.sha ?? commit}`, fields, { repeatable: true }), {
    retries: 3,
    minTimeout: 200,
    // Another status of the same commit is being written.
    shouldRetry: ({ error }) => error instanceof ServiceError && error.status === 409,
  });
  return true;
}
