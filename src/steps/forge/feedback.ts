// Maintainers' reviews become findings, and each gets a reply once it has been dealt with.
import type { Feedback } from "../../engine/events.ts";
import type { Finding } from "../../engine/state.ts";
import type { Remark } from "../../ports/forge.ts";
import type { Person } from "../../ports/thread.ts";
import { pathKind } from "../../scope/rules.ts";
import { clip } from "../../system/text.ts";
import { code, plain } from "../markdown.ts";
import { rulesOf } from "../subject.ts";
import { fillTemplate } from "../template.ts";
import { findPosted, keyIn, postOnce } from "./comments.ts";
import { readRecords } from "./gdt-text.ts";
import { createOnce } from "./once.ts";
import type { PullSession } from "./pull.ts";
import { byMaintainers } from "./session.ts";

export interface Review {
  feedback: Feedback[];
  /** Somebody has asked for changes or commented on a line. A remark in the conversation may be just thanks. */
  asksForWork: boolean;
  /** Those who have said something new, and are no maintainers. */
  passedOver: Person[];
}

/** All that maintainers have said on the PR which the run has not taken up. */
export async function openFeedback(session: PullSession, number: number): Promise<Review> {
  const { forge, state } = session;
  const thread = forge.thread(number);
  const all = new Map<string, Remark>(
    [...(await thread.list()), ...(await forge.remarks(number))].map((each) => [each.id, each]),
  );
  const isNew = ({ id, text, at, file, requestsChanges }: Remark): boolean =>
    !state.findings.some(({ remark }) => remark?.id === id) &&
    !state.messages.has(`reply-pr-${id}`) &&
    // Old talk was about an earlier run's work. An open discussion or request still stands.
    (at >= Date.parse(state.startedAt) - 1000 || file !== undefined || requestsChanges === true) &&
    readRecords(text).length === 0;
  const said = [...all.values()].filter(isNew);
  const fresh = await byMaintainers(session, thread, said);
  const others = said.filter((each) => each.mark === undefined && !fresh.includes(each));

  const kindOf = pathKind(rulesOf(session));
  const feedback = fresh.map(({ id, author, text, file, line, discussion }): Feedback => ({
    id,
    file,
    line,
    discussion,
    author: author.name,
    isBare: text === "" || undefined,
    area: file !== undefined && kindOf(file) === "test" ? "tests" : "code",
    text: clip(text, 8000) || "Requests changes; see their other comments. If there are none, ask.",
  }));
  return {
    feedback,
    passedOver: [...new Map(others.map(({ author }) => [author.id, author])).values()],
    asksForWork: fresh.some((each) => each.requestsChanges === true || (each.file ?? each.discussion) !== undefined),
  };
}

function replyText({ assets, state }: PullSession, { remark, summary, file, response }: Finding): string {
  return fillTemplate(assets, "reply.md", {
    about: remark?.discussion === undefined && [file && code(file), plain(summary, 200)].filter(Boolean).join(" "),
    response: response && plain(response.response),
    contested: response?.contested,
    evidence: response?.evidence && plain(response.evidence),
    head: code(state.head.slice(0, 10)),
  }).trim();
}

/** Only once the work that answers it stands in the PR. */
export async function replyToFeedback(session: PullSession, number: number): Promise<void> {
  const { forge, state, notes } = session;
  if (state.pr?.head !== state.head || state.verdict?.head !== state.head) return;
  const thread = forge.thread(number);
  for (const finding of state.findings.filter(({ remark, status }) => remark && status !== "open")) {
    const key = keyIn(state, finding.id);
    const discussion = finding.remark?.discussion;
    if (discussion === undefined) await postOnce(session, [thread], key, replyText(session, finding));
    if (discussion === undefined || notes.when(`posted ${key}`) !== undefined) continue;
    const look = async (): Promise<unknown> => {
      const open = (await forge.remarks(number)).filter((each) => each.discussion === discussion);
      // A discussion that has been resolved or deleted needs no reply, and does not show whether it has one.
      return open.length === 0 || findPosted(session, thread, open, key);
    };
    await createOnce(session, key, look, () => forge.reply(number, discussion, key, replyText(session, finding)));
    notes.note(`posted ${key}`);
  }
}
