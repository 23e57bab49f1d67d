// The sections of a PR's text that checks read.
import { descendants } from "../../tickets/markdown.ts";
import { Page, saysNothing, type Section, wordsOf } from "../../tickets/page.ts";
import { codeSpans } from "./proof-table.ts";

/** What K14 wants, and the headings that stand for it. gantry's own text uses the second of each. */
export const REQUIRED = {
  Evidence: ["evidence", "proof"],
  "Decision log": ["decision log", "decisions"],
  "Review findings": ["review findings"],
  Confidence: ["confidence", "what remains unproven"],
} as const;

export const isCalled =
  (...names: readonly string[]) =>
  (title: string): boolean =>
    names.some((name) => `${wordsOf(title).replace(/^(?:\d+ )+/, "")} `.startsWith(`${name} `));

const isRequired = isCalled(...Object.values(REQUIRED).flat());

const BOLD_LINE = /^ {0,3}(\*\*|__)((?:(?!\1).)+)\1:?[ \t]*$/gm;

/** The same text, in which a bold line that names a required section is its heading. */
export function withBoldHeadings(page: Page): Page {
  const text = page.source.replace(BOLD_LINE, (line, _marks, title: string) =>
    isRequired(title) ? `## ${title}` : line,
  );
  return text === page.source ? page : new Page(text, "the PR's text");
}

/** A section's text. It ends where a required section begins, even under a smaller heading. */
export function textUnder(page: Page, { nodes }: Section): string[] {
  const end = nodes.findIndex((node) => node.type === "heading" && isRequired(page.inline(node)));
  return page
    .lines(end === -1 ? nodes : nodes.slice(0, end))
    .map(({ value }) => value)
    .filter((text) => !/^(?:profile|ticket)\s*:\s*\S*$/i.test(text));
}

/** The reason under a heading that has `waiver (<code>)` in it. */
export function waiverIn(page: Page | undefined, code: string): string | undefined {
  const heading = new RegExp(`waiver\\s*\\(\\s*${code}\\s*\\)`, "i");
  return page
    ?.sections((title) => heading.test(title))
    .map((section) => textUnder(page, section).filter((text) => !saysNothing(text)))
    .find((lines) => lines.length > 0)
    ?.join(" ");
}

/** The paths that a person has opened with `gantry allow-path`, as a run's PR lists them. */
export function allowedPathsIn(page: Page): string[] {
  return page
    .sections((title) => wordsOf(title) === "paths that a person allowed")
    .flatMap(({ nodes }) => nodes.flatMap((node) => (node.type === "list" ? [...descendants(node)] : [])))
    .flatMap((node) => (node.type === "paragraph" ? codeSpans(page.inline(node)).slice(0, 1) : []));
}

/** The profile that a PR names. Two different ones name none. */
export function profileNamedIn(page: Page | undefined): string | undefined {
  const names = (page?.fields("Profile") ?? []).flatMap(({ value }) => /^([\w-]+)\.?$/.exec(value)?.[1] ?? []);
  return new Set(names.map((name) => name.toLowerCase())).size === 1 ? names[0] : undefined;
}
