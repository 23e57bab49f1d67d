import { randomUUID } from "node:crypto";
import type { Config } from "../config/schema.ts";
import { RECORD_VERSION, type Started } from "../engine/events.ts";
import type { Pipeline } from "../engine/pipeline.ts";
import { isSpike, SPIKE_PREFIX } from "../engine/report.ts";
import type { Ticket } from "../engine/ticket.ts";
import { Diff } from "../git/diff.ts";
import { readTemplate } from "../git/pull-template.ts";
import type { Pull } from "../ports/forge.ts";
import { branchLayout } from "../scope/layout.ts";
import { configuredRules } from "../scope/rules.ts";
import { UserError } from "../system/errors.ts";
import { writeWhole } from "../system/files.ts";
import { holderOf, tryLock, unlock } from "../system/lock.ts";
import { readAway } from "./away.ts";
import { type Base, findBase } from "./base.ts";
import { remoteOf, type Services } from "./context.ts";
import { clearForFreshRun, findPushed, type Pushed } from "./fresh.ts";
import { pushRemoteOf } from "./hosting.ts";
import { hasRecord, runFiles, type RunFiles } from "./layout.ts";
import { checkMachine, checkSigning } from "./preflight.ts";
import { recordRef } from "./publishing/published.ts";
import { createRecord } from "./record.ts";
import { startOnTheirs } from "./their-branch.ts";
import { noteVariables } from "./variables.ts";

export interface RunRequest {
  config: Config;
  pipeline: Pipeline;
  tickets: ({ name: string } & Pick<Started, "ticket" | "trust" | "partOf">)[];
  fresh: boolean;
  allowedPaths: string[];
  /** Somebody else's branch to verify. */
  branch?: string;
  /** The PR of that branch, where it is to be fetched from the forge. */
  pull?: Pull;

  /** In place of `branchPrefix`. */
  prefix?: string;
  /** For a feature or an increment: how its start differs from a ticket's. */
  begin?: (base: Base, ticket: Ticket) => Promise<Partial<Started>>;
}

const FRESH = "start over with --fresh, which keeps the old work under refs/gantry-kept/";

function atWork(name: string): UserError {
  return new UserError(`run ${name} is already at work`, {
    fix: `follow it with gantry wait ${name}, or end it with gantry cancel ${name} and then use --fresh`,
  });
}

