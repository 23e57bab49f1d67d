import { distance } from "fastest-levenshtein";
import { LineCounter, parseDocument } from "yaml";
import type * as z from "zod";
import { errorText, UserError } from "../system/errors.ts";
import { readUserText } from "../system/files.ts";

const MAX_BYTES = 256 * 1024;

/** For a schema that is used once or twice, compiling it takes longer than it saves. */
export const ONCE = { jitless: true } as const;

/** The plain value of a YAML file that a user wrote. */
export function readYaml(file: string, shownAs: string): unknown {
  const lines = new LineCounter();
  // Text that is pasted from a web page has no-break spaces, which neither YAML nor a shell takes for spaces.
  const text = readUserText(file, shownAs, MAX_BYTES).replaceAll("\u00a0", " ");
  const invalid = (why: string, cause: unknown): UserError =>
    new UserError(`${shownAs} is not valid YAML`, {
      why,
      fix: "correct it: leave out any ``` line, indent with spaces, and put quotes around a value that holds `: ` or starts with `*`",
      cause,
    });
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge: true });
  const [error] = document.errors;
  if (error) throw invalid(`line ${lines.linePos(error.pos[0]).line}: ${error.message}`, error);
  try {
    return document.toJS();
  } catch (cause) {
    throw invalid(errorText(cause), cause);
  }
}

function nearestWord(word: string, words: readonly string[]): string | undefined {
  const scored = words.map((each) => ({ each, edits: distance(word.toLowerCase(), each.toLowerCase()) }));
  return scored.filter(({ edits }) => edits <= Math.ceil(word.length / 4)).sort((a, b) => a.edits - b.edits)[0]?.each;
}

/** One line for each problem, starting with its dotted path. `keysAt` gives the keys to suggest. */
export function describeIssues(
  issues: readonly z.core.$ZodIssue[],
  keysAt: (path: readonly PropertyKey[]) => string[] = () => [],
  prefix: readonly PropertyKey[] = [],
): string[] {
  return issues.flatMap((issue) => {
    const path = [...prefix, ...issue.path];
    const dotted = (...more: string[]): string => [...path, ...more].map(String).join(".");
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => {
        const near = nearestWord(key, keysAt(path));
        return `${dotted(key)}: unknown key${near === undefined ? "" : `; did you mean ${dotted(near)}?`}`;
      });
    }
    if (issue.code === "invalid_union" && issue.errors.length > 0) {
      // The alternative of the right type has the useful complaint.
      const isWrongType = (each: z.core.$ZodIssue): boolean => each.path.length === 0 && each.code === "invalid_type";
      const fitting = issue.errors.find((branch) => !branch.some(isWrongType)) ?? issue.errors[0] ?? [];
      return describeIssues(fitting, keysAt, path);
    }
    const message = issue.message
      .replace(/^Invalid (input|option): /, "")
      .replace("received undefined", "but it is missing");
    return [path.length === 0 ? message : `${dotted()}: ${message}`];
  });
}
