// Makes the issue and the PR say what the record says. All of it can be repeated, and none of it stops a run.
import type { Recorded } from "../../engine/events.ts";
import { ciPasses, readinessGaps } from "../../engine/readiness.ts";
import { openQuestions, ownsPull, type Question } from "../../engine/state.ts";
import type { Phase } from "../../ports/tracker.ts";
import { isStacked } from "../../run/observe-stack.ts";
import { readRecord } from "../../run/record.ts";
import type { Status } from "../../run/status.ts";
import { code, plain } from "../markdown.ts";
import { doubtOf, prText } from "../pr-text.ts";
import { fillTemplate } from "../template.ts";
import { digest, keepComment, keyIn, postOnce } from "./comments.ts";
import { orNotice, pullThread, threadsOf, type Desk } from "./desk.ts";
import { replyToFeedback } from "./feedback.ts";
import { gdtRecords, questionRecord } from "./gdt-records.ts";
import { gdtSubject } from "./gdt-text.ts";
import { questionKey } from "./hear.ts";
import { atForge, findOwnPull, proofStatus, showOnPull, showProof, type AtForge } from "./pull.ts";

const MAX_CRITERIA = 50;

function summaryText({ assets, state }: Desk, status: Status): string {
  const isOver = status.status === "ready" || status.status === "merged";
  return fillTemplate(assets, "summary.md", {
    ...{
      run: code(status.run),
      status: status.status.replace("_", " "),
      round: status.round,
      rounds: status.max_rounds,
    },
    head: state.verdict && code(status.head.slice(0, 10)),
    pr: status.pr_url,
    criteria: status.criteria
      .slice(0, MAX_CRITERIA)
      .map(({ id, result, text }) => ({ id: plain(id), result, text: plain(text, 300) })),
    reason: status.status !== "running" && status.reason !== null && plain(status.reason),
    next: !isOver && status.status !== "running" && code(status.next_step),
  }).trim();
}

function questionText({ assets, state }: Desk, asked: Question): string {
  const { id, role, question } = asked;
  const text = fillTemplate(assets, "question.md", {
    ...{ id, role, question: plain(question, 6000), several: (state.visit?.seats.length ?? 0) > 1 },
    command: code(`gantry answer ${state.run} ${id} "…"`),
  }).trim();
  return gdtSubject(state) ? `${questionRecord(state, asked)}\n\n${text}` : text;
}

async function postRecords(desk: Desk): Promise<void> {
  const { state, files } = desk;
  const events: Recorded[] = [];
  if (gdtSubject(state)) readRecord(files.record, (event) => events.push(event));
  for (const { seq, text } of gdtRecords(events)) await postOnce(desk, threadsOf(desk), keyIn(state, `e${seq}`), text);
  for (const asked of openQuestions(state))
    await postOnce(desk, threadsOf(desk), questionKey(state, asked.id), questionText(desk, asked));
}

async function showPull(desk: AtForge, status: Status): Promise<void> {
  const { state, assets, notes } = desk;
  // Before a run has published, the only PR can be that of the run which it starts over.
  if (typeof state.pr?.number !== "number" && notes.when("no earlier pull") !== undefined) return;
  const pull = await findOwnPull(desk);
  if (!pull) notes.note("no earlier pull");
  if (pull?.state !== "open") return;
  if (state.follows) return showProof(desk, pull, state.follows.commit, proofStatus(state));

  const isDone =
    status.status === "ready" || (ciPasses(state) && state.upsets.size === 0 && readinessGaps(state).length === 0);
  const isLeaving = isDone && status.status === "running";
  // The documents' PR is the first of a stack to be merged, so it is no draft once increments stand on it.
  await showOnPull(
    desk,
    pull,
    prText(assets, state, isLeaving ? undefined : doubtOf(status)),
    !(isDone || isStacked(state)) || state.cancelled,
  );
  if (state.pr?.head === state.head && !state.feature) await showProof(desk, pull, state.head, proofStatus(state));
  await replyToFeedback(desk, pull.number);
}

/** Each move is made once, so that a person who moves the ticket back is not overruled. */
async function moveTicket({ issue, notes, state }: Desk, { status }: Status): Promise<void> {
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

async function showSummary(desk: Desk, status: Status): Promise<void> {
  const { state, assets } = desk;
  const key = `summary-${digest(state.run)}`;
  // Somebody else's PR keeps its own body, so the proof stands in the comment.
  const theirs = state.follows ? pullThread(desk) : undefined;
  if (theirs) return keepComment(desk, theirs, key, prText(assets, state, doubtOf(status)));
  const [thread] = threadsOf(desk);
  const isReport = state.pipeline.delivers === "report" && status.status === "ready";
  if (thread) await keepComment(desk, thread, key, isReport ? prText(assets, state) : summaryText(desk, status));
}

export async function mirror(desk: Desk, status: Status): Promise<void> {
  const hasPull = ownsPull(desk.state) || typeof desk.state.pr?.number === "number";
  if (atForge(desk) && hasPull) await showPull(desk, status).catch(orNotice(desk, "its PR is not up to date"));
  await showSummary(desk, status).catch(orNotice(desk, "its summary comment is not up to date"));
  await postRecords(desk).catch(orNotice(desk, "a comment was not posted"));
  await moveTicket(desk, status).catch(orNotice(desk, "its ticket was not moved"));
}
