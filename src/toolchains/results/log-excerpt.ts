import { readEnd, sizeOf } from "../../system/files.ts";
import { LineReader } from "../../system/lines.ts";
import { printable } from "../../system/text.ts";

const BUDGET = 6000;
const PASSING_BUDGET = 800;
const MAX_LINES = 200_000;
const FAILURE = /^\s*(not ok\b|✖|×|●|(--- )?FAIL|E {3}|error\b|\w*Error\b|\[ERROR\]|thread '.*panicked|\d+ failing)/;

/** The part of a log that its reader needs: all of a short one, else the first failure and the end. */
export function failureExcerpt(log: string): string {
  if (sizeOf(log) <= BUDGET) return printable(readEnd(log, BUDGET)).trim();
  let first = "";
  let seen = 0;
  for (const raw of new LineReader(log, 1000).read(true)) {
    const line = printable(raw);
    if (first !== "" || FAILURE.test(line)) first += `${line}\n`;
    if (first.length > (BUDGET * 2) / 3 || (seen += 1) > MAX_LINES) break;
  }
  const end = printable(readEnd(log, Math.max(1000, BUDGET - first.length)));
  return `${first}[…]\n${end.slice(end.indexOf("\n") + 1)}`.trim();
}

/** Enough of a command that passed to see what ran. It starts with a whole line, so that no secret is cut in two. */
export function passingExcerpt(log: string): string {
  const end = printable(readEnd(log, PASSING_BUDGET));
  return (sizeOf(log) <= PASSING_BUDGET ? end : `[…]${end.replace(/^.*/, "")}`).trim();
}
