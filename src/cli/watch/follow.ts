// What `watch` does for a run that exists.
import { refusal } from "../../engine/messages.ts";
import { revision } from "../../engine/requests.ts";
import type { State } from "../../engine/state.ts";
import { observeNow } from "../../operations/status.ts";
import { cachedPrStatus, type CachedPrStatus } from "../../run/cached-pr-status.ts";
import { handOver } from "../../run/detach.ts";
import type { RunFiles } from "../../run/layout.ts";
import { isStacked } from "../../run/observe-stack.ts";
import { send } from "../../run/send.ts";
import { statusOf } from "../../run/status.ts";
import { openFeedback } from "../../steps/forge/feedback.ts";
import { lookBack } from "../../steps/forge/look-back.ts";
import { mirror } from "../../steps/forge/mirror.ts";
import { atForge } from "../../steps/forge/pull.ts";
import { type ForgeSession, notesOf } from "../../steps/forge/session.ts";
import { holderOf, tryLock, unlock } from "../../system/lock.ts";
import { plural } from "../../system/text.ts";
import { relay } from "../listen.ts";
import type { World } from "../world.ts";

/** A supervisor that keeps dying needs a person. */
const REVIVAL_PAUSE = 10 * 60_000;

const shown = ({ head, resumes }: State, sighting: CachedPrStatus): string =>
  `shown ${head} ${resumes} ${JSON.stringify(sighting)}`;

async function followReady(world: World, session: ForgeSession): Promise<string | undefined> {
  const { repo, files, state, notes } = session;
  const sighting = await lookBack(session);
  const number = state.pr?.number;
  const isOpen = !sighting.merged && !sighting.closed;
  if (isOpen && atForge(session) && typeof number === "number" && !state.follows) {
    const { feedback, asksForWork } = await openFeedback(session, number);
    const message = session.secrets.maskProse(revision("", feedback));
    if (asksForWork && refusal(state, message) === undefined) {
      await send(world, repo, files, message);
      return `reopened for ${plural(feedback.length, "review comment")}`;
    }
  }
  // Once for each head, since the forge may go on saying so of a branch that has the whole base.
  const isBehind = sighting.behind === true && notes.when(`behind ${state.head}`) === undefined;
  if (sighting.mendable === true || isBehind) {
    if (isBehind) notes.note(`behind ${state.head}`);
    await send(world, repo, files, { type: "resumed" });
    return `resumed: ${sighting.voided ?? `the forge wants ${state.baseBranch} merged in`}`;
  }
  if (sighting.baseMoved) {
    await send(world, repo, files, { type: "base-moved" });
    return `${state.baseBranch} has moved, so the merge is judged`;
  }
  const news = shown(state, sighting);
  if ((sighting.merged ?? sighting.voided) === undefined || notes.when(news) !== undefined || !tryLock(files.owner))
    return undefined;
  const now = sighting.merged ? session : { ...session, state: { ...state, verdict: null } };
  await mirror(now, statusOf(state, { supervisor: null, ...sighting })).finally(() => unlock(files.owner));
  notes.note(news);
  return sighting.voided ?? "merged";
}

/** When a PR of a stack has been merged or has changed, the feature moves those above it. */
async function followStack(world: World, session: ForgeSession): Promise<string | undefined> {
  const { repo, files, state, notes } = session;
  const { status } = await observeNow(world, repo, files);
  const news = `restacked ${state.feature?.top?.head ?? ""} ${status.reason ?? ""}`;
  if (status.status !== "blocked" || notes.when(news) !== undefined) return undefined;
  notes.note(news);
  await send(world, repo, files, { type: "resumed" });
  return `resumed: ${status.reason ?? ""}`;
}

/** Cancelled, or merged or closed and shown as such. */
export function isOver(files: RunFiles, state: State): boolean {
  const sighting = state.stop?.status === "ready" ? cachedPrStatus(files, state) : undefined;
  const hasEnded = sighting?.merged === true || sighting?.closed === true;
  return (
    state.cancelled || (hasEnded && !isStacked(state) && notesOf(files).when(shown(state, sighting)) !== undefined)
  );
}

/** Returns what it did, if anything. */
export async function follow(world: World, session: ForgeSession): Promise<string | undefined> {
  const { repo, files, state, issue, notes } = session;
  if (state.stop?.status === "ready")
    return holderOf(files.owner) ? undefined : (isStacked(state) ? followStack : followReady)(world, session);
  if (issue && !(await issue.tracker.isOpen(issue.id))) {
    await send(world, repo, files, { type: "cancelled", because: "its issue was closed" });
    return "cancelled, since its issue was closed";
  }
  if (holderOf(files.owner) || state.paused) return undefined;
  if (state.stop) return (await relay(world, session)) > 0 ? "passed on a maintainer's comment" : undefined;
  // A person who pressed Ctrl-C on their own run meant it.
  if (!state.ticket.watched || Date.now() - (notes.when("revived") ?? 0) < REVIVAL_PAUSE || !tryLock(files.owner))
    return undefined;
  notes.note("revived");
  handOver(world, repo, [files]);
  return "resumed, since its supervisor was gone";
}
