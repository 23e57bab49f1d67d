// Reads a plan: its increments, and what each says about itself.
import { posix } from "node:path";
import type { Delivery } from "../engine/feature/feature.ts";
import type { Criterion } from "../engine/ticket.ts";
import { UserError } from "../system/errors.ts";
import { TASKS_FILE } from "../tickets/folders.ts";
import { placeOf } from "../tickets/markdown.ts";
import { idKey } from "../tickets/numbering.ts";
import { bareTitle, type Field, Page, saysNothing } from "../tickets/page.ts";
import { parseTicket } from "../tickets/parse.ts";
import { BOX, featureName, frontMatter } from "./documents.ts";
import { type Box, boxesIn, ownSplit, type Span, taskListSplit, woostackSplit } from "./splits.ts";

export interface Increment {
  id: string;
  title: string;
  /** Its heading's line, and the last of its section. */
  line: number;
  lastLine: number;
  /** Its section, less the heading and gantry's box. */
  text: string;
  criteria: Criterion[];
  needs: string[];
  covers: string[];
  /** As written, or NaN for what is no number. */
  size: number | undefined;
  paths: string[];
  profile: string | undefined;
  /** An issue's id, or `new`. */
  ticket: string | undefined;
  personas: string[];
  stories: string[];
  /** The lines of its boxes that are not ticked. */
  openBoxes: number[];
  done: boolean;
}

export interface Plan {
  title: string;
  /** It is in another tool's form, whose increments need no criteria. */
  isForeign: boolean;
  /** What a woostack plan says before its first increment, which holds for all of them. */
  preamble: string;
  /** The lines of boxes to tick that belong to no increment. */
  strayBoxes: number[];
  /** The path of its spec. */
  source: string | undefined;
  delivery: Delivery;
  increments: Increment[];
  page: Page;
}

const MAX_INCREMENTS = 100;
const CRITERIA = /^\W*(acceptance )?criteria\b/i;
const SENTENCE = /(?:^|\s)\p{L}+ \p{L}+ \p{L}+(?![\w/-])/u;
const FIELDS = {
  needs: ["Depends on", "Dependencies", "Needs"],
  covers: ["Covers"],
  size: ["Size"],
  paths: ["Paths"],
  profile: ["Profile"],
  ticket: ["Ticket"],
  personas: ["Personas", "Persona"],
  stories: ["Job stories", "Job story"],
};

export const listIn = (value: string): string[] =>
  saysNothing(value)
    ? []
    : value
        .split(/\s*(?:[,;]|\band\b)\s*/)
        .map((each) => each.replace(/\.$/, ""))
        .filter(Boolean);

/** `2, 4-6` as 2, 4, 5 and 6. What is no number stays, for the check to name. */
function idsIn(value: string, prefix: RegExp): string[] {
  return listIn(value).flatMap((word) => {
    const [from = "", to] = word
      .replace(/\(.*\)/, "")
      .replace(prefix, "")
      .trim()
      .toLowerCase()
      .split(/\s*(?:[–-]|\.\.|\bto\b)\s*/);
    const count = Number(to) - Number(from) + 1;
    return count > 0 && count <= 1000
      ? Array.from({ length: count }, (_, index) => String(Number(from) + index))
      : [to === undefined ? from.replace(/^0+(?=\d)/, "") : word];
  });
}

const isWithin = (span: Span, line: number): boolean => line >= span.line && line <= span.lastLine;

/** The first line of each field. Among the criteria, a sentence such as `Size: an upload has 5 MB` is one of them. */
function fieldsIn(page: Page, span: Span, criteriaLine: number): Map<string, Field> {
  const isField = ({ line, value }: Field): boolean =>
    isWithin(span, line) && (line < criteriaLine || !SENTENCE.test(value));
  const nodes = page.tree.children.filter(
    (node) => placeOf(node).last > span.line && placeOf(node).first <= span.lastLine,
  );
  return new Map(
    Object.entries(FIELDS).flatMap(([key, names]) => {
      const found = names.flatMap((name) => page.fields(name, nodes)).find(isField);
      return found ? [[key, found] as const] : [];
    }),
  );
}

/** Spec Kit's requirements keep their own ids. */
const coversIn = (value: string): string[] =>
  listIn(value).flatMap((word) =>
    /^n?fr\w*-\d+\w*$/i.test(word)
      ? idKey(word.toUpperCase())
      : idsIn(word, /\bac[\s-]*/gi).map((each) => `AC-${each}`),
  );

/** Kiro's `_Requirements: 1.1, 2.3_`. */
function requirementsIn(text: string): string[] {
  const lists = text.match(/(?<=_\p{L}+: *)\d[\d., ]*(?=_)/gu) ?? [];
  return [...new Set(lists.join().match(/\d+\.\d+/g))].map((number) => `AC-${number}`);
}

/** The upper end of `100-150`, and 1200 for `1,200 lines`. */
function sizeIn(value: string): number {
  const numbers = value.replace(/(?<=\d)[, ](?=\d{3}\b)/g, "").match(/\d+/g);
  return numbers ? Math.max(...numbers.map(Number)) : NaN;
}

