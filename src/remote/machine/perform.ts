// The process of one job.
import fs from "node:fs";
import { openRepo, type Repo } from "../../git/repo.ts";
import type { Ending } from "../../ports/remote-runner.ts";
import { UserError } from "../../system/errors.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { holdsLock, unlock } from "../../system/lock.ts";
import { AwakeClock } from "../../system/time.ts";
import { type JobBundle, listRefs, unpack } from "../bundle.ts";
import { isSupervisor, jobRef } from "../jobs.ts";
import { type JobRequest, type SupervisorJob, toProblem, type WorkJob } from "../requests.ts";
import { Transport } from "../transport.ts";
import { type JobAtWork, jobFiles, type JobFiles, type Machine, type Terms } from "./job.ts";
import { doWork } from "./work.ts";

/** Aborts on request, or once nobody has attended the job for so long that its work is given to another machine. */
function watchForEnd(files: JobFiles, { patience = Infinity }: Terms): AbortSignal {
  const end = new AbortController();
  const clock = new AwakeClock();
  let touch = "";
  let touchedAt = 0;
  const look = (): void => {
    const now = clock.read();
    if (touch !== (touch = readIfThere(files.attended) ?? "")) touchedAt = now;
    if (fs.existsSync(files.cancel) || now - touchedAt > patience) end.abort();
  };
  look();
  setInterval(look, 100).unref();
  return end.signal;
}

async function carryOut(given: JobAtWork): Promise<Ending> {
  const { id, repo, machine, terms } = given;
  const post = new Transport(repo, { url: terms.exchange, env: machine.env }, { patience: terms.patience ?? 5000 });
  await post.fetchJob(id);
  const result = jobRef(id, "result");
  if (!(result in (await listRefs(repo.git, result)))) {
    const order = await unpack<JobRequest>(repo.git, jobRef(id, "order"));
    // Its run has ended, or was cancelled before the order was sent.
    if (!order) return {};
    const { version, identity } = order.data;
    if (version !== machine.ports.version) {
      throw new UserError(`gantry is at version ${machine.ports.version}, and the run's supervisor has ${version}`, {
        fix: "install the same version on both",
      });
    }
    const env = { ...machine.env, ...identity };
    const job = { ...given, machine: { ...machine, env }, repo: await openRepo(repo.root, env) };
    if (isSupervisor(id)) {
      const { hostSupervisor } = await import("../away/host.ts");
      return { isUnfinished: !(await hostSupervisor(job, order as JobBundle<SupervisorJob>)) };
    }
    if (!(await doWork(job, order as JobBundle<WorkJob>))) return {};
  }
  // The job hands its result in by itself, so that a finished turn counts even if its worker has died.
  if (terms.exchange !== ".") await post.sendOver(result, undefined);
  return {};
}

export async function performJob(machine: Machine, repo: Repo, id: string): Promise<void> {
  const files = jobFiles(repo, id);
  if (!holdsLock(files.lock)) return;
  const terms = JSON.parse(fs.readFileSync(files.terms, "utf8")) as Terms;
  const signal = watchForEnd(files, terms);
  const progress: JobAtWork["progress"] = (each) => writeWhole(files.progress, JSON.stringify(each));
  const ending = await carryOut({ id, machine, repo, files, terms, signal, progress }).catch(
    (error: unknown): Ending => (signal.aborted ? { isUnfinished: isSupervisor(id) } : { problem: toProblem(error) }),
  );
  fs.rmSync(files.cancel, { force: true });
  writeWhole(files.ending, JSON.stringify(ending));
  unlock(files.lock);
}
