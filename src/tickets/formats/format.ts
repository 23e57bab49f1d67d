import { type Choice, readSection } from "../choose.ts";
import type { Draft } from "../draft.ts";
import type { Line } from "../lines.ts";
import type { Part } from "../outline.ts";
import { findSections } from "../sections.ts";

export interface Written {
  /** As it was saved, with its comments. */
  text: string;
  lines: Line[];
  /** The parts of its path. None for a text that is no file's. */
  path: string[];
}

/** What a format says otherwise than the general reader. */
export interface FormatReading {
  id?: string;
  title?: string;
  choice?: Choice;
}

/** Undefined for a ticket that is not in this format. */
export type Format = (ticket: Written) => FormatReading | undefined;

/** A spec whose file has a fixed name is known by its folder. */
export const folderOf = (path: string[], file: RegExp): string | undefined =>
  file.test(path.at(-1) ?? "") ? path.at(-2) : undefined;

/** `add-renew` as "Add renew". */
export function titleFrom(folder: string | undefined): string | undefined {
  const words = folder?.replace(/^[\d-]+-(?=\D)/, "").replace(/[-_]+/g, " ");
  return words && words.charAt(0).toUpperCase() + words.slice(1);
}

/** The first line, if that is a heading of the first level. */
export const mainHeading = ([first]: Line[]): string | undefined =>
  first?.kind === "heading" && first.depth === 1 ? first.text : undefined;

/** The acceptance criteria of each numbered part, as `AC-<part>.<criterion>`. */
export function numberedCriteria(parts: Part[], numberOf: (heading: Line) => string): Draft[] {
  const counts = new Map<string, number>();
  return parts.flatMap(({ heading, lines }) => {
    const part = numberOf(heading).toLowerCase();
    return findSections(lines)
      .filter(({ rank }) => rank === 0)
      .flatMap((section) => readSection(section.lines))
      .map((draft) => {
        // Task lists refer to a criterion by the number that it is written with, which may skip one.
        const written = Number(/^(\d+)[.)]\s/.exec(draft.first.text)?.[1] ?? 0);
        const number = Math.max(written, (counts.get(part) ?? 0) + 1);
        counts.set(part, number);
        return { ...draft, id: draft.id?.includes(".") ? draft.id : `AC-${part}.${number}` };
      });
  });
}

/** These drafts in the ticket's order. All else that the general reader would look at is reported as not read. */
export function choiceOf(drafts: Draft[], lines: Line[]): Choice {
  const sections = findSections(lines).filter(({ rank }) => rank < 2);
  const items = sections.flatMap((section) => readSection(section.lines)).map(({ first }) => first);
  return { drafts: drafts.toSorted((one, other) => one.first.number - other.first.number), considered: items };
}
