import fs from "node:fs";
import path from "node:path";
import { ownsPull, type State } from "../../engine/state.ts";
import type { PushResult, Remote } from "../../git/remote.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { remoteOf, type Run } from "../context.ts";
import { pushRemoteOf } from "../hosting.ts";
import { refusePurged, rootOf } from "./purged.ts";
import { eventsIn, isKeptAsPushed, isOwnWork, keepAsPushed } from "./replacing.ts";
import { scanCommits } from "./scan.ts";

export const pushesBranch = (state: State): boolean => state.config.remote.branch ?? ownsPull(state);

function asFailure(error: unknown): PushResult {
  if (error instanceof UserError) return { kind: "failed", why: inFull(error) };
  throw error;
}

/** Whether the remote has the run's base. It is asked before every push, since the base may be rewritten at any time. */
async function checkBase(run: Run, remote: Remote): Promise<boolean | PushResult> {
  const upstream = remoteOf(run, run.state.config) ?? remote;
  const root = rootOf(run);
  const own = `refs/heads/${run.state.baseBranch}`;
  const trunk = `refs/heads/${(root ?? run.state).baseBranch}`;
  const there = await upstream.list([own, trunk]).catch(asFailure);
  if ("kind" in there) return there;
  const latest = there.commits.get(trunk);
  if (root && latest !== undefined) {
    const failed = await upstream.obtain(trunk, latest).catch(asFailure);
    if (failed) return failed;
    await refusePurged(run, root, latest);
  }
  return there.commits.has(own);
}

/**
 * The one way to the remote. Checks the run's head, then pushes `commit`, which is or contains it, over nothing but
 * what `mayReplace` allows. A remote that cannot be reached is a result.
 */
export async function pushChecked(
  run: Run,
  remote: Remote,
  { commit, ref }: { commit: string; ref: string },
  mayReplace: (theirs: string) => Promise<boolean>,
): Promise<PushResult> {
  const { head, base } = run.state;
  const hasBase = await checkBase(run, remote);
  if (typeof hasBase !== "boolean") return hasBase;
  // A base that the remote does not have goes along, so it is scanned too.
  await scanCommits(run, head, hasBase ? [base] : []);

  const usesLfs = fs.existsSync(path.join(run.repo.gitDir, "lfs", "objects"));
  const failed = usesLfs ? await remote.pushLargeFiles(head).catch(asFailure) : undefined;
  const result = failed ?? (await remote.push(commit, ref));
  const theirs = result.kind === "outdated" ? await remote.fetch(ref) : undefined;
  return theirs !== undefined && (await mayReplace(theirs)) ? remote.push(commit, ref, theirs) : result;
}

async function push(run: Run): Promise<void> {
  const { git } = run.repo;
  const { config, branch, head, run: name } = run.state;
  const remote = pushRemoteOf(run, config);
  if (!remote) return;
  const result = await pushChecked(run, remote, { commit: head, ref: `refs/heads/${branch}` }, async (theirs) => {
    if (await isKeptAsPushed(git, name, theirs)) return true;
    // The user has rewritten the branch since this run pushed it.
    const isOwn = await isOwnWork(git, eventsIn(fs.readFileSync(run.files.record, "utf8")), theirs, head);
    if (isOwn) await keepAsPushed(git, name, theirs);
    return isOwn;
  });
  if (result.kind === "outdated") {
    throw new UserError(`${branch} on ${remote.name} has commits that this run does not`, {
      fix: run.state.pr?.head
        ? "they are taken in when the run goes on"
        : `fetch them and merge them into your local ${branch}`,
    });
  }
  if (result.kind === "pushed") {
    if (result.moved) run.observer.notice(name, `pushed ${branch} to ${remote.name}`);
  } else if (ownsPull(run.state)) {
    throw new UserError(`${branch} could not be pushed to ${remote.name}`, {
      why: result.why,
      fix: `make git push ${remote.name} work with no prompt, through a credential helper or an SSH agent`,
    });
  } else {
    // The PR is the local branch, which is whole without the push.
    run.observer.notice(name, `${branch} was not pushed: ${result.why}`);
  }
}

/** For the run's own PR on a forge. */
export async function pushForPull(run: Run): Promise<void> {
  if (pushesBranch(run.state)) await push(run);
}

/** Where no PR needs the branch, it is pushed only if the user has asked for that. */
export async function pushBranch(run: Run): Promise<void> {
  if (run.state.config.remote.branch === true) await push(run);
}
