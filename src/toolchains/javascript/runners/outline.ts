import { countOf, type Counts, type Outcome } from "../../results/tally.ts";

// What the reporters of jest, vitest and mocha have in common.

export const MARKS: Record<string, Outcome> = {
  "✓": "passed",
  "✔": "passed",
  "√": "passed",
  "✕": "failed",
  "×": "failed",
  "○": "skipped",
  "✎": "skipped",
  "↓": "skipped",
  "□": "skipped",
  "-": "skipped",
};

export const totalsIn = (line: string): Counts => ({
  passed: countOf(line, "passed"),
  failed: countOf(line, "failed"),
  skipped: countOf(line, "skipped", "todo", "expected"),
});

export const untimed = (name: string): string => name.replace(/ (?:\(\d+ ?m?s\)|\d+ms)$/, "");

/** The headings above an indented line, for runners that print groups as an outline. */
export function outline(): (line: string) => string[] {
  const headings: string[] = [];
  return (line) => {
    const depth = line.search(/\S/) / 2 - 1;
    if (!Number.isInteger(depth) || depth < 0 || depth > headings.length) return [];
    headings.splice(depth, Infinity, line.trim());
    return headings.slice(0, depth);
  };
}

export const MISSING_MODULE = /Cannot find (?:module|package) |does not provide an export named|Named export '/;
export const CANNOT_LOAD = /^SyntaxError: (?!.*\bJSON\b)|\berror TS\d+: /;
