// Taking up a run that another clone has published. Its record is somebody else's word until a person says otherwise.
import path from "node:path";
import { runningTurns, type State } from "../../engine/state.ts";
import { keep } from "../../git/commits.ts";
import type { Remote } from "../../git/remote.ts";
import { deleteRef, isAncestor, readBranch, type Repo, resolveCommit, setRef } from "../../git/repo.ts";
import type { Secrets } from "../../secrets/secrets.ts";
import { UserError } from "../../system/errors.ts";
import { writeWhole } from "../../system/files.ts";
import { safeName } from "../../system/text.ts";
import { archiveRun } from "../archive.ts";
import { hasRecord, type RunFiles } from "../layout.ts";
import { readRecord, RecordWriter, replay } from "../record.ts";
import { cloneId, readClaim, readPublishedRecord, recordRef } from "./published.ts";
import { isKeptAsPushed } from "./replacing.ts";

export interface Retrieved {
  commit: string;
  record: string;
  state: State;
  /** Another clone was at work on it when it last published. */
  claimed: boolean;
}

function checkShape(state: State, name: string): void {
  const { run, head, base, tip, conflict, ticket, branch, baseBranch, follows } = state;
  const commits = [
    head,
    base,
    tip ?? head,
    ...(conflict?.parents ?? []),
    ...runningTurns(state).map((turn) => turn.head),
  ];
  const names = Object.entries(state.pipeline.steps).flatMap(([step, each]) => [
    step,
    ...Object.keys(each.kind === "parallel" ? each.focuses : {}),
  ]);
  const isSound =
    run === name &&
    commits.every((commit) => /^[0-9a-f]{40,64}$/.test(commit)) &&
    names.every((each) => /^[\w-]+$/.test(each)) &&
    [state.lastTurn, ...runningTurns(state).map(({ turn }) => turn)].every(Number.isInteger) &&
    Number.isInteger(state.pr?.number ?? 0) &&
    [state.parent?.onto ?? head, state.feature?.top?.head ?? head].every((commit) =>
      /^[0-9a-f]{40,64}$/.test(commit),
    ) &&
    (state.feature?.children ?? []).every(
      ({ id, run }) => /^\w+$/.test(id) && (run === null || run === safeName(run)),
    ) &&
    branch !== baseBranch &&
    branch.endsWith(name) &&
    (follows === null || !follows.ref.startsWith("-"));
  if (!isSound)
    throw new UserError(`the published record of ${name} is not one that gantry wrote`, {
      fix: "start the ticket over with --fresh",
    });
  if (ticket.source !== null && (path.isAbsolute(ticket.source) || ticket.source.split("/").includes("..")))
    ticket.source = null;
}

/** Throws unless the commit holds a sound record of the run `name`. */
export async function readPublished(
  repo: Repo,
  commit: string,
  name: string,
  shownAs: string,
): Promise<Pick<Retrieved, "record" | "state">> {
  const record = await readPublishedRecord(repo.git, commit);
  const { state } = replay(record.split("\n").slice(0, -1), shownAs);
  checkShape(state, name);
  // A ticket outside the repository is a path on somebody else's machine.
  const source = /"source":"(?:[^"\\]|\\.)*"/g;
  return { state, record: state.ticket.source === null ? record.replace(source, '"source":null') : record };
}

/** The remote's record of a run, if it has anything that this clone has not seen. */
export async function fetchPublished(repo: Repo, remote: Remote, name: string): Promise<Retrieved | undefined> {
  const ref = recordRef(name);
  const commit = await remote.fetch(ref);
  const ours = await resolveCommit(repo.git, ref);
  if (commit === undefined || (ours !== undefined && (await isAncestor(repo.git, commit, ours)))) return undefined;
  if (await isKeptAsPushed(repo.git, name, commit)) return undefined;

  const { record, state } = await readPublished(repo, commit, name, `${ref} on ${remote.name}`);
  const claim = await readClaim(repo.git, commit);
  return { commit, record, state, claimed: claim.active !== false && claim.clone !== cloneId(repo) };
}

/** A branch that only an earlier record of this run has moved would pass for a person's work, and win. */
async function dropStaleBranch(repo: Repo, files: RunFiles, { run, branch, head }: State): Promise<void> {
  const found = await readBranch(repo.git, branch);
  if (!found || found.commit === head) return;
  const isOurs = hasRecord(files) && readRecord(files.record).state.tip === found.commit;
  if (!isOurs && !(await isAncestor(repo.git, found.commit, head))) return;
  if (found.checkedOutIn) {
    throw new UserError(`${branch} is checked out in ${found.checkedOutIn}, and is behind the run`, {
      fix: "switch to another branch there",
    });
  }
  await keep(repo.git, run, "replaced", found.commit);
  await deleteRef(repo.git, `refs/heads/${branch}`, found.commit);
}

/** Makes a retrieved record this clone's own. The caller owns the run's lock. */
export async function install(
  repo: Repo,
  files: RunFiles,
  { commit, record, state }: Retrieved,
  secrets: Secrets,
): Promise<void> {
  await dropStaleBranch(repo, files, state);
  archiveRun(repo, files);
  writeWhole(files.checkout, repo.root);
  writeWhole(files.record, record);
  new RecordWriter(files.record, secrets).append({ type: "retrieved" });
  await setRef(repo.git, recordRef(files.name), commit);
}
