import path from "node:path";
import type { Criterion, Ticket } from "../../engine/ticket.ts";
import { specTicket } from "../../planning/check-plan.ts";
import { personasIn, storyId } from "../../planning/personas.ts";
import type { Increment, Plan } from "../../planning/plan.ts";
import { specIn } from "../../planning/store.ts";
import type { Run } from "../../run/context.ts";
import { childName } from "../../run/increments.ts";
import { UserError } from "../../system/errors.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";
import { idKey } from "../../tickets/numbering.ts";
import { Page } from "../../tickets/page.ts";
import { questionsOf } from "../../tickets/questions.ts";
import { fillTemplate } from "../template.ts";
import { featureOf, headStore } from "./documents.ts";

// Each increment's ticket, as a file among the feature's records.

export const ticketFile = ({ files }: Run, id: string, ending = "md"): string =>
  path.join(files.folder, "tickets", `${id}.${ending}`);

/** A spec that is too large to be a ticket is still there for agents to read. */
function criteriaIn(spec: string | undefined, file: string): Criterion[] {
  try {
    return spec === undefined ? [] : specTicket(spec, file).criteria;
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** Writes each increment's ticket as the plan now has it. A run whose ticket has changed goes through its steps again. */
export async function writeTickets(run: Run, { increments, preamble, isForeign }: Plan): Promise<void> {
  const { paths } = featureOf(run.state);
  const spec = await specIn(headStore(run), paths.spec);
  const criteria = criteriaIn(spec, paths.spec);
  const stories = (await personasIn(headStore(run)))?.stories ?? [];
  for (const { id, title, text, covers, stories: named } of increments) {
    const ticket = fillTemplate(run.assets, "increment.md", {
      id,
      title,
      text,
      preamble,
      isForeign,
      plan: paths.plan,
      spec: spec !== undefined && paths.spec,
      covers: criteria.filter((each) => covers.includes(idKey(each.id))).map((each) => oneLine(each.text)),
      stories: stories.filter((story) => named.map(storyId).includes(story.id)),
      answers: run.state.ticketQuestions.map(({ question, answer = "" }) => ({
        // With its marker, the question would be asked again.
        question: oneLine(question.replace(/\[NEEDS[ _]CLARIFICATION:? */gi, "[")),
        answer: oneLine(answer),
      })),
    });
    if (readIfThere(ticketFile(run, id)) !== ticket) writeWhole(ticketFile(run, id), ticket);
  }
}

export async function incrementTicket(run: Run, { id, criteria, text }: Increment): Promise<Ticket> {
  const { ticket } = await run.ports.tracker.read(ticketFile(run, id));
  // What the plan leaves open for all increments, the feature has asked.
  const questions = questionsOf(new Page(text, `increment ${id}`));
  return { ...ticket, id: childName(run.state.run, id), criteria, questions };
}
