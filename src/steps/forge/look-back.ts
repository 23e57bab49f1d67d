// Whether a run that ended ready still is, by what its forge and its tracker say now.
import { isRed } from "../../engine/green.ts";
import { PROOF_STATUS } from "../../ports/forge.ts";
import { ticketText } from "../../ports/tracker.ts";
import { isTextOf } from "../../run/pinned-ticket.ts";
import { saveSighting, type Sighting } from "../../run/sighting.ts";
import type { Desk } from "./desk.ts";

async function onForge({ forge, state }: Desk): Promise<Sighting | undefined> {
  const number = state.pr?.number;
  if (!forge || typeof number !== "number") return undefined;
  const pull = await forge.pull(number);
  if (pull.state === "merged") return { merged: true };
  if (pull.state === "closed") return { voided: `${pull.url} has been closed`, closed: true };
  if (pull.head !== (state.follows?.commit ?? state.head))
    return { voided: `somebody has pushed to ${pull.url}`, mendable: true };
  if (state.follows) return undefined;
  if (pull.baseBranch !== state.baseBranch) return { voided: `${pull.url} now goes into ${pull.baseBranch}` };
  const red = (await forge.checks(state.head, pull)).find((check) => check.name !== PROOF_STATUS && isRed(check));
  if (red && state.ci) return { voided: `the CI check ${red.name} no longer passes`, mendable: true };
  return pull.needsBase ? { behind: true } : undefined;
}

async function onTracker({ issue, state }: Desk): Promise<Sighting | undefined> {
  const found = await issue?.tracker.issue(issue.id);
  return !found || (await isTextOf(state.ticket, ticketText(found)))
    ? undefined
    : { voided: "the ticket has been edited" };
}

/** Asks, and keeps the answer for commands that do not ask. */
export async function lookBack(desk: Desk): Promise<Sighting> {
  const pull = await onForge(desk);
  const sighting = (pull?.merged === true || pull?.closed === true ? undefined : await onTracker(desk)) ?? pull ?? {};
  saveSighting(desk.files, desk.state, sighting);
  return sighting;
}
