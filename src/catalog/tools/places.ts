// The files and lines that a tool's output complains of.
import fs from "node:fs";
import path from "node:path";
import { isInside } from "../../system/files.ts";
import { oneLine, printable } from "../../system/text.ts";
import type { Note } from "../check.ts";

const MOST = 50;
/** `file:3:1: text` as most tools write it, and `file(3,1): text` as tsc does. */
const IN_LINE = /^\s*(?:--> )?([^\s:(][^:(]*)[:(](\d+)(?:[:,]\d+)?\)?(?::? (.*))?$/;
/** ESLint names the file on a line of its own, above these. */
const UNDER_FILE = /^\s+(\d+):\d+\s+error\s+(.*)$/;
/** dependency-cruiser knows no lines. */
const DEPENDENCY = /^\s*error ([\w-]+: (.+?) →.*)$/;

export function placesIn(output: string, root: string, cwd: string): Note[] {
  const inRepo = (name = ""): string | undefined => {
    const full = path.resolve(cwd, name);
    const isFile = isInside(root, full) && fs.existsSync(full) && fs.statSync(full).isFile();
    return isFile ? path.relative(root, full) : undefined;
  };
  const notes: Note[] = [];
  let [current, previous] = ["", ""];
  const add = (name: string | undefined, line: string | undefined, text: string | undefined): void => {
    const file = inRepo(name);
    if (file !== undefined)
      notes.push({ file, line: Number(line) || undefined, message: oneLine(text ?? previous, 300) });
  };
  for (const row of printable(output).split("\n")) {
    if (notes.length === MOST) break;
    if (row.length > 2000) continue;
    const [under, dependency, inline] = [UNDER_FILE, DEPENDENCY, IN_LINE].map((pattern) => pattern.exec(row));
    if (under) add(current, under[1], under[2]);
    else if (dependency) add(dependency[2], undefined, dependency[1]);
    else if (inline) add(inline[1], inline[2], inline[3]);
    else if (/^\S/.test(row)) current = row.trim();
    previous = row;
  }
  return notes;
}
