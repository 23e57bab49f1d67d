import { posix } from "node:path";
import type { TicketReading } from "../ports/ticket-files.ts";
import { chooseCriteria } from "./choose.ts";
import { linesIn, textOf } from "./draft.ts";
import { backlog } from "./formats/backlog.ts";
import type { FormatReading, Written } from "./formats/format.ts";
import { kiro } from "./formats/kiro.ts";
import { openSpec } from "./formats/openspec.ts";
import { specKit } from "./formats/speckit.ts";
import { labelsOf } from "./front-matter.ts";
import { refuseOversized, refuseTooMany } from "./limits.ts";
import { linesOf } from "./lines.ts";
import { parseMarkdown, withoutPasteMarks } from "./markdown.ts";
import { refuseDuplicates, withIds } from "./numbering.ts";
import { questionsIn } from "./questions.ts";
import { titleOf } from "./title.ts";

const FORMATS = [backlog, openSpec, specKit, kiro];

function inFormat(written: Written): FormatReading {
  for (const format of FORMATS) {
    const reading = format(written);
    if (reading) return reading;
  }
  return {};
}

/** Reads a ticket's title and criteria from its Markdown. With no id, it is named after its file, or as its format says. */
export function parseTicket(text: string, about: { id?: string; source: string | null }): TicketReading {
  const fileName = posix.parse(about.source ?? "").name;
  const normal = withoutPasteMarks(text);
  refuseOversized(normal, `ticket ${about.id ?? fileName}`);

  const { source, tree } = parseMarkdown(normal);
  const lines = linesOf(source, tree);
  const own = inFormat({ text: normal, lines, path: about.source?.split("/") ?? [] });
  const id = about.id ?? own.id ?? fileName;
  const questions = questionsIn(lines);
  const { drafts, considered } = own.choice ?? chooseCriteria(lines);
  refuseTooMany(drafts.length, `ticket ${id}`);
  refuseDuplicates(drafts, `ticket ${id}`);

  const unread = new Set(considered.filter((line) => line.kind !== "header").map((line) => line.number));
  for (const line of drafts.flatMap(linesIn)) unread.delete(line.number);
  const written = source.split("\n");

  return {
    ticket: {
      id,
      title: titleOf(tree, lines, id, own.title),
      body: text,
      criteria: withIds(drafts).map((draft) => ({ id: draft.id, text: textOf(draft) })),
      source: about.source,
      ...labelsOf(tree),
      ...(questions.length > 0 && { questions }),
    },
    unread: [...unread].sort((a, b) => a - b).map((line) => ({ line, text: written[line - 1]?.trim() ?? "" })),
  };
}
