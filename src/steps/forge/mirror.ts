// Makes the issue and the PR say what the record says. All of it can be repeated, and none of it stops a run.
import type { Recorded } from "../../engine/events.ts";
import { ciPasses, readinessGaps } from "../../engine/readiness.ts";
import { openQuestions, ownsPull, type Question } from "../../engine/state.ts";
import type { Phase } from "../../ports/tracker.ts";
import { isStacked } from "../../run/observe-stack.ts";
import { readRecord } from "../../run/record.ts";
import { type Status, statusInWords } from "../../run/status.ts";
import { code, plain } from "../markdown.ts";
import { doubtOf, prText } from "../pr/text.ts";
import { fillTemplate } from "../template.ts";
import { digest, keepComment, keyIn, postOnce } from "./comments.ts";
import { replyToFeedback } from "./feedback.ts";
import { gdtRecords, questionRecord } from "./gdt-records.ts";
import { gdtSubject } from "./gdt-text.ts";
import { questionKey } from "./hear.ts";
import { atForge, findOwnPull, proofStatus, type PullSession, showOnPull, showProof } from "./pull.ts";
import { type ForgeSession, orNotice, pullThread, threadsOf } from "./session.ts";

const MAX_CRITERIA = 50;

function summaryText({ assets, state }: ForgeSession, status: Status): string {
  const isOver = status.status === "ready" || status.status === "merged";
  return fillTemplate(assets, "summary.md", {
    run: code(status.run),
    status: statusInWords(status.status),
    round: status.round,
    rounds: status.max_rounds,
    head: state.verdict && code(status.head.slice(0, 10)),
    pr: status.pr_url,
    criteria: status.criteria
      .slice(0, MAX_CRITERIA)
      .map(({ id, result, text }) => ({ id: plain(id), result, text: plain(text, 300) })),
    reason: status.status !== "running" && status.reason !== null && plain(status.reason),
    next: !isOver && status.status !== "running" && code(status.next_step),
  }).trim();
}

function questionText({ assets, state }: ForgeSession, asked: Question): string {
  const { id, role, question } = asked;
  const text = fillTemplate(assets, "question.md", {
    id,
    role,
    question: plain(question, 6000),
    several: (state.visit?.seats.length ?? 0) > 1,
    command: code(`gantry answer ${state.run} ${id} "…"`),
  }).trim();
  return gdtSubject(state) ? `${questionRecord(state, asked)}\n\n${text}` : text;
}

async function postRecords(session: ForgeSession): Promise<void> {
  const { state, files } = session;
  const events: Recorded[] = [];
  if (gdtSubject(state)) readRecord(files.record, (event) => events.push(event));
  for (const { seq, text } of gdtRecords(events))
    await postOnce(session, threadsOf(session), keyIn(state, `e${seq}`), text);
  for (const asked of openQuestions(state))
    await postOnce(session, threadsOf(session), questionKey(state, asked.id), questionText(session, asked));
}

async function showPull(session: PullSession, status: Status): Promise<void> {
  const { state, assets, notes } = session;
  // Before a run has published, the only PR can be that of the run which it starts over.
  if (typeof state.pr?.number !== "number" && notes.when("no earlier pull") !== undefined) return;
  const pull = await findOwnPull(session);
  if (!pull) notes.note("no earlier pull");
  if (pull?.state !== "open") return;
  const proof = { ...proofStatus(state), isLast: status.status !== "running" };
  if (state.follows) return showProof(session, pull, state.follows.commit, proof);

  const isDone =
    status.status === "ready" ||
    (ciPasses(state) && state.interruptions.size === 0 && readinessGaps(state).length === 0);
  const isLeaving = isDone && status.status === "running";
  // The documents' PR is the first of a stack to be merged, so it is no draft once increments stand on it.
  await showOnPull(
    session,
    pull,
    prText(assets, state, isLeaving ? undefined : doubtOf(status)),
    !(isDone || isStacked(state)) || state.cancelled,
    status.status === "running" && !isDone && !state.feature ? (state.pr ?? undefined) : undefined,
  );
  if (state.pr?.head === state.head && !state.feature) await showProof(session, pull, state.head, proof);
  await replyToFeedback(session, pull.number);
}

/** Each move is made once, so that a person who moves the ticket back is not overruled. */
async function moveTicket({ issue, notes, state }: ForgeSession, { status }: Status): Promise<void> {
  const phase: Phase = status === "ready" || status === "merged" ? status : "started";
  if (
    state.follows ||
    state.cancelled ||
    state.pipeline.delivers === "report" ||
    notes.when(`moved ${phase}`) !== undefined
  )
    return;
  await issue?.tracker.move?.(issue.id, phase);
  notes.note(`moved ${phase}`);
}

async function showSummary(session: ForgeSession, status: Status): Promise<void> {
  const { state, assets } = session;
  const key = `summary-${digest(state.run)}`;
  // Somebody else's PR keeps its own body, so the proof stands in the comment.
  const theirs = state.follows ? pullThread(session) : undefined;
  if (theirs) return keepComment(session, theirs, key, prText(assets, state, doubtOf(status)));
  const [thread] = threadsOf(session);
  const isReport = state.pipeline.delivers === "report" && status.status === "ready";
  if (thread) await keepComment(session, thread, key, isReport ? prText(assets, state) : summaryText(session, status));
}

export async function mirror(session: ForgeSession, status: Status): Promise<void> {
  const hasPull = ownsPull(session.state) || typeof session.state.pr?.number === "number";
  if (atForge(session) && hasPull) await showPull(session, status).catch(orNotice(session, "its PR is not up to date"));
  await showSummary(session, status).catch(orNotice(session, "its summary comment is not up to date"));
  await postRecords(session).catch(orNotice(session, "a comment was not posted"));
  await moveTicket(session, status).catch(orNotice(session, "its ticket was not moved"));
}
