import type { TicketReading } from "../../ports/ticket-files.ts";
import { type Issue, ticketText } from "../../ports/tracker.ts";
import { sha256 } from "../../system/digest.ts";
import { oneLine } from "../../system/text.ts";
import { parseTicket } from "../../tickets/parse.ts";

export function readIssue(issue: Issue): TicketReading {
  const { id, name, url, title, text, labels, mention, titlePrefix, numbered, attachments } = issue;
  const { ticket, unread } = parseTicket(text, { id: name, source: url });

  const origin = { id, mention, titlePrefix, numbered, attachments, sha256: sha256(text) };
  return {
    ticket: { ...ticket, title: oneLine(title), body: ticketText(issue), labels, issue: origin },
    unread,
    author: issue.author,
  };
}
