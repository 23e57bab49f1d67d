// Each right that a run will need on the forge and the tracker is tried before its first turn.
import { randomUUID } from "node:crypto";
import type { Config } from "../config/schema.ts";
import type { Remote } from "../git/remote.ts";
import type { Check } from "../ports/forge.ts";
import { ServiceError } from "../ports/hosting.ts";
import type { Right } from "../ports/rights.ts";
import { inFull, UserError } from "../system/errors.ts";
import { remoteOf } from "./context.ts";
import { BRIEF, forgeOf, type Host, pushRemoteName, pushRemoteOf, trackerOf } from "./hosting.ts";

export interface Missing {
  what: string;
  fix: string;
}

/** Throws for a right that a run cannot do without, and returns the others that are missing. */
async function tryRights(rights: Right[]): Promise<Missing[]> {
  const tried = await Promise.allSettled(rights.map(({ attempt }) => attempt()));
  const missing: Missing[] = [];
  for (const [index, { to, otherwise }] of rights.entries()) {
    const result = tried[index];
    if (result?.status !== "rejected") continue;
    const error: unknown = result.reason;
    if (!(error instanceof ServiceError)) throw error;
    // Any other failure says nothing of the right, and the run has more patience with it.
    if (error.passing || ![401, 403].includes(error.status ?? 0)) continue;
    if (otherwise === undefined)
      throw new UserError(`the token may not ${to}`, { why: inFull(error), fix: error.fix, cause: error });
    missing.push({ what: `the token may not ${to}, so ${otherwise}`, fix: error.fix });
  }
  return missing;
}

/** git has credentials of its own, which the token says nothing of. */
async function tryPush(remote: Remote, { branchPrefix, runner }: Config): Promise<void> {
  // There, it is the worker that pushes.
  if (runner?.type === "temporal" && runner.supervisor === "worker") return;
  const why = await remote.refusesPush(`refs/heads/${branchPrefix}${randomUUID()}`);
  if (why === undefined) return;
  throw new UserError(`git may not push to ${remote.name}`, {
    why,
    fix: `make git push ${remote.name} work with no prompt`,
  });
}

export interface ForgeTrial {
  user: string;
  canPush: boolean | undefined;
  /** On the default branch's newest commit. */
  hasChecks: boolean;
  missing: Missing[];
}

/** `proposes` is false for a run that only judges somebody's PR. */
export async function checkForge(host: Host, config: Config, proposes = true): Promise<ForgeTrial> {
  const push = pushRemoteName(host, config);
  const remote = pushRemoteOf(host, config);
  if (config.remote.branch === false || !remote) {
    throw new UserError(`a PR on ${config.forge.type ?? "a forge"} needs its branch pushed`, {
      why: config.remote.branch === false ? "remote.branch is false" : `there is no remote ${push}`,
      fix: "correct that, or set `forge: { type: local }` in .gantry/config.yaml",
    });
  }
  const forge = await forgeOf(host, config, BRIEF);
  const { user, canPush } = await forge.access();
  if (canPush === false && push === config.remote.name) {
    throw new UserError(`${user} may not push to this repository`, {
      fix: "fork it, add the fork as a remote, and run: git config remote.pushDefault <that remote>",
    });
  }
  const [listed] = await Promise.all([remoteOf(host, config)?.list(["HEAD"]), proposes && tryPush(remote, config)]);
  const head = listed?.commits.get("HEAD");
  let checks: Check[] = [];
  const missing = await tryRights([
    { to: "read pull requests", attempt: () => forge.findPull(`${config.branchPrefix}none`) },
    { to: "read checks", attempt: async () => (checks = head === undefined ? [] : await forge.checks(head)) },
    ...forge.rights(head).map((right) => (proposes ? right : { otherwise: "the result may not be posted", ...right })),
  ]);
  return { user, canPush, hasChecks: checks.length > 0, missing };
}

/** `id` is the run's issue, where there is one yet. */
export async function checkTracker(host: Host, config: Config, id?: string): Promise<Missing[]> {
  const tracker = await trackerOf(host, config, BRIEF);
  const reading: Right[] =
    id === undefined
      ? []
      : [
          {
            to: "read the ticket's comments",
            otherwise: "no reply there is heard",
            attempt: () => tracker.thread(id).list(),
          },
        ];
  return tryRights([...tracker.rights(id), ...reading]);
}
