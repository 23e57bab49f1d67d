// A change as lines, for the checks that must not cost a parser.
import type { FileChange } from "../git/trees.ts";
import { surplus } from "../system/surplus.ts";

export interface Line {
  text: string;
  number: number;
}

const MAX_LENGTH = 1000;
const IMPORT = /^(?:import|from|use|package)\b|\brequire\(|\bfrom ["']/;

function linesOf(text: string | null): Line[] {
  return (text ?? "")
    .split("\n")
    .map((line, index) => ({ text: line.trim().slice(0, MAX_LENGTH), number: index + 1 }))
    .filter((line) => line.text !== "" && !IMPORT.test(line.text));
}

/** A list that grows gives its old last line a comma. */
const keyOf = ({ text }: Line): string => text.replace(/[,;]$/, "");

/** Imports, indentation and the order of lines do not count. */
export const addedLines = ({ before, after }: FileChange): Line[] => surplus(linesOf(after), linesOf(before), keyOf);
export const removedLines = ({ before, after }: FileChange): Line[] => surplus(linesOf(before), linesOf(after), keyOf);
