// Spec deltas: what a plan adds to, changes in and removes from the product's requirements, and their replay.
import { posix } from "node:path";
import { placeOf } from "../tickets/markdown.ts";
import { Page, type Section } from "../tickets/page.ts";
import type { Fault } from "./check-plan.ts";
import { frontMatter } from "./documents.ts";

export const DELTAS = ".gantry/deltas";
export const REQUIREMENTS = ".gantry/requirements";

interface Edit {
  area: string;
  verb: "add" | "change" | "remove";
  name: string;
  text: string;
  line: number;
}

interface Delta {
  file: string;
  order: number;
  edits: Edit[];
}

export type FileFault = Fault & { file: string };

const HEADING = /^spec delta\b\s*[:–—-]?\s*(.*)$/i;
const EDIT = /^(add|change|remove)\s+([\w-]+)\s*(?::\s*(.*))?$/i;
const FORM = "`- Add <name>: <text>`, `- Change <name>: <text>` or `- Remove <name>`";

/** Cornerstone's `## ADDED loans.R1: Its title`, with the requirement and its scenarios under it. */
const CHANGE = /^(ADDED|MODIFIED|REMOVED)\s+(?:([a-z\d][\w-]*)\.(R\d+)\b\s*:?\s*(.*))?/i;
const isChange = (title: string): boolean =>
  /^(?:ADDED|MODIFIED|REMOVED) \S+:/.test(title) || CHANGE.exec(title)?.[2] !== undefined;
const VERBS: Record<string, Edit["verb"]> = { added: "add", modified: "change", removed: "remove" };

function textUnder(page: Page, { line, nodes }: Section): string[] {
  const last = nodes.at(-1);
  return page.source.split("\n").slice(line - 1, last ? placeOf(last).last : line);
}

function changesIn(page: Page): { edits: Edit[]; faults: Fault[] } {
  const edits: Edit[] = [];
  const faults: Fault[] = [];
  for (const section of page.sections(isChange)) {
    const [, word = "", area, name = "", title = ""] = CHANGE.exec(section.title) ?? [];
    const verb = VERBS[word.toLowerCase()] ?? "add";
    const { line } = section;
    const body = textUnder(page, section).slice(1).join("\n").trim();
    // Indented, it stays within its item of the requirements' list.
    const text = `${title}\n\n${body.replace(/^(?=.)/gm, "  ")}`;
    if (area === undefined)
      faults.push({ line, message: "A change names its requirement, as in `## ADDED billing.R1: Its title`." });
    else if (verb !== "remove" && !/^#+ *Scenario\b[^]*\bWHEN\b[^]*\bTHEN\b/im.test(body))
      faults.push({ line, message: `${area}.${name} has no \`### Scenario:\` with a WHEN and a THEN.` });
    else
      edits.push({ area: area.toLowerCase(), verb, name: `${area.toLowerCase()}.${name.toUpperCase()}`, text, line });
  }
  return { edits, faults };
}

export function editsIn(page: Page): { edits: Edit[]; faults: Fault[] } {
  const { edits, faults } = changesIn(page);
  for (const { title, line, nodes } of page.sections((each) => HEADING.test(each))) {
    const area = title.replace(HEADING, "$1").toLowerCase().replace(/\s+/g, "-");
    const items = page.items(nodes);
    if (!/^[a-z\d][\w-]*$/.test(area))
      faults.push({
        line,
        message: "A spec delta names its area in letters and digits, as in `## Spec delta: billing`.",
      });
    else if (items.length === 0) faults.push({ line, message: `The delta for ${area} has no line such as ${FORM}.` });
    for (const { value, line, markdown } of items) {
      const [, word = "", name = ""] = EDIT.exec(value) ?? [];
      const verb = word.toLowerCase() as Edit["verb"];
      const text = markdown.replace(/^[^:]*:?[*_]*\s*/, "");
      if (name === "" || (verb !== "remove" && text === "")) faults.push({ line, message: `This is none of ${FORM}.` });
      else edits.push({ area, verb, name: name.toLowerCase(), text, line });
    }
  }
  return { edits, faults };
}

export function parseDelta(file: string, text: string): { delta: Delta; faults: FileFault[] } {
  const { apply_order: order } = frontMatter(text).fields;
  const { edits, faults } = editsIn(new Page(text, file));
  const isOrder = typeof order === "number" && Number.isInteger(order) && order > 0;
  if (!isOrder) faults.push({ line: 1, message: "Its front matter needs an apply_order of 1 or more." });
  if (edits.length === 0 && faults.length === 0)
    faults.push({ line: 1, message: "It has no `## Spec delta: <area>` section." });
  return {
    delta: { file, order: isOrder ? order : Infinity, edits },
    faults: faults.map((fault) => ({ ...fault, file })),
  };
}

/** A plan's delta sections as a file of their own, so that a later edit of the plan does not rewrite the past. */
export function deltaText(plan: Page, planFile: string, order: number): string {
  const sections = plan
    .sections((each) => HEADING.test(each) || isChange(each))
    .map((each) => textUnder(plan, each).join("\n"));
  return `---\nplan: ${JSON.stringify(planFile)}\napply_order: ${order}\n---\n\n${sections.join("\n\n")}\n`;
}

export const deltaFile = (planFile: string): string => `${DELTAS}/${posix.basename(planFile)}`;
export const withOrder = (text: string, order: number): string =>
  text.replace(/^(apply_order\s*:[ \t]*).*?(\r?)$/im, `$1${order}$2`);

/** Two branches that each took the next number are told apart by name, so that everybody gets the same order. */
export const inOrder = (deltas: readonly Delta[]): Delta[] =>
  [...deltas].sort((one, other) => one.order - other.order || (one.file < other.file ? -1 : 1));

/** The requirements that the deltas add up to, by file. */
export function replay(deltas: readonly Delta[]): { files: Map<string, string>; faults: FileFault[] } {
  const areas = new Map<string, Map<string, string>>();
  const faults: FileFault[] = [];
  for (const { file, edits } of inOrder(deltas)) {
    for (const { area, verb, name, text, line } of edits) {
      const all = areas.get(area) ?? new Map<string, string>();
      areas.set(area, all);
      if (all.has(name) === (verb === "add"))
        faults.push({
          file,
          line,
          message: `It cannot ${verb} ${name}, which ${area} ${verb === "add" ? "has already" : "does not have"}.`,
        });
      else if (verb === "remove") all.delete(name);
      else all.set(name, text);
    }
  }
  const page = (area: string, all: Map<string, string>): string =>
    `# ${area}\n\nThis page is replayed from ${DELTAS}. Change it with a plan's spec delta.\n\n${[...all].map(([name, text]) => `- **${name}**: ${text}\n`).join("")}`;
  return {
    files: new Map(
      [...areas]
        .filter(([, all]) => all.size > 0)
        .map(([area, all]) => [`${REQUIREMENTS}/${area}.md`, page(area, all)]),
    ),
    faults,
  };
}
