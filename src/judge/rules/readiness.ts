// K21: a ticket has the fields that its profile needs, and none is empty or vague.
import type { Ticket } from "../../engine/ticket.ts";
import { oneLine } from "../../system/text.ts";
import { type Field, isPlaceholder, Page, wordsOf } from "../../tickets/page.ts";
import { type Check, type Problem, profilesOf } from "../check.ts";
import { isCalled } from "../text/sections.ts";
import { brokenRules } from "./ticket-rules.ts";

export const CRITERIA = "Acceptance criteria";

/** Words that commit to nothing. A value is vague if it has no others. */
const EMPTY_WORDS = new Set(
  `a all an and as be better correct correctly etc everything expected fast faster fine fix good improve improved is it
  just know later make maybe misc must needed nice not ok properly quality should some something somehow soon stuff sure
  tbd the things this to todo unclear unknown usual various well whatever will work working works yet`.split(/\s+/),
);

const isVague = (text: string): boolean =>
  wordsOf(text)
    .split(" ")
    .every((word) => EMPTY_WORDS.has(word));

/** The field under each heading of its name, and on each line of its name in the Definition of Ready. */
function valuesOf(page: Page, name: string): Field[] {
  const headed = page
    .sections((title) => wordsOf(title) === wordsOf(name))
    .map(({ nodes, line }) => ({
      line,
      value: page
        .lines(nodes)
        .map(({ value }) => value)
        .join(" "),
    }));
  const listed = page.sections(isCalled("definition of ready")).flatMap(({ nodes }) => {
    const nested = nodes.flatMap((node) => (node.type === "list" ? node.children : []));
    // A value may also be a list under its line.
    const below = (line: number): string =>
      page
        .lines(nested.filter(({ position }) => position?.start.line === line))
        .slice(1)
        .map(({ value }) => value)
        .join(" ");
    return page.fields(name, nodes).map(({ value, line }) => ({ value: value || below(line), line }));
  });
  return [...headed, ...listed];
}

function problemsOf(ticket: Ticket, fields: readonly string[]): Problem[] {
  const file = ticket.source ?? undefined;
  let page: Page | undefined;
  return fields.flatMap((name): Problem[] => {
    if (wordsOf(name) === wordsOf(CRITERIA) && ticket.criteria.length > 0) {
      return ticket.criteria
        .filter(({ text }) => isPlaceholder(text) || isVague(text))
        .map(({ id, text }) => ({
          file,
          line: ticket.body.split("\n").findIndex((line) => line.includes(text)) + 1 || undefined,
          message: `${id} is vague: ${oneLine(text, 100)}`,
          fix: "Say what goes in and what comes out, so that a test can decide it.",
        }));
    }
    const values = valuesOf((page ??= new Page(ticket.body, `ticket ${ticket.id}`)), name);
    const [first] = values;
    if (!first) {
      const fix = `Add the heading \`## ${name}\`, or the line \`${name}: …\` under \`## Definition of Ready\`.`;
      return [{ file, message: `The ticket has no field ${name}.`, fix }];
    }
    if (values.some(({ value }) => !isPlaceholder(value) && !isVague(value))) return [];
    const what = first.value === "" ? "is empty." : `is vague: ${oneLine(first.value, 100)}`;
    return [{ file, line: first.line, message: `The field ${name} ${what}`, fix: "Give it a concrete value." }];
  });
}

export const readiness: Check = {
  id: "K21",
  title: "Ticket readiness",
  stage: "start",
  profiles: "all",
  advisory: true,
  judge(subject) {
    const { tickets = [], config } = subject;
    if (tickets.length === 0) return { lacks: { message: "No ticket was given.", fix: "Name it with --ticket." } };
    const own = profilesOf(subject).flatMap(({ ticketFields = [CRITERIA] }) => ticketFields);
    const fields = [...new Set([...own, ...config.rules.ticketFields])];
    return {
      summary: fields.join(", "),
      problems: tickets.flatMap((ticket) => [
        ...problemsOf(ticket, fields),
        ...brokenRules(ticket, config.rules.tickets),
      ]),
    };
  },
};
