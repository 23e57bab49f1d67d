// Whether a run that ended ready still is, by what its forge and its tracker say now.
import { counted, isRed } from "../../engine/green.ts";
import { followsBase } from "../../engine/state.ts";
import { ticketText } from "../../ports/tracker.ts";
import { type CachedPrStatus, cachePrStatus } from "../../run/cached-pr-status.ts";
import { isTextOf } from "../../run/pinned-ticket.ts";
import { hasNewerBase } from "../base.ts";
import { newBaseBranch } from "./new-base.ts";
import type { ForgeSession } from "./session.ts";
import { standardOf } from "./standard.ts";

async function onForge(session: ForgeSession): Promise<CachedPrStatus | undefined> {
  const { forge, state } = session;
  const number = state.pr?.number;
  if (!forge || typeof number !== "number") return undefined;
  const pull = await forge.pull(number);
  if (pull.state === "merged") return { merged: true };
  if (pull.state === "closed") return { voided: `${pull.url} has been closed`, closed: true };
  if (pull.head !== (state.follows?.commit ?? state.head))
    return { voided: `somebody has pushed to ${pull.url}`, mendable: true };
  if (state.follows) return undefined;
  if (pull.baseBranch !== state.baseBranch)
    return {
      voided: `${pull.url} now goes into ${pull.baseBranch}`,
      mendable: (await newBaseBranch(session)) !== undefined,
    };
  const checks = await forge.checks(state.head, pull);
  const mayBeRed = checks.some((check) => check.isExcused ?? isRed(check));
  const red = mayBeRed ? counted(checks, await standardOf(session, forge)).find(isRed) : undefined;
  if (red && state.ci) return { voided: `the CI check ${red.name} no longer passes`, mendable: true };
  // gantry's own merge finds a conflict too, and pushes nothing where there is none.
  if (pull.needsBase && !(pull.mayBeChecking && followsBase(state))) return { behind: true };
  return (await hasNewerBase(session)) ? { baseMoved: true } : undefined;
}

async function onTracker({ issue, state }: ForgeSession): Promise<CachedPrStatus | undefined> {
  const found = await issue?.tracker.issue(issue.id);
  return !found || (await isTextOf(state.ticket, ticketText(found)))
    ? undefined
    : { voided: "the ticket has been edited" };
}

/** Asks, and keeps the answer for commands that do not ask. */
export async function lookBack(session: ForgeSession): Promise<CachedPrStatus> {
  const pull = await onForge(session);
  const sighting =
    (pull?.merged === true || pull?.closed === true ? undefined : await onTracker(session)) ?? pull ?? {};
  cachePrStatus(session.files, session.state, sighting);
  return sighting;
}
