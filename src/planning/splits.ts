import { placeOf } from "../tickets/markdown.ts";
import { bareTitle, Page, type Section } from "../tickets/page.ts";

// Where a plan's increments begin and end, in gantry's form and in those of other tools.

export interface Span {
  id: string;
  title: string;
  /** The line that names it, and its last. */
  line: number;
  lastLine: number;
}

const INCREMENT = /^(?:increment|pr)\s*#?\s*0*(\d{1,4}[a-z]?\b|[a-z](?=:| [–—-] ))[\s:.)–—-]*(.*)$/i;
/** Spec Kit's `Phase 2: …` in any language, and OpenSpec's `2. …`. */
const PHASE = /^[^\p{L}\p{N}]*(?:\p{L}+\s*)?0*(\d{1,3}(?:\.\d+)*[a-z]?)\b[\s:：.)–—-]*(.*)$/iu;
/** Kiro's `- [ ] 2. …`. */
const TASK = /^ ?[-*+] \[.\]\\?\*? +\**(\d{1,3}[a-z]?)\.(?!\d)\s*(.*)$/;
/** Kiro writes `[-]` for a task at work, and a star after one that is optional. */
const BOX = /^\s*(?:[-*+]|\d+[.)])\s+\[([ xX~-])\](\\?\*(?=\s))?/;

export interface Box {
  line: number;
  isTicked: boolean;
  isOptional: boolean;
}

export function boxesIn(page: Page): Box[] {
  const written = page.source.split("\n");
  return page.lines(page.tree.children, { code: false }).flatMap(({ line }) => {
    const [, mark, star] = BOX.exec(written[line - 1] ?? "") ?? [];
    return mark === undefined ? [] : [{ line, isTicked: /x/i.test(mark), isOptional: star !== undefined }];
  });
}

function spanOf({ title: heading, line, nodes }: Section, pattern: RegExp): Span {
  const [, number = "", title = ""] = pattern.exec(heading) ?? [];
  const last = nodes.at(-1);
  return { id: number.toLowerCase(), title, line, lastLine: last ? placeOf(last).last : line };
}

/** Each span takes in those after it that `belongs` gives to it. */
function joined(spans: Span[], belongs: (span: Span, open: Span) => boolean): Span[] {
  const kept: Span[] = [];
  for (const span of spans) {
    const open = kept.at(-1);
    if (open && belongs(span, open)) open.lastLine = Math.max(open.lastLine, span.lastLine);
    else kept.push({ ...span });
  }
  return kept;
}

const headed = (page: Page, pattern: RegExp): Span[] =>
  page.sections((title) => pattern.test(title)).map((section) => spanOf(section, pattern));

export const ownSplit = (page: Page): Span[] => headed(page, INCREMENT);

/** A plan that is not split is one increment. */
function whole(page: Page): Span[] {
  const heading = page.tree.children.find((node) => node.type === "heading");
  const line = heading ? placeOf(heading).first : 0;
  const lastLine = page.source.trimEnd().split("\n").length;
  return boxesIn(page).length > 0
    ? [{ id: "1", title: heading ? bareTitle(page.inline(heading)) : "", line, lastLine }]
    : [];
}

/** woostack's tasks may stand beside their increment's heading, and a close-out repeats its number. */
export function woostackSplit(page: Page): Span[] {
  const spans = page
    .sections((title) => INCREMENT.test(title) || /^task\b/i.test(title))
    .map((each) => spanOf(each, INCREMENT));
  const increments = joined(spans, (span, open) => span.id === "" || span.id === open.id).filter(({ id }) => id !== "");
  return increments.length > 0 ? increments : whole(page);
}

function kiroTasks(page: Page): Span[] {
  const written = page.source.split("\n");
  const headings = page.sections(() => true).map(({ line }) => line);
  const tasks = boxesIn(page).flatMap(({ line }) => {
    const [, id, title = ""] = TASK.exec(written[line - 1] ?? "") ?? [];
    return id === undefined ? [] : [{ id, title: bareTitle(title), line }];
  });
  const spans = tasks.map((task, index) => {
    const next = Math.min(tasks[index + 1]?.line ?? Infinity, ...headings.filter((line) => line > task.line));
    return { ...task, lastLine: Math.min(next - 1, written.length) };
  });
  // A checkpoint only asks that the tests pass, which leaves nothing for a PR of its own.
  return joined(spans, ({ title }) => /^(?:final )?checkpoint\b/i.test(title));
}

/** A `tasks.md`: its numbered tasks, or else its numbered sections that have tasks. */
export function taskListSplit(page: Page): Span[] {
  const boxes = boxesIn(page);
  const hasBox = ({ line, lastLine }: Span): boolean => boxes.some((box) => box.line > line && box.line <= lastLine);
  const phases = joined(headed(page, PHASE).filter(hasBox), (span, open) => span.line <= open.lastLine);
  const usable = [kiroTasks(page), phases].filter((spans) => spans.length > 0);
  const [spans = whole(page)] = usable;
  // A list that was added to may start its numbers again.
  const isUnique = new Set(spans.map(({ id }) => id)).size === spans.length;
  return isUnique ? spans : spans.map((span, index) => ({ ...span, id: String(index + 1) }));
}
