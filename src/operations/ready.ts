// K21, before a turn is paid for.
import { profileOf } from "../config/profile.ts";
import { type Subject, today } from "../judge/check.ts";
import { judge } from "../judge/judge.ts";
import { placed, refusalOf } from "../judge/report/report.ts";
import { CRITERIA } from "../judge/rules/readiness.ts";
import type { RunRequest } from "../run/create.ts";
import { UserError } from "../system/errors.ts";
import type { Person } from "./caller.ts";

export async function checkTickets(
  user: Person,
  order: Pick<RunRequest, "config" | "pipeline" | "tickets">,
): Promise<void> {
  const { config, pipeline } = order;
  const profile = profileOf(pipeline);
  // A ticket with no criteria gets some from an agent and a person.
  const shaped = { ...profile, ticketFields: (profile.ticketFields ?? []).filter((name) => name !== CRITERIA) };
  for (const { name, ticket } of order.tickets) {
    const subject: Subject = {
      config,
      tickets: [ticket],
      pr: { labels: [] },
      today: today(),
      selected: [ticket.criteria.length > 0 ? profile : shaped],
      paths: { tests: [], protected: [], allowed: [], ticket: null },
    };
    const { results } = await judge(subject, undefined, { stage: "start" });
    const refusal = refusalOf(results);
    if (refusal) throw new UserError(`the ticket ${name} is not ready`, { why: refusal.reason, fix: refusal.fix });
    for (const problem of results.flatMap(({ problems }) => problems))
      user.advise(`${placed(problem)} ${problem.fix ?? ""}`);
  }
}
