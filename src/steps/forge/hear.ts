// What maintainers have written on the issue and the PR, as messages for the run.
import type { MaintainerComment, Message } from "../../engine/events.ts";
import { maxRounds, openQuestions, type Question, type State } from "../../engine/state.ts";
import type { Comment } from "../../ports/thread.ts";
import { clip, sameWord } from "../../system/text.ts";
import { findPosted, keyIn } from "./comments.ts";
import { type GdtInstruction, gdtSubject, readRecords, unquoted } from "./gdt-text.ts";
import { byMaintainers, type ForgeSession, noticeOnce, threadsOf } from "./session.ts";

const MAX_COMMENTS = 30;
const MAX_LENGTH = 4000;
/** Some forges give a comment's time in whole seconds. */
const ROUNDING = 1000;

interface Heard {
  /** Each under an id that is the same whoever hears it, so that it is applied once. */
  messages: Map<string, Message>;
  /** The rest of what they say on the ticket. */
  comments: MaintainerComment[];
}

interface Asked extends Question {
  comment: Comment;
  /** The comments that follow it in its thread. */
  later: readonly Comment[];
}

export const questionKey = (state: State, id: string): string => keyIn(state, id);

function follows(asked: Asked, comment: Comment): boolean {
  return asked.later.includes(comment) || comment.at > asked.comment.at;
}

function replyIn(comment: Comment, asked: readonly Asked[], state: State): Message | undefined {
  const [, named, answer = ""] = /^(?:\**(Q\d+)\b\**[:.)]?\**\s*)?([^]*)$/i.exec(unquoted(comment.text)) ?? [];
  const quotes = ({ id }: Asked): boolean => new RegExp(`^>.*has a question \\(${id}\\)`, "m").test(comment.text);
  // Where several agents may be asking, a reply has to say whom it answers.
  const isOnly = (each: Asked): boolean => state.visit?.seats.length === 1 && each.later.includes(comment);
  const found = asked.find(
    (each) => follows(each, comment) && (named === undefined ? quotes(each) || isOnly(each) : sameWord(named, each.id)),
  );
  return found && answer !== "" ? { type: "answered", question: found.id, answer, by: comment.author.name } : undefined;
}

function obey(order: GdtInstruction, comment: Comment, asked: readonly Asked[], state: State): Message | undefined {
  const subject = gdtSubject(state);
  const isOurs = order.issue === subject?.issue && sameWord(order.repository, subject.repository);
  if (!isOurs || comment.at < Date.parse(state.startedAt) - ROUNDING) return undefined;
  const by = comment.author.name;
  switch (order.kind) {
    case "answer":
      return asked.some((each) => each.id === order.question_id && follows(each, comment))
        ? { type: "answered", question: order.question_id, answer: order.answer, by }
        : undefined;
    case "directive":
      return { type: "steered", role: order.role, text: order.directive, by };
    case "round":
      return order.round > maxRounds(state) ? { type: "round-allowed", by } : undefined;
  }
}

export async function hear(session: ForgeSession): Promise<Heard> {
  const { state } = session;
  const lists = [];
  let asked: Asked[] = [];
  for (const thread of threadsOf(session)) {
    const all = await thread.list();
    lists.push({ onTicket: thread === session.issue?.thread, said: await byMaintainers(session, thread, all) });
    for (const question of openQuestions(state)) {
      const comment = await findPosted(session, thread, all, questionKey(state, question.id));
      if (comment) asked.push({ ...question, comment, later: all.slice(all.indexOf(comment) + 1) });
    }
  }

  const heard: Heard = { messages: new Map(), comments: [] };
  const take = (id: string, message: Message | undefined): void => {
    if (!message || state.messages.has(id)) return;
    // Two people who both grant round 4 grant one round.
    if (message.type === "round-allowed" && [...heard.messages.values()].some(({ type }) => type === message.type))
      return;
    if (message.type === "answered") asked = asked.filter((each) => each.id !== message.question);
    heard.messages.set(id, session.secrets.maskProse(message));
  };
  for (const { onTicket, said } of lists) {
    for (const comment of said) {
      const id = `${onTicket ? "issue" : "pr"}-${comment.id.replace(/[^\w-]/g, "")}`;
      const records = gdtSubject(state) ? readRecords(comment.text) : [];
      records.forEach((order, index) => {
        if (order) take(`record-${id}-${index}`, obey(order, comment, asked, state));
        else if (comment.at >= Date.parse(state.startedAt))
          noticeOnce(session, `a record by ${comment.author.name} is no valid answer, directive or round`);
      });
      if (records.length > 0) continue;
      take(`reply-${id}`, asked.length > 0 ? replyIn(comment, asked, state) : undefined);
      const isAnswer = heard.messages.has(`reply-${id}`) || state.messages.has(`reply-${id}`);
      if (onTicket && !isAnswer)
        heard.comments.push({
          author: comment.author.name,
          text: clip(session.secrets.mask(comment.text), MAX_LENGTH),
        });
    }
  }
  return { ...heard, comments: heard.comments.slice(-MAX_COMMENTS) };
}
