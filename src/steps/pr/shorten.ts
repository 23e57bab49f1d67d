// Makes gantry's own Markdown fit a limit. Prose gives way first, and what `gantry check` reads again goes last.
import { UserError } from "../../system/errors.ts";
import { refuseOversized } from "../../tickets/limits.ts";

/** How much of a text is kept. */
interface Room {
  /** The characters of a line of prose, or of a cell. */
  width: number;
  /** The entries of a list, a table or a quote. */
  entries: number;
  /** The rows of the proof table. */
  proofs: number;
  /** The entries that excuse a change to a test or to a protected path. */
  excuses: number;
}

/** Below GitHub's 65,536 characters for a body or a comment, with room for gantry's markers. */
const MOST_BYTES = 60_000;
const NARROWEST = 40;

const PROOF = "Proof";
const ALLOWED_PATHS = "Paths that a person allowed";
const CHANGED_TESTS = "Changes to tests and checks";

/** A fenced block, or else lines up to a blank one. */
const BLOCK = /^(`{3,}).*\n[^]*?\n\1$|.+(?:\n.+)*/gm;
/** What a cut must not split: a code span that lost its end would become live Markdown. */
const PIECE = /\\.|&#?\w+;|(`+)(?!`).*?(?<!`)\1(?!`)|[^\\&`\s]+|[^]/gu;
/** The lines by which checks and forges know the text. The headline also links the issue. */
const NEVER_CUT =
  /^(?:#|\*\*|<\/?details>|- (?:Ticket|Profile): |The (?:whole|documents of a) feature, |A proof is only as good)/;
/** Stands before a command that is too long for its cell, and names its criterion. */
const LABEL = /^(\S+) (?:runs|expects):$/;

/** Between words, so that no part of a secret is left which masking would not know. */
function clipped(markdown: string, width: number): string {
  if (markdown.length <= width) return markdown;
  let end = 0;
  for (const { index, 0: piece } of markdown.matchAll(PIECE)) {
    if (index > width) break;
    if (piece === " ") end = index;
  }
  const kept = markdown.slice(0, end);
  return /\p{L}/u.test(kept) ? `${kept} …` : `${kept} (too long to show)`.trim();
}

function withRest(kept: readonly string[], left: number): string {
  const note = `${left} more did not fit here. The run's record has them all.`;
  return left > 0 ? `${kept.join("\n")}\n\n${note}` : kept.join("\n");
}

// A `|` within a cell is escaped, so this splits only between cells.
const cellsOf = (row: string): string[] => row.slice(2, -2).split(" | ");
const criterionOf = (row: string): string | undefined => /^\| \*\*(\S+)\*\*/.exec(row)?.[1];

/** A failed proof must stay, or the check would pass without it. One proven one must, or the check would fail. */
function mostTelling(rows: readonly string[], count: number): string[] {
  const rank = (row: string): number => {
    const [, result = "", command] = cellsOf(row);
    const place = ["proven", "failed"].findIndex((word) => result.startsWith(word));
    return place * 2 + (command === "see below" ? 0 : 1);
  };
  const kept = new Set(rows.toSorted((one, other) => rank(other) - rank(one)).slice(0, count));
  return rows.filter((row) => kept.has(row));
}

function tableIn(lines: readonly string[], section: string, { width, entries, proofs }: Room): string {
  const header = lines.slice(0, 2);
  const rows = lines.slice(2);
  if (header[0]?.startsWith("| Without the change")) return entries > 20 ? lines.join("\n") : "";
  const kept = section === PROOF ? mostTelling(rows, proofs) : rows.slice(0, entries);
  const commands = section === PROOF ? cellsOf(header[0] ?? "").indexOf("Command") : -1;
  const narrow = (row: string): string =>
    `| ${cellsOf(row)
      .map((cell, column) => (column === commands ? cell : clipped(cell, width)))
      .join(" | ")} |`;
  return withRest([...header, ...kept.map(narrow)], rows.length - kept.length);
}

function linesIn(lines: readonly string[], section: string, { width, entries, excuses }: Room): string {
  const kept = lines.slice(0, section === ALLOWED_PATHS || section === CHANGED_TESTS ? excuses : entries);
  // Such an entry begins with the path that it excuses.
  const widthOf = (line: string): number => width + (section === CHANGED_TESTS ? line.indexOf(": ") : 0);
  const narrow = (line: string): string => (section === ALLOWED_PATHS ? line : clipped(line, widthOf(line)));
  return withRest(kept.map(narrow), lines.length - kept.length);
}

function within(blocks: readonly string[], room: Room): string {
  const kept: string[] = [];
  let section = "";
  let shownCriteria: (string | undefined)[] = [];
  for (const [index, block] of blocks.entries()) {
    const lines = block.split("\n");
    const isCommand = block.startsWith("```") && lines.length > 1;
    const criterion = section === PROOF ? LABEL.exec(isCommand ? (blocks[index - 1] ?? "") : block)?.[1] : undefined;
    section = /^###? (.*)$/.exec(block)?.[1] ?? section;
    if (criterion !== undefined) {
      if (shownCriteria.includes(criterion)) kept.push(block);
    } else if (isCommand) {
      // Without its closing fence, a block would swallow the rest of the text.
      kept.push([lines[0], linesIn(lines.slice(1, -1), section, room), lines.at(-1)].join("\n"));
    } else if (NEVER_CUT.test(block)) {
      kept.push(block);
    } else if (block.startsWith("| ") && lines.length > 2) {
      const table = tableIn(lines, section, room);
      shownCriteria = table.split("\n").map(criterionOf);
      kept.push(table);
    } else {
      kept.push(linesIn(lines, section, room));
    }
  }
  return `${kept.join("\n\n")}\n`;
}

function* everSmallerRooms(): Generator<Room> {
  const less = (count: number): number => Math.floor(count * 0.7);
  let room: Room = { width: 20_000, entries: 2000, proofs: Infinity, excuses: Infinity };
  while (room.entries > 1)
    yield (room = { ...room, width: Math.max(NARROWEST, less(room.width)), entries: less(room.entries) });
  // Without some proofs, the check runs fewer again. Without an excuse, it fails.
  for (let proofs = 100; proofs > 0; proofs = less(proofs)) yield (room = { ...room, proofs });
  for (let excuses = 2000; excuses > 0; excuses = less(excuses)) yield (room = { ...room, excuses });
}

/** As much of `markdown` as `fits` accepts, or else the least that it can be cut to. */
export function shorten(markdown: string, fits: (text: string) => boolean): string {
  if (fits(markdown)) return markdown;
  const blocks = markdown.match(BLOCK) ?? [];
  let text = markdown;
  for (const room of everSmallerRooms()) if (fits((text = within(blocks, room)))) break;
  return text;
}

/** Whether every forge takes it as a comment, and gantry can read it again once its markers are around it. */
export function isOfUsableSize(text: string): boolean {
  if (Buffer.byteLength(text) > MOST_BYTES) return false;
  try {
    refuseOversized(`${text}${"\n.".repeat(20)}`, "the text");
    return true;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}
