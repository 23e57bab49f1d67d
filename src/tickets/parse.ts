import type { TicketReading } from "../ports/ticket-files.ts";
import { printable } from "../system/text.ts";
import { chooseCriteria } from "./choose.ts";
import { linesIn, textOf } from "./draft.ts";
import { labelsOf } from "./front-matter.ts";
import { refuseOversized, refuseTooMany } from "./limits.ts";
import { linesOf } from "./lines.ts";
import { parseMarkdown } from "./markdown.ts";
import { refuseDuplicates, withIds } from "./numbering.ts";
import { titleOf } from "./title.ts";

/** Pasted text brings colour codes and no-break spaces. Inside backticks, such a space may be the point. */
export function withoutPasteMarks(text: string): string {
  const plain = printable(text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
  return plain.replace(/(`[^`\n]*`)|\u00a0/g, (_match, code?: string) => code ?? " ");
}

/** Reads a ticket's title and criteria from its Markdown. */
export function parseTicket(text: string, about: { id: string; source: string | null }): TicketReading {
  const name = `ticket ${about.id}`;
  const normal = withoutPasteMarks(text);
  refuseOversized(normal, name);

  const { source, tree } = parseMarkdown(normal);
  const lines = linesOf(source, tree);
  const { drafts, considered } = chooseCriteria(lines);
  refuseTooMany(drafts.length, name);
  refuseDuplicates(drafts, name);

  const unread = new Set(considered.filter((line) => line.kind !== "header").map((line) => line.number));
  for (const line of drafts.flatMap(linesIn)) unread.delete(line.number);
  const written = source.split("\n");

  return {
    ticket: {
      id: about.id,
      title: titleOf(tree, lines, about.id),
      body: text,
      criteria: withIds(drafts).map((draft) => ({ id: draft.id, text: textOf(draft) })),
      source: about.source,
      ...labelsOf(tree),
    },
    unread: [...unread].sort((a, b) => a - b).map((line) => ({ line, text: written[line - 1]?.trim() ?? "" })),
  };
}
