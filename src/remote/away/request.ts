import type { State } from "../../engine/state.ts";
import type { Git } from "../../git/git.ts";
import type { RemoteJob } from "../../ports/remote-runner.ts";
import type { Services } from "../../run/context.ts";
import type { RunFiles } from "../../run/layout.ts";
import { cloneId, recordRef } from "../../run/publishing/published.ts";
import { readRecord } from "../../run/record.ts";
import { keptOf, listRefs, pack, RECORD, type Refs } from "../bundle.ts";
import { jobRef } from "../jobs.ts";
import { commitsOf, type JobRequest, recordBytes, type SupervisorJob } from "../requests.ts";

const TRAVELS = /^(remote\..+\.(push)?url|remote\.pushdefault|commit\.gpgsign)$/;

/** A token may stand in a URL in a name's place too. */
const withoutLogin = (url: string): string => url.replace(/^(https?:\/\/)[^/]*@/i, "$1");

/** The refs that belong to a run's supervisor, wherever it is. */
export const refsOfRun = (git: Git, { run, branch }: State, ...others: string[]): Promise<Refs> =>
  listRefs(git, keptOf(run), recordRef(run), `refs/heads/${branch}`, ...others);

/** All that a worker needs to supervise a run as this machine would. No token is among it. */
export async function packOrder(services: Services, files: RunFiles, job: RemoteJob, order: JobRequest): Promise<void> {
  const { repo, gitSettings } = services;
  const { state } = readRecord(files.record);
  const refs = await refsOfRun(repo.git, state, `refs/heads/${state.baseBranch}`);
  const settings = Object.fromEntries(
    [...gitSettings].flatMap(([key, value]) => (TRAVELS.test(key) ? [[key, withoutLogin(value)]] : [])),
  );
  await pack<SupervisorJob>(repo.git, jobRef(job.id, "order"), {
    data: { ...order, settings, refs, clone: cloneId(repo) },
    files: new Map([[RECORD, recordBytes(files)]]),
    commits: commitsOf(state, refs),
  });
}
