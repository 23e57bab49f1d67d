// A gdt record is JSON between two markers, each on a line of its own.
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import * as z from "zod";
import type { State } from "../../engine/state.ts";
import { parseJson } from "../../system/fenced.ts";

type Kind = "handoff" | "test" | "review" | "question" | "answer" | "directive" | "round";

/** What every record names. Undefined where the run keeps none. */
export function gdtSubject({ config, ticket }: State): { repository: string; issue: number } | undefined {
  const numbered = config.forge.records === "gdt" ? ticket.issue?.numbered : undefined;
  // The format has room for one slash, and GitLab has groups within groups.
  return numbered && { repository: numbered.repository.split("/").slice(-2).join("/"), issue: numbered.number };
}

/** Inside its strings, whatever a forge or a reader of records would act on is written as an escape. */
export function writeRecord(kind: Kind, fields: object): string {
  const escape = (sign: string): string => `\\u${sign.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const json = JSON.stringify(fields, null, 1).replace(/"(?:[^"\\]|\\.)*"/g, (text) =>
    text.replace(/[[\]<>@#`*&]|\/(?=issues\/\d)|(?<=GH)-(?=\d)/g, escape),
  );
  return `[gdt-${kind}:v1]\n${json}\n[/gdt-${kind}:v1]`;
}

const subject = { repository: z.string(), issue: z.int() };
const ORDERS = z.discriminatedUnion("kind", [
  z.strictObject({ kind: z.literal("answer"), ...subject, question_id: z.string(), answer: z.string().min(1) }),
  z.strictObject({
    kind: z.literal("directive"),
    ...subject,
    role: z.enum(["developer", "tester", "reviewer"]),
    directive: z.string().min(1),
  }),
  z.strictObject({ kind: z.literal("round"), ...subject, round: z.int().min(1) }),
]);
export type GdtInstruction = z.output<typeof ORDERS>;

function linesOf(node: Nodes, types: readonly string[]): number[] {
  const { start, end } = node.position ?? {};
  if (start && end && types.includes(node.type))
    return Array.from({ length: end.line - start.line + 1 }, (_, index) => start.line - 1 + index);
  return "children" in node ? node.children.flatMap((child) => linesOf(child, types)) : [];
}

/** A comment's lines less those in a quote, which are somebody else's words. */
export function unquoted(text: string): string {
  const quoted = new Set(linesOf(fromMarkdown(text), ["blockquote"]));
  // Markdown counts a line that directly follows a quote as part of it. Somebody who replies there does not.
  return text
    .split("\n")
    .filter((line, index) => !(quoted.has(index) && /^\s*>/.test(line)))
    .join("\n")
    .trim();
}

/** The records in a person's comment, each as an order or as null if it is none. A marker in a quote or in code is just text. */
export function readRecords(text: string): (GdtInstruction | null)[] {
  if (!text.includes("[gdt-")) return [];
  const inert = new Set(linesOf(fromMarkdown(text), ["blockquote", "code", "inlineCode", "html"]));
  const lines = text.split("\n");
  const isLive = (index: number): boolean => !inert.has(index) && !/^\s/.test(lines[index] ?? "");
  return lines.flatMap((line, from) => {
    const kind = /^\[gdt-(\w+):v1\]\s*$/.exec(line)?.[1];
    if (kind === undefined || !isLive(from)) return [];
    const to = lines.findIndex((each, index) => index > from && each.trim() === `[/gdt-${kind}:v1]`);
    const fields = parseJson(
      lines
        .slice(from + 1, Math.max(from, to))
        .filter((each) => !each.startsWith("```"))
        .join("\n"),
    );
    return [ORDERS.safeParse({ ...(fields as object), kind }).data ?? null];
  });
}
