// K21, before a turn is paid for.
import { CRITERIA } from "../catalog/checks/readiness.ts";
import { today } from "../catalog/judge.ts";
import { placed } from "../catalog/report/report.ts";
import { profileOf } from "../config/profile.ts";
import type { Order } from "../run/create.ts";
import { judgeStage } from "../steps/judge/catalog.ts";
import { refusalOf } from "../steps/judge/refusal.ts";
import { UserError } from "../system/errors.ts";
import type { Terminal } from "./terminal.ts";

export async function checkTickets(
  terminal: Terminal,
  order: Pick<Order, "config" | "pipeline" | "tickets">,
): Promise<void> {
  const { config, pipeline } = order;
  const profile = profileOf(pipeline);
  // A ticket with no criteria gets some from an agent and a person.
  const shaped = { ...profile, ticketFields: (profile.ticketFields ?? []).filter((name) => name !== CRITERIA) };
  for (const { name, ticket } of order.tickets) {
    const results = await judgeStage("start", {
      config,
      tickets: [ticket],
      pr: { labels: [] },
      inRun: true,
      today: today(),
      selected: [ticket.criteria.length > 0 ? profile : shaped],
      paths: { tests: [], protected: [], allowed: [], ticket: null },
    });
    const refusal = refusalOf(results.filter(({ result }) => result === "failed"));
    if (refusal) throw new UserError(`the ticket ${name} is not ready`, { why: refusal.reason, fix: refusal.fix });
    for (const { id, problems } of results)
      for (const problem of problems)
        terminal.note(["yellow", `warning: ${id}:`], ` ${placed(problem)} ${problem.fix}`);
  }
}
