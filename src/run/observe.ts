import { followsBase, type State } from "../engine/state.ts";
import { gantryFolder, isAncestor, type Repo } from "../git/repo.ts";
import { compare } from "../git/trees.ts";
import type { TicketFiles } from "../ports/ticket-files.ts";
import { UserError } from "../system/errors.ts";
import { holderOf } from "../system/lock.ts";
import { commandsAtWork } from "./at-work.ts";
import { readAway } from "./away.ts";
import { cachedPrStatus, isHosted } from "./cached-pr-status.ts";
import { readElsewhere } from "./elsewhere.ts";
import { withIncrements } from "./increments.ts";
import { hasRecord, repoOfRun, runFiles, type RunFiles } from "./layout.ts";
import { hasMet } from "./met.ts";
import { isStacked, sinceStacked } from "./observe-stack.ts";
import { readRecord } from "./record.ts";
import { slotHolders } from "./slots.ts";
import type { Outside } from "./standing.ts";
import { type Status, statusOf } from "./status.ts";
import { editOf } from "./ticket-edits.ts";

/** After a squash, or once a branch is deleted, only the feature's record knows where an increment went. */
async function isTakenByFeature(repo: Repo, { parent, run, head }: State): Promise<boolean> {
  const files = parent && runFiles(repo, parent.run);
  if (!files || !hasRecord(files)) return false;
  const { feature, head: featureHead } = readRecord(files.record).state;
  const outcome = feature?.children.find((child) => child.run === run)?.outcome;
  return (
    outcome === "merged" || (outcome === "placed" && !parent.pull && (await isAncestor(repo.git, head, featureHead)))
  );
}

/** A verdict belongs to one head and one ticket text, and either may have changed since the record ended. */
async function sinceReady(
  repo: Repo,
  tracker: TicketFiles,
  state: State,
): Promise<Pick<Outside, "merged" | "voided" | "baseMoved">> {
  const { branch, baseBranch, head, follows, ticket, config } = state;
  const own = `refs/heads/${branch}`;
  // An increment stands on the one below it, and may be merged straight into its feature's base.
  const targets = [baseBranch, ...(state.parent && config.baseBranch !== undefined ? [config.baseBranch] : [])];
  const bases = targets.flatMap((name) => [`refs/heads/${name}`, `refs/remotes/${config.remote.name}/${name}`]);
  const list = async (...args: string[]): Promise<Map<string, string>> => {
    const { stdout } = await repo.git.attempt(["for-each-ref", "--format=%(refname) %(objectname)", ...args]);
    return new Map(
      stdout
        .toString()
        .split("\n")
        .map((row) => row.split(" ") as [string, string]),
    );
  };
  const [holding, others] = await Promise.all([
    list(`--contains=${head}`, own, ...bases),
    list(...(follows ? [follows.ref] : bases)),
  ]);
  if (head !== state.base && bases.some((ref) => holding.has(ref))) return { merged: true };
  if (await isTakenByFeature(repo, state)) return { merged: true };
  if (holding.get(own) !== head) return { voided: `${branch} is no longer at the head that was judged` };
  if (follows && (others.get(follows.ref) ?? follows.commit) !== follows.commit)
    return { voided: `${follows.ref} has moved` };

  const edit = await editOf(repo, tracker, ticket).catch((error: unknown) => {
    // A ticket that can no longer be read has been changed too.
    if (error instanceof UserError) return true;
    throw error;
  });
  if (edit) return { voided: "the ticket has been edited" };
  // As for a run, the remote's branch goes before the local one.
  const latest = bases.map((ref) => others.get(ref)).findLast(Boolean);
  return latest !== undefined && followsBase(state) && !(await hasMet(repo.git, state, latest))
    ? { baseMoved: true }
    : {};
}

/** Its proofs once failed on the base, and pass there now. So it stops if it is merged while it is being judged again. */
export const mayBeInBase = ({ stop, redBase, base, head, verdict }: State): boolean =>
  stop?.status === "blocked" &&
  redBase !== null &&
  redBase !== base &&
  head !== base &&
  verdict?.head === head &&
  verdict.proofs.every(({ result }) => result !== "failed");

export interface Observation {
  state: State;
  status: Status;
}

/** A run as it stands now, from its record and from the world. It changes nothing. */
export async function observe(repo: Repo, tracker: TicketFiles, files: RunFiles): Promise<Observation> {
  // Before and after the record, so that a supervisor that starts or ends meanwhile is not taken for a lost one.
  const before = holderOf(files.owner);
  const { state, last } = readRecord(files.record);
  if (files.isTeams) {
    const { merged, closed, isActive = false } = readElsewhere(files) ?? {};
    const voided = closed ? "its PR has been closed" : undefined;
    return {
      state,
      status: statusOf(state, { supervisor: null, merged, voided, elsewhere: { isActive, heard: last.at } }),
    };
  }
  const supervisor = (before ?? holderOf(files.owner))?.pid ?? null;

  const holders = supervisor !== null && !state.stop ? slotHolders(gantryFolder(repo, "slots")) : [];
  const queued =
    !state.feature?.children.length && holders.length >= state.config.limits.parallel && !holders.includes(state.run);
  const isReady = state.stop?.status === "ready";
  const isInBase = mayBeInBase(state) && (await compare(repo.git, state.base, state.head)).length === 0;
  const since = isReady ? await sinceReady(repoOfRun(repo, files), tracker, state) : { merged: isInBase };
  const sighting = isReady && isHosted(state) ? cachedPrStatus(files, state) : undefined;
  const look = async (name: string): Promise<Observation | undefined> =>
    hasRecord(runFiles(repo, name)) ? observe(repo, tracker, runFiles(repo, name)) : undefined;
  const outside =
    isReady && isStacked(state)
      ? await sinceStacked(state, { ...since, ...sighting }, look)
      : { ...since, ...sighting };
  return {
    state,
    status: statusOf(withIncrements(files, state), {
      supervisor,
      queued,
      atWork: commandsAtWork(files, supervisor),
      away: readAway(repo, files),
      ...outside,
    }),
  };
}
