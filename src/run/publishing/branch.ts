import fs from "node:fs";
import path from "node:path";
import { ownsPull, type State } from "../../engine/state.ts";
import type { PushResult, Remote } from "../../git/remote.ts";
import { inFull, UserError } from "../../system/errors.ts";
import { remoteOf, type Run } from "../context.ts";
import { pushRemoteOf } from "../hosting.ts";
import { scanCommits } from "./scan.ts";

// Asked once for each run, since the record is pushed after every step.
const remoteHasBase = new WeakMap<State, boolean>();

/** Scans `head`, then pushes `commit`, which is or contains it. A remote that cannot be reached is a result. */
export async function pushScanned(
  run: Run,
  remote: Remote,
  commit: string,
  ref: string,
  replacing?: string,
): Promise<PushResult> {
  const { head, baseBranch } = run.state;
  const unreachable = (error: unknown): PushResult => {
    if (error instanceof UserError) return { kind: "failed", why: inFull(error) };
    throw error;
  };
  const baseRef = `refs/heads/${baseBranch}`;
  if (!remoteHasBase.has(run.state)) {
    const there = await (remoteOf(run, run.state.config) ?? remote).list([baseRef]).catch(unreachable);
    if ("kind" in there) return there;
    remoteHasBase.set(run.state, there.commits.has(baseRef));
  }
  // A base that the remote does not have goes along, so it is scanned too.
  await scanCommits(run, head, remoteHasBase.get(run.state) ? [run.state.base] : []);

  const usesLfs = fs.existsSync(path.join(run.repo.gitDir, "lfs", "objects"));
  const failed = usesLfs ? await remote.pushLargeFiles(head).catch(unreachable) : undefined;
  return failed ?? remote.push(commit, ref, replacing);
}

/** Whether gantry set this commit aside itself, as `--fresh` does, so that replacing it loses nothing. */
async function isKept(run: Run, commit: string): Promise<boolean> {
  const args = ["for-each-ref", "--count=1", `--contains=${commit}`, `refs/gantry-kept/${run.state.run}/`];
  const { code, stdout } = await run.repo.git.attempt(args);
  return code === 0 && stdout.length > 0;
}

export async function pushBranch(run: Run): Promise<void> {
  const { config, branch, head } = run.state;
  const remote = config.remote.branch ? pushRemoteOf(run, config) : undefined;
  if (!remote) return;
  const ref = `refs/heads/${branch}`;
  let result = await pushScanned(run, remote, head, ref);
  if (result.kind === "outdated") {
    const theirs = (await remote.list([ref])).commits.get(ref);
    if (theirs !== undefined && (await isKept(run, theirs))) result = await remote.push(head, ref, theirs);
  }
  if (result.kind === "outdated") {
    throw new UserError(`${branch} on ${remote.name} has commits that this run does not`, {
      fix: run.state.pr?.head
        ? "they are taken in when the run goes on"
        : `fetch them and merge them into your local ${branch}`,
    });
  }
  if (result.kind !== "failed") return;
  if (ownsPull(run.state)) {
    throw new UserError(`${branch} could not be pushed to ${remote.name}`, {
      why: result.why,
      fix: `make git push ${remote.name} work with no prompt, through a credential helper or an SSH agent`,
    });
  }
  // The PR is the local branch, which is whole without the push.
  run.observer.notice(run.state.run, `${branch} was not pushed: ${result.why}`);
}
