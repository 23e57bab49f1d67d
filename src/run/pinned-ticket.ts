import { essence, type Ticket } from "../engine/ticket.ts";
import type { Secrets } from "../secrets/secrets.ts";

async function digestOf(text: string): Promise<string> {
  const { createHash } = await import("node:crypto");
  return createHash("sha256").update(essence(text)).digest("hex");
}

/** A ticket as the record holds it: with no secret, and with the means to recognise its text again. */
export async function pinTicket(ticket: Ticket, secrets: Secrets): Promise<Ticket> {
  const mask = (text: string): string => secrets.maskDistinct(text);
  const criteria = ticket.criteria.map(({ id, text }) => ({ id, text: mask(text) }));
  return {
    ...ticket,
    title: mask(ticket.title),
    body: mask(ticket.body),
    criteria,
    ...(ticket.questions && { questions: ticket.questions.map(mask) }),
    digest: await digestOf(ticket.body),
  };
}

export async function isTextOf(ticket: Ticket, text: string): Promise<boolean> {
  return text === ticket.body || essence(text) === essence(ticket.body) || (await digestOf(text)) === ticket.digest;
}
