import fs from "node:fs";
import path from "node:path";
import { isInside } from "../../system/files.ts";
import { oneLine } from "../../system/text.ts";
import { linesOf } from "./scan.ts";

// What linters, formatters and compilers say about files, read by the layouts that they have in common.

export interface Diagnostic {
  /** From the repository's root. */
  file: string;
  line?: number;
  message: string;
  /** Most tools exit with 0 on a warning. */
  isWarning: boolean;
}

const MAX_DIAGNOSTICS = 100_000;
const MAX_LINE = 4000;

/** A file's name and its line: `a.c:3:1`, `a.ts(3,1)`, `A.java:[3,1]`, `a.php on line 3` or `a.sh line 3`. */
const PLACE = /(?:file:\/\/)?([^\s:'"`()[\],]+)(?:(?::\[?|\(| (?:on )?line )(\d+)(?:[:,]\d+)*[)\]]?)?/g;
/** The same at the start of a line, where the name may hold spaces and brackets. */
const OPENING = /^\s*([^\s:][^:]*?)(?:(?::|\()(\d+)(?:[:,]\d+)*\)?(?=[: ]|$)|$)/;
/** The message stands on the line above. */
const ARROW = /^\s*(?:-->|[╭,][─-]\[)/;
/** Under a line that holds only the file's name: ESLint's `3:1  error`, and PHP_CodeSniffer's `3 | ERROR |`. */
const UNDER_FILE = /^\s+(\d+)(?::\d+ {2,}| \| (?=(?:ERROR|WARNING) +\|))(.*)$/;
/** Under `In a.sh line 3:`. */
const UNDER_PLACE = /^\s*\^[-^]* (SC\d+.*)$/;
/** Stack frames, quoted source, a compiler's further remarks, and echoed commands. */
const NO_DIAGNOSTIC =
  /^\s*(?:at |from |File "|❯ |[>$#+] |\d* *[|│]|:::|In file included)|: In (?:member )?function |: note: (?!.*\[SC)/;
/** A line that names a file and no line counts only with such a word. */
const COMPLAINS = /\[(?:warn|error)\]|^\s*(?:error|warn) |reformat|incorrectly sorted| (?:format|organizeImports) +━/i;
const WARNING = /^\W*(?:warn(?:ing)?\b|note\b|info\b)|^\s*⚠/i;

/** `cwd` is where the command ran, and `root` the repository's top. The files must still be in place. */
export function readDiagnostics(log: string, root: string, cwd: string): Diagnostic[] {
  const known = new Map<string, string | undefined>();
  function inRepo(name = ""): string | undefined {
    if (!/\.\w+$|\//.test(name) || name.includes("\0") || name.length > 1000) return undefined;
    if (!known.has(name)) {
      const full = [cwd, root]
        .map((folder) => path.resolve(folder, name))
        .find((each) => isInside(root, each) && isFile(each));
      known.set(name, full && path.relative(root, full));
    }
    return known.get(name);
  }

  const found: Diagnostic[] = [];
  const add = (file: string, line: string | undefined, text: string): void => {
    const message = oneLine(text.replaceAll(`${root}/`, "").replace(/^[\s:-]+|━+/g, ""), 500);
    found.push({
      file,
      line: Number(line) || undefined,
      message,
      isWarning: line !== undefined && WARNING.test(message),
    });
  };
  let heading: { file: string; line?: string; isUsed: boolean } | undefined;
  // A formatter may list the files that it would change, and say nothing more.
  const closeHeading = (): void => {
    if (heading && !heading.isUsed) add(heading.file, heading.line, "It is listed as faulty.");
    heading = undefined;
  };

  let previous = "";
  for (const row of linesOf(log)) {
    if (found.length >= MAX_DIAGNOSTICS) break;
    if (row.trim() === "" || row.length > MAX_LINE) continue;
    const [, line = heading?.line, text = UNDER_PLACE.exec(row)?.[1]] = UNDER_FILE.exec(row) ?? [];
    if (heading && text !== undefined) {
      heading.isUsed = true;
      add(heading.file, line, text);
    } else if (!NO_DIAGNOSTIC.test(row)) {
      const place = [OPENING.exec(row), ...row.matchAll(PLACE)].find((match) => inRepo(match?.[1]));
      const file = inRepo(place?.[1]);
      if (place && file !== undefined) {
        const rest = row.slice(0, place.index) + row.slice(place.index + place[0].length);
        closeHeading();
        if (ARROW.test(row)) add(file, place[2], previous);
        else if (/^\s*(?:FILE:|In)?[\s:]*$/.test(rest)) heading = { file, line: place[2], isUsed: false };
        else if (place[2] === undefined ? COMPLAINS.test(row) : /\p{L}/u.test(rest)) add(file, place[2], rest);
      }
    }
    previous = row;
  }
  closeHeading();
  return found;
}

function isFile(file: string): boolean {
  return fs.existsSync(file) && fs.statSync(file).isFile();
}
