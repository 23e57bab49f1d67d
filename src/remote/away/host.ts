// A worker's side of a run that it supervises.
import fs from "node:fs";
import path from "node:path";
import type { State } from "../../engine/state.ts";
import { gantryFolder, openRepo, type Repo } from "../../git/repo.ts";
import { openServices, type Services } from "../../run/context.ts";
import { pushRemoteOf } from "../../run/hosting.ts";
import { post as deliver } from "../../run/inbox.ts";
import { runFiles, type RunFiles } from "../../run/layout.ts";
import { hasEnded, superviseToRest } from "../../run/own.ts";
import { checkSigning } from "../../run/preflight.ts";
import { readClaim, recordRef } from "../../run/publishing/published.ts";
import { replay } from "../../run/record.ts";
import type { Steps } from "../../run/supervisor.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import { type JobBundle, listRefs, type Refs, unpack, writeRefs } from "../bundle.ts";
import { isSupervisor, jobRef } from "../jobs.ts";
import { Link } from "../link.ts";
import type { JobAtWork } from "../machine/job.ts";
import type { Mail, SupervisorJob, SupervisorReport } from "../requests.ts";
import { placedSteps } from "../steps.ts";
import { Transport } from "../transport.ts";
import { Reporter } from "./reporter.ts";

/** A repository for this run alone, so that its branch and its remotes are the user's. It borrows the objects. */
async function makeClone({ repo, machine, files }: JobAtWork, order: SupervisorJob, refs: Refs): Promise<Repo> {
  const root = path.join(files.folder, "clone");
  removeTree(root);
  const format = await repo.git(["rev-parse", "--show-object-format"]);
  await repo.git(["init", "--quiet", "--template=", "--initial-branch=gantry-none", `--object-format=${format}`, root]);
  const clone = await openRepo(root, machine.env);
  writeWhole(path.join(clone.gitDir, "objects/info/alternates"), `${path.join(repo.gitDir, "objects")}\n`);
  // Under the user's claim, so that either side can go on publishing the record.
  writeWhole(gantryFolder(clone, "clone"), order.clone);
  for (const [key, value] of Object.entries(order.settings)) await clone.git(["config", "--", key, value]);
  await writeRefs(clone.git, Object.entries({ ...(await listRefs(repo.git, "refs/tags")), ...order.refs, ...refs }));
  return clone;
}

/** A supervisor that died may have published the record once more after its last bundle. */
async function followPublished(services: Services, { run, config }: State, clone: string): Promise<void> {
  const { git } = services.repo;
  const remote = config.remote.record ? pushRemoteOf(services, config) : undefined;
  const commit = await remote?.fetch(recordRef(run)).catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    return undefined;
  });
  if (commit !== undefined && (await readClaim(git, commit)).clone === clone)
    await writeRefs(git, [[recordRef(run), commit]]);
}

/** Puts each message of the newest mail into the inbox, now and after each nudge. One that was applied is ignored. */
async function takeMail(job: JobAtWork, files: RunFiles, seen: Set<string>): Promise<void> {
  const mail = await unpack<Mail>(job.repo.git, jobRef(job.id, "mail"));
  for (const [id, message] of Object.entries(mail?.data ?? {})) {
    if (/^\w[\w-]*$/.test(id) && !seen.has(id)) deliver(files, message, id);
    seen.add(id);
  }
}

/** Supervises a run from where the last worker, or else the user's machine, left it. False if it is not at rest. */
export async function hostSupervisor(job: JobAtWork, order: JobBundle<SupervisorJob>): Promise<boolean> {
  const { id, machine, terms, signal } = job;
  const last = await unpack<SupervisorReport>(job.repo.git, jobRef(id, "state"));
  if (last?.data.isAtRest) return true;
  const { record } = last ?? order;
  const { state } = replay(record.toString().split("\n").slice(0, -1), id);
  const repo = await makeClone(job, order.data, last?.data.refs ?? {});
  const files = runFiles(repo, state.run);
  writeWhole(files.record, record);
  // Nothing is checked out there, but the folder is made.
  writeWhole(files.home, path.join(job.files.folder, "home"));

  const post = new Transport(
    repo,
    { url: terms.exchange, env: machine.env },
    { patience: terms.patience ?? 0, signal },
  );
  const reporter = new Reporter(job, repo, files, post, last);
  // The ticket's file is on the user's machine, which looks at it whenever the run is back.
  const tracker = { ...machine.ports.tracker, text: () => Promise.resolve(undefined) };
  const ports = { ...machine.ports, tracker, notify: () => Promise.resolve() };
  const services = await openServices({ ...machine, ports }, repo, {
    event: () => reporter.soon(),
    activity: () => undefined,
    notice: (run, text) => machine.log(`[${run}] ${text}`),
  });
  await checkSigning(services, state.base);
  await followPublished(services, state, order.data.clone);

  const steps: Steps = {
    show: placedSteps.show,
    async perform(run, work, abort) {
      // A successor must know of all that has been started, or it would give the same ids to other work.
      if (work.type !== "sync") await reporter.report(false);
      return placedSteps.perform(run, work, abort);
    },
  };
  const seen = new Set<string>();
  await takeMail(job, files, seen);
  const postman = setInterval(() => {
    if (!fs.existsSync(job.files.nudge)) return;
    fs.rmSync(job.files.nudge);
    // The relay nudges until a message has been answered, and a refusal is no event.
    takeMail(job, files, seen).then(
      () => reporter.soon(),
      () => undefined,
    );
  }, 100);
  try {
    const end = await superviseToRest(services, files, steps, AbortSignal.any([signal, reporter.outdated]));
    if (reporter.outdated.aborted) return false;
    const isAtRest = !signal.aborted;
    await reporter.report(isAtRest);
    if (isAtRest && hasEnded(end)) await (await Link.of({ ...services, state: end })).rest(true, isSupervisor);
    return isAtRest;
  } catch (error) {
    if (reporter.outdated.aborted) return false;
    // The user's machine takes the run back, and should get all of it.
    await reporter.report(false).catch(() => undefined);
    throw error;
  } finally {
    clearInterval(postman);
    await reporter.close();
  }
}
