import type { Proof } from "../../engine/verdict.ts";
import { descendants, placeOf } from "../../tickets/markdown.ts";
import { bare, type Page, wordsOf } from "../../tickets/page.ts";

export interface Claim extends Proof {
  /** The result that the table gives. A wrong claim fails the check, and a right one proves nothing. */
  claimed: string;
  line: number;
  /** Its cell has text that is no command in backticks. */
  unreadable: boolean;
}

export function codeSpans(markdown: string): string[] {
  return [...markdown.matchAll(/(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)/g)].map(([, , text = ""]) =>
    /^ .* $/.test(text) ? text.slice(1, -1) : text,
  );
}

/** A cell cannot hold a line end, or tell `\|` from `\\|`. Such text goes into a code block under the table. */
export const fitsCell = (text: string): boolean => !/\n|\\\|/.test(text);

/** By label, such as `ac 1 runs`: the code block after it. */
function labelledBlocks(page: Page): Map<string, string> {
  const { children } = page.tree;
  return new Map(
    children.flatMap((node, index) => {
      const label = children[index - 1];
      return node.type === "code" && label?.type === "paragraph" ? [[wordsOf(page.inline(label)), node.value]] : [];
    }),
  );
}

/** The rows of every table that has the columns Criterion and Command. */
export function proofTable(page: Page): Claim[] {
  const blocks = labelledBlocks(page);
  return [...descendants(page.tree)].flatMap((table) => {
    if (table.type !== "table") return [];
    const [header, ...rows] = table.children;
    const columns = header?.children.map((cell) => wordsOf(page.inline(cell))) ?? [];
    if (!columns.includes("criterion") || !columns.includes("command")) return [];

    return rows.flatMap((row, index): Claim[] => {
      const cells = row.children.map((cell) => page.inline(cell).replaceAll("\\|", "|"));
      if (cells.every((cell) => cell === "")) return [];
      const [criterion = "", result = "", cell = ""] = ["criterion", "result", "command"].map(
        (name) => cells[columns.indexOf(name)],
      );
      const ac = /^[a-z]+-?\d[\w.-]*\b/i.exec(bare(criterion))?.[0] ?? `row ${index + 1}`;
      const below = (verb: string): string | undefined => blocks.get(`${wordsOf(ac)} ${verb}`);
      const [command = null, expect] =
        wordsOf(cell) === "see below" ? [below("runs"), below("expects")] : codeSpans(cell);
      const unreadable = command === null && !["", "none", "n a"].includes(wordsOf(cell));
      const claimed = wordsOf(result).split(" ")[0] ?? "";
      const repeated = /\brepeated\b/.test(wordsOf(result)) || undefined;
      return [{ ac, command, expect, repeated, claimed, unreadable, line: placeOf(row).first }];
    });
  });
}