function checkFree(services: Services, order: RunRequest, base: Base, started: Started): void {
  const { run: name, branch } = started;
  const branches = base.localBranches;
  const files = runFiles(services.repo, name);
  if (holderOf(files.owner) ?? readAway(services.repo, files)) throw atWork(name);
  const remoteBranches = [...(base.remoteRefs?.commits.keys() ?? [])].map((ref) => ref.replace(/^refs\/heads\//, ""));
  const inTheWay = [...branches.keys(), ...remoteBranches].find(
    (other) => branch.startsWith(`${other}/`) || other.startsWith(`${branch}/`),
  );
  if (inTheWay !== undefined || branch === base.branch || started.follows === `refs/heads/${branch}`) {
    throw new UserError(
      `the branch ${branch} cannot be created, because the branch ${inTheWay ?? branch} is in the way`,
      {
        fix: "set another branchPrefix in .gantry/config.yaml, such as `branchPrefix: gantry/`, or give the run another --name",
      },
    );
  }
  if (order.fresh) {
    const checkedOutIn = branches.get(branch)?.checkedOutIn;
    // A feature's branch is taken up as it is.
    if (checkedOutIn && started.feature?.go === undefined)
      throw new UserError(`${branch} is checked out in ${checkedOutIn}`, { fix: "switch to another branch there" });
  } else if (hasRecord(files)) {
    throw new UserError(`run ${name} already exists`, {
      fix: `go on with gantry resume ${name}, give this one another --name, or ${FRESH}`,
    });
  } else if (base.remoteRefs?.commits.has(recordRef(name))) {
    throw new UserError(`another clone has published a run ${name}`, {
      fix: `go on with it here with gantry resume ${name}, or ${FRESH}`,
    });
  } else if (remoteBranches.includes(branch)) {
    throw new UserError(`the branch ${branch} already exists on the remote`, {
      why: "if a run in another clone made it, that run can go on here only if it pushes its record (remote.record)",
      fix: `prove it as it is with gantry verify <ticket> --branch ${branch}, or give this run another --name`,
    });
  } else if (branches.has(branch)) {
    throw new UserError(`the branch ${branch} already exists`, {
      fix: `prove it as it is with gantry verify <ticket> --branch ${branch}, or ${FRESH}`,
    });
  }
}

async function canBeginBranch({ repo }: Services, prefix: string): Promise<boolean> {
  if (/^\w+\/$/.test(prefix)) return true;
  const { code } = await repo.git.attempt(["check-ref-format", `refs/heads/${prefix}name`]);
  return code === 0 && !prefix.startsWith("-");
}

/** Checks everything for every ticket, and only then creates the runs. This process then owns them. */
export async function createRuns(
  services: Services,
  order: RunRequest,
  warn: (text: string) => void,
): Promise<RunFiles[]> {
  const { repo } = services;
  const { config, pipeline, allowedPaths } = order;
  const remote = remoteOf(services, config);
  const prefix =
    order.prefix ?? (order.branch === undefined ? (isSpike(pipeline) ? SPIKE_PREFIX : config.branchPrefix) : "verify/");
  const isWork = (branch: string): boolean =>
    branch === order.branch || order.tickets.some(({ name }) => branch === prefix + name);
  const refs = ["refs/gantry/*", `refs/heads/${prefix}*`];
  const pushRemote = pushRemoteOf(services, config);
  const [base, wellFormed] = await Promise.all([
    findBase(services, { config, remote, refs, isWork, warn }),
    canBeginBranch(services, prefix),
    checkMachine(services, config, warn),
  ]);
  if (!wellFormed) {
    throw new UserError(`branchPrefix "${prefix}" cannot begin a branch's name`, {
      fix: "use one such as gantry/ in .gantry/config.yaml",
    });
  }
  // With a fork, it is there that an earlier run's branch and record would be.
  if (pushRemote && pushRemote.name !== remote?.name) base.remoteRefs = await pushRemote.list(refs);
  await checkSigning(services, base.commit);
  const commits =
    order.branch === undefined
      ? { base: base.commit, head: base.commit }
      : await startOnTheirs(services, order, base, order.branch);

  const layout = await branchLayout(new Diff(repo, commits.base, commits.head), configuredRules(config).tests);
  const template = await readTemplate(repo.git, commits.base);
  const planned: Started[] = [];
  for (const { name, ticket, trust = {}, partOf } of order.tickets) {
    const names = { run: name, id: randomUUID(), branch: prefix + name, baseBranch: base.branch };
    const own = await order.begin?.(base, ticket);
    planned.push({
      type: "started",
      version: RECORD_VERSION,
      ...names,
      ...commits,
      allowedPaths,
      trust,
      partOf,
      enforcesCost: true,
      testLayout: layout,
      template,
      ticket,
      config,
      pipeline,
      ...own,
    });
  }
  for (const started of planned) checkFree(services, order, base, started);
  const pushed = new Map<Started, Pushed>();
  if (order.fresh && base.remoteRefs && pushRemote)
    for (const started of planned) pushed.set(started, await findPushed(services, started, pushRemote));

  const owned: RunFiles[] = [];
  try {
    for (const { run } of planned) {
      const files = runFiles(repo, run);
      if (!tryLock(files.owner)) throw atWork(run);
      owned.push(files);
      if (!order.fresh && hasRecord(files)) throw atWork(run);
    }
    for (const started of planned) {
      const files = runFiles(repo, started.run);
      if (order.fresh) await clearForFreshRun(services, files, started, pushed.get(started));
      writeWhole(files.checkout, repo.root);
      await noteVariables(services, files, config);
      createRecord(files.record, started);
    }
  } catch (error) {
    for (const files of owned) unlock(files.owner);
    throw error;
  }
  return owned;
}
