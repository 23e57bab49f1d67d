import type { Config } from "../../config/schema.ts";
import type { Ticket } from "../../engine/ticket.ts";
import { oneLine } from "../../system/text.ts";
import { Page, wordsOf } from "../../tickets/page.ts";
import type { Problem } from "../check.ts";

// The part of K21 that a team sets in `rules.tickets`.

type Rules = NonNullable<Config["rules"]["tickets"]>;

function inCriteria({ criteria }: Ticket, { maxCriteria = Infinity, criterionFields = [] }: Rules): Problem[] {
  const lacking = criteria.flatMap(({ id, text }) => {
    const lines = text.split("\n").map((line) => `${wordsOf(line)} `);
    const missing = criterionFields.filter((name) => !lines.some((line) => line.startsWith(`${wordsOf(name)} `)));
    return missing.map((name) => ({ message: `${id} has no ${name}.`, fix: `Add a line \`- ${name}: …\` under it.` }));
  });
  const tooMany = {
    message: `It has ${criteria.length} criteria, and the limit is ${maxCriteria}.`,
    fix: "Split the ticket.",
  };
  return criteria.length > maxCriteria ? [tooMany, ...lacking] : lacking;
}

function inText(page: Page, { avoid = [], checklist }: Rules): Problem[] {
  const written = page.source.split("\n");
  const vague = page.lines(page.tree.children, { code: false }).flatMap(({ line }) => {
    const words = ` ${wordsOf((written[line - 1] ?? "").replace(/`[^`]*`|\S*\/\S+/g, " "))} `;
    return avoid
      .filter((phrase) => words.includes(` ${wordsOf(phrase)} `))
      .map((phrase) => ({ line, message: `"${phrase}" is vague.`, fix: "Say exactly what is meant." }));
  });
  const unticked = page
    .sections((title) => checklist !== undefined && wordsOf(title) === wordsOf(checklist))
    .flatMap(({ nodes }) => page.lines(nodes, { code: false }))
    .filter(({ line }) => /^\s*\S+\s+\[ \]/.test(written[line - 1] ?? ""))
    .map(({ line, value }) => ({
      line,
      message: `This is not ticked: ${oneLine(value, 100)}`,
      fix: "Make it true, and tick it.",
    }));
  return [...vague, ...unticked];
}

export function brokenRules(ticket: Ticket, rules: Rules | undefined): Problem[] {
  const open = (ticket.questions ?? []).map((question) => ({
    message: `This is still open: ${oneLine(question, 200)}`,
    fix: "Put the answer into the ticket.",
  }));
  const broken = rules
    ? [...inCriteria(ticket, rules), ...inText(new Page(ticket.body, `ticket ${ticket.id}`), rules)]
    : [];
  return [...open, ...broken].map((problem) => ({ file: ticket.source ?? undefined, ...problem }));
}
