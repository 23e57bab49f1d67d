import type { LeftOut } from "../engine/events.ts";
import type { State } from "../engine/state.ts";
import { code } from "./markdown.ts";

const REASONS: Record<LeftOut["why"], string> = {
  ignored: "Ignored by git",
  written: "Written by the project's own commands",
  placeholder: "Empty, and named like the placeholders of an agent's sandbox",
  scope: "Outside what its step may write",
  refused: "The validator's tests that gantry refused",
};
const MOST_NAMES = 50;

/** One line for each reason and each commit that keeps such files. */
export function leftOutLines({ leftOut }: State): string[] {
  const groups = new Map<string, string[]>();
  for (const { path, why, kept } of leftOut.values()) {
    const heading = `${REASONS[why]}, ${kept === undefined ? "and too large to keep" : `kept in ${code(kept.slice(0, 10))}`}`;
    groups.set(heading, [...(groups.get(heading) ?? []), path]);
  }
  return [...groups].map(([heading, paths]) => {
    const names = paths.slice(0, MOST_NAMES).map((path) => code(path));
    const more = paths.length > MOST_NAMES ? `, and ${paths.length - MOST_NAMES} more that the record names` : "";
    return `${heading}: ${names.join(", ")}${more}`;
  });
}
