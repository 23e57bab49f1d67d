// Who the product is for, and the jobs that they want done. Plans refer to both.
import { descendants } from "../tickets/markdown.ts";
import { Page, type Section, wordsOf } from "../tickets/page.ts";
import type { Fault } from "./check-plan.ts";
import { listIn } from "./plan.ts";
import type { Store } from "./store.ts";

export const PERSONAS_FILE = ".gantry/personas.md";

export const CORNERSTONE_PERSONAS = "constitution/personas.md";

export interface Personas {
  file: string;
  names: string[];
  stories: { id: string; persona: string; text: string }[];
  faults: Fault[];
}

/** `JS-1`, or Cornerstone's `librarian.J1`. */
const STORY = /^(JS|[\w-]+\.J)[\s-]*0*(\d+)\s*[:.–—-]?\s*(.*)$/i;
const MENTIONED_STORY = /\b[\w-]+\.J\d+\b/g;

export function storyId(text: string): string {
  const [, kind = text, number = ""] = STORY.exec(text) ?? [];
  return /^JS$/i.test(kind) ? `JS-${number}` : kind.toLowerCase().replace(/\.j$/, ".J") + number;
}

export async function personasIn(store: Store): Promise<Personas | undefined> {
  const [found] = await store.read([PERSONAS_FILE, CORNERSTONE_PERSONAS]);
  return found && parsePersonas(found[1], found[0]);
}

export function parsePersonas(text: string, file = PERSONAS_FILE): Personas {
  const page = new Page(text, file);
  const found: Personas = { file, names: [], stories: [], faults: [] };
  // Cornerstone's persona has any heading, and an `id` under it.
  const idIn = ({ nodes }: Section): string | undefined => {
    const end = nodes.findIndex(({ type }) => type === "heading");
    return page.fields("id", end === -1 ? nodes : nodes.slice(0, end))[0]?.value;
  };
  const sections = page.sections(() => true).filter((each) => /^persona\s*:\s*\S/i.test(each.title) || idIn(each));
  if (sections.length === 0)
    found.faults.push({ line: 1, message: "It has no heading such as `## Persona: Team admin`." });
  for (const section of sections) {
    const { title, line, nodes } = section;
    const persona = /^persona\s*:\s*(\S.*)/i.exec(title)?.[1] ?? idIn(section) ?? title;
    if (found.names.some((name) => wordsOf(name) === wordsOf(persona)))
      found.faults.push({ line, message: `${persona} is here twice.` });
    found.names.push(persona);
    const stories = page
      .items(nodes.flatMap((node) => [...descendants(node)]))
      .filter(({ value }) => STORY.test(value));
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
export function checkReferences(plan: Page, { file, names, stories }: Personas): { faults: Fault[]; unread: Fault[] } {
  const named = (...labels: string[]): { name: string; line: number }[] =>
    labels
      .flatMap((label) => plan.fields(label))
      .flatMap(({ value, line }) => listIn(value).map((name) => ({ name, line })));
  const prose = plan.lines(plan.tree.children, { code: false });
  const mentioned = prose.flatMap(({ value, line }) =>
    (value.match(MENTIONED_STORY) ?? []).map((name) => ({ name, line })),
  );
  const lacking = [
    ...named("Personas", "Persona").filter(({ name }) => !names.some((each) => wordsOf(each) === wordsOf(name))),
    ...[...named("Job stories", "Job story").filter(({ name }) => !/\.J\d+$/.test(name)), ...mentioned].filter(
      ({ name }) => !stories.some(({ id }) => id === storyId(name)),
    ),
  ];
  const midLine = prose.filter(({ value }) => /\S\s+Personas\s*:/.test(value));
  return {
    faults: lacking.map(({ name, line }) => ({ line, message: `${file} does not have "${name}".` })),
    unread: midLine.map(({ line }) => ({
      line,
      message: "`Personas:` stands in the middle of a line, where it is not read.",
    })),
  };
}
