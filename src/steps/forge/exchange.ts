// Between steps: what has changed on the forge and the tracker, and what they should now show.
import { isDeepStrictEqual } from "node:util";
import type { Event, Stop } from "../../engine/events.ts";
import { ticketText } from "../../ports/tracker.ts";
import type { Run } from "../../run/context.ts";
import { BRIEF } from "../../run/hosting.ts";
import { post } from "../../run/inbox.ts";
import { isTextOf, pinTicket } from "../../run/pinned-ticket.ts";
import { statusOf } from "../../run/status.ts";
import { hear } from "./hear.ts";
import { mirror } from "./mirror.ts";
import { newBaseBranch } from "./new-base.ts";
import { fetchVerified } from "./others.ts";
import { type ForgeSession, openForgeSession, orNotice } from "./session.ts";

async function editedIssue(session: ForgeSession): Promise<Event | undefined> {
  const { state, issue, ports, secrets } = session;
  const found = await issue?.tracker.issue(issue.id).catch(orNotice(session, "going on with the ticket as last read"));
  if (!found || (await isTextOf(state.ticket, ticketText(found)))) return undefined;
  const { id, watched } = state.ticket;
  const ticket = await pinTicket({ ...(await ports.hosting()).readIssue(found).ticket, id, watched }, secrets);
  if (!watched || ticket.digest === state.acceptedText) return { type: "ticket-changed", ticket };
  // Whoever opened an issue can edit it, and the label vouched for the old text.
  return {
    type: "stopped",
    status: "awaiting_human",
    cause: "problem",
    held: ticket.digest,
    reason: "the ticket's text has changed since a maintainer asked for this run",
    fix: `read ${found.url}, and if the agents should work on it as it is now`,
  };
}

/** One change at a time. Messages go to the inbox, where the supervisor checks them as it does a command's. */
export async function news(run: Run, signal: AbortSignal): Promise<Event | undefined> {
  const session = await openForgeSession(run, BRIEF, signal);
  const [edited, baseBranch] = await Promise.all([
    editedIssue(session),
    newBaseBranch(session).catch(orNotice(session, "going on with the base branch as last seen")),
  ]);
  if (edited) return edited;
  if (baseBranch !== undefined) return { type: "rebased", baseBranch, onto: null };
  await fetchVerified(run, session).catch(orNotice(session, "going on with the PR as last fetched"));
  const heard = await hear(session).catch(orNotice(session, "its comments could not be read"));
  if (!heard) return undefined;
  if (!isDeepStrictEqual(heard.comments, run.state.comments))
    return { type: "comments-read", comments: heard.comments };
  for (const [id, message] of heard.messages) post(run.files, message, id);
  return undefined;
}

/** `stop` is one that is about to be recorded. */
export async function show(run: Run, signal: AbortSignal, stop?: Stop): Promise<void> {
  const state = stop ? { ...run.state, stop } : run.state;
  const session = await openForgeSession({ ...run, state }, BRIEF, signal).catch(orNotice(run, "nothing was posted"));
  if (session) await mirror(session, statusOf(state, { supervisor: 0 }));
}
