// Who the product is for, and the jobs that they want done. Plans refer to both.
import { Page, wordsOf } from "../tickets/page.ts";
import type { Fault } from "./check-plan.ts";
import { listIn } from "./plan.ts";

export const PERSONAS_FILE = ".gantry/personas.md";

export interface Personas {
  names: string[];
  stories: { id: string; persona: string; text: string }[];
  faults: Fault[];
}

const STORY = /^(JS)[\s-]*0*(\d+)\s*[:.–—-]?\s*(.*)$/i;
export const storyId = (text: string): string => text.replace(STORY, "$1-$2").toUpperCase();

export function parsePersonas(text: string): Personas {
  const page = new Page(text, PERSONAS_FILE);
  const found: Personas = { names: [], stories: [], faults: [] };
  const sections = page.sections((title) => /^persona\s*:\s*\S/i.test(title));
  if (sections.length === 0)
    found.faults.push({ line: 1, message: "It has no heading such as `## Persona: Team admin`." });
  for (const { title, line, nodes } of sections) {
    const persona = title.replace(/^persona\s*:\s*/i, "");
    if (found.names.some((name) => wordsOf(name) === wordsOf(persona)))
      found.faults.push({ line, message: `${persona} is here twice.` });
    found.names.push(persona);
    const stories = page.items(nodes).filter(({ value }) => STORY.test(value));
    if (stories.length === 0)
      found.faults.push({
        line,
        message: `${persona} has no job story, such as \`- JS-1: When …, I want …, so that …\`.`,
      });
    for (const { value, line } of stories) {
      const story = { id: storyId(value), persona, text: value.replace(STORY, "$3") };
      if (!/^when\b.+\bI want\b.+\bso\b.+/i.test(story.text))
        found.faults.push({ line, message: `${story.id} is not in the form "When …, I want …, so that …".` });
      if (found.stories.some(({ id }) => id === story.id))
        found.faults.push({ line, message: `${story.id} is here twice.` });
      found.stories.push(story);
    }
  }
  return found;
}

/** What a plan names and the file lacks, and labels that stand where they are not read. */
export function checkReferences(plan: Page, { names, stories }: Personas): { faults: Fault[]; unread: Fault[] } {
  const named = (...labels: string[]): { name: string; line: number }[] =>
    labels
      .flatMap((label) => plan.fields(label))
      .flatMap(({ value, line }) => listIn(value).map((name) => ({ name, line })));
  const lacking = [
    ...named("Personas", "Persona").filter(({ name }) => !names.some((each) => wordsOf(each) === wordsOf(name))),
    ...named("Job stories", "Job story").filter(({ name }) => !stories.some(({ id }) => id === storyId(name))),
  ];
  const midLine = plan
    .lines(plan.tree.children, { code: false })
    .filter(({ value }) => /\S\s+Personas\s*:/.test(value));
  return {
    faults: lacking.map(({ name, line }) => ({ line, message: `${PERSONAS_FILE} does not have "${name}".` })),
    unread: midLine.map(({ line }) => ({
      line,
      message: "`Personas:` stands in the middle of a line, where it is not read.",
    })),
  };
}