function readIncrement(page: Page, span: Span, allBoxes: Box[], previous: string | undefined): Increment {
  const { id, title, lastLine } = span;
  const all = page.source.split("\n");
  const own = all.slice(span.line, lastLine).map((text, index) => ({ text, line: span.line + index + 1 }));
  const criteriaLine = own.find(({ text }) => CRITERIA.test(text))?.line;
  const fields = fieldsIn(page, span, criteriaLine ?? Infinity);
  const field = (key: keyof typeof FIELDS): string | undefined => fields.get(key)?.value;
  // A glob's stars must not be read as emphasis.
  const paths = /:[*_]*(?=\s)(.*)/.exec(all[(fields.get("paths")?.line ?? 0) - 1] ?? "")?.[1] ?? "";

  const boxes = allBoxes.filter(({ line, isOptional }) => isWithin(span, line) && (!isOptional || line === span.line));
  const openBoxes = boxes.filter(({ isTicked }) => !isTicked).map(({ line }) => line);
  const taken = [...fields.values()].map(({ line }) => line);
  const text = own
    .filter(({ line }) => !taken.includes(line))
    .map((each) => each.text.replace(BOX, ""))
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
  // With no such heading, its boxes are tasks and not criteria.
  const criteria = criteriaLine === undefined ? [] : parseTicket(text, { id, source: null }).ticket.criteria;
  const needs = field("needs");
  const size = field("size");
  return {
    id,
    title: title || `Increment ${id}`,
    line: span.line,
    lastLine,
    text,
    criteria,
    openBoxes,
    done: boxes.length > 0 && openBoxes.length === 0,
    // To say nothing is to follow the one before, which is always safe.
    needs: needs === undefined ? [previous ?? []].flat() : idsIn(needs, /\b(increments?|prs?)\s*|#/gi),
    covers: coversIn(field("covers") ?? "").concat(requirementsIn(text)),
    size: size === undefined ? undefined : sizeIn(size),
    paths: paths
      .replaceAll("`", "")
      .split(/[\s;]+|,(?![^{]*\})/)
      .filter(Boolean),
    profile: field("profile")?.toLowerCase(),
    ticket: listIn(field("ticket") ?? "")[0],
    personas: listIn(field("personas") ?? ""),
    stories: listIn(field("stories") ?? ""),
  };
}

/** A path, or woostack's `[[specs/name]]`. */
function sourceIn(value: string): string | undefined {
  const [, linked] = /\[\[(specs\/[^\]|#]+?)(?:\.md)?[\]|#]/.exec(value) ?? [];
  return linked === undefined ? /[^\s[\]()]+\.md\b/.exec(value)?.[0].replace(/^\.\//, "") : `.woostack/${linked}.md`;
}

/** `name` is its path, which says whose form it has. */
export function parsePlan(text: string, name: string): Plan {
  const page = new Page(text, name);
  const isWoostacks = /(?:^|\/)\.woostack\/(?!specs\/)/.test(name);
  const own = isWoostacks ? woostackSplit(page) : ownSplit(page);
  const isTasks = own.length === 0 && posix.basename(name).toLowerCase() === TASKS_FILE;
  const sections = isTasks ? taskListSplit(page) : own;
  if (sections.length > MAX_INCREMENTS)
    throw new UserError(`${name} has ${sections.length} increments`, {
      why: `the limit is ${MAX_INCREMENTS}`,
      fix: "split the feature",
    });
  const increments: Increment[] = [];
  const boxes = boxesIn(page);
  for (const span of sections) increments.push(readIncrement(page, span, boxes, increments.at(-1)?.id));

  const opening = page.tree.children.filter((node) => placeOf(node).first < (sections[0]?.line ?? Infinity));
  const field = (key: string): string | undefined => {
    const given = frontMatter(page.source).fields[key];
    return page.fields(key, opening)[0]?.value ?? (typeof given === "string" ? given : undefined);
  };
  const heading = page.tree.children.find((node) => node.type === "heading");
  const isTitle = heading !== undefined && (opening.includes(heading) || (heading.depth === 1 && isWoostacks));
  const title = isTitle
    ? bareTitle(page.inline(heading)).replace(/^(?:(?:implementation )?plan|tasks)\s*(?::\s*|$)/i, "")
    : "";
  const preamble = page.source
    .split("\n")
    .slice(heading ? placeOf(heading).last : 0, Math.max(0, (sections[0]?.line ?? 0) - 1));
  const delivery = field("delivery")?.toLowerCase().replace(/\.$/, "") ?? "stack";
  if (delivery !== "stack" && delivery !== "branch")
    throw new UserError(`${name} has "Delivery: ${delivery}"`, {
      fix: "write stack, for a PR for each increment, or branch, for one PR",
    });
  return {
    title: title || (isTasks ? featureName(name) : name),
    isForeign: isWoostacks || isTasks,
    preamble: isWoostacks ? preamble.join("\n").trim() : "",
    strayBoxes: boxes
      .filter(({ line, isTicked }) => !isTicked && !sections.some((span) => isWithin(span, line)))
      .map(({ line }) => line),
    source: isTasks ? undefined : sourceIn(field("source") ?? ""),
    delivery,
    increments,
    page,
  };
}

/** The plan with this increment's boxes ticked, and every other byte as it was. */
export function ticked(text: string, { line, openBoxes, done }: Increment): string {
  const lines = text.split(/(?<=\r\n|\n|\r(?!\n))/);
  for (const each of openBoxes) lines[each - 1] = (lines[each - 1] ?? "").replace(/\[[ \u00a0~-]\]/, "[x]");
  const end = text.includes("\r\n") ? "\r\n" : "\n";
  // Under a heading that is underlined, the box goes below the line.
  const after = /^\s*[=-]+\s*$/.test(lines[line] ?? "") ? line : line - 1;
  if (openBoxes.length === 0 && !done)
    lines[after] = `${(lines[after] ?? "").trimEnd()}${end}${end}- [x] Delivered${end}`;
  return lines.join("");
}
