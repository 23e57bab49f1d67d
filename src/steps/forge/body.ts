// gantry's text in a PR's body, among what people have added.
import { createHash } from "node:crypto";
import { shorten } from "../pr/shorten.ts";

const BEGIN = "<!-- gantry:begin -->";
const END = /^<!-- gantry:end ([\w]*) -->$/;
const MOVED = "This is too long for the description. See the comment with the whole text.";

const unticked = (line: string): string => line.replace(/^(\s*[-*+] )\[[xX]\]/, "$1[ ]");

/** The boxes of the project's template stay as a person has ticked them. Those with the same words go by their order. */
function withTicks(text: string, current: string): string {
  const own = current.slice(current.indexOf(BEGIN) + 1 || current.length).split("<!-- gantry:end", 1)[0] ?? "";
  const boxes = own.split(/\r\n?|\n/).filter((line) => /^\s*[-*+] \[[ xX]\]/.test(line));
  return text
    .split("\n")
    .map((line) => {
      const index = boxes.findIndex((box) => unticked(box).trim() === unticked(line).trim());
      return index === -1 ? line : boxes.splice(index, 1).join("");
    })
    .join("\n");
}

const stamp = (line: string): string =>
  createHash("sha256").update(unticked(line).trim()).digest("base64url").replace(/[-_]/g, "").slice(0, 4);

/** The end marker has a stamp of each line, by which a line that a person puts in between is told from gantry's. */
function block(text: string): string {
  const stamps = new Set(
    text
      .split("\n")
      .filter((line) => line.trim() !== "")
      .map(stamp),
  );
  return `${BEGIN}\n\n${text.trim()}\n\n<!-- gantry:end ${[...stamps].join("")} -->`;
}

function partsOf(body: string): { before: string; after: string } {
  const lines = body.replace(/\r\n?/g, "\n").split("\n");
  const to = lines.findIndex((line) => END.test(line.trim()));
  if (to === -1) return { before: lines.filter((line) => line.trim() !== BEGIN).join("\n"), after: "" };
  const from = lines.slice(0, to).findLastIndex((line) => line.trim() === BEGIN);
  const stamps = new Set(END.exec(lines[to]?.trim() ?? "")?.[1]?.match(/.{4}/g));
  const added = lines.slice(from + 1, to).filter((line) => line.trim() === "" || !stamps.has(stamp(line)));
  const after = [added.join("\n").replace(/\n{3,}/g, "\n\n"), lines.slice(to + 1).join("\n")];
  return { before: lines.slice(0, Math.max(0, from)).join("\n"), after: joined(after) };
}

const joined = (parts: string[]): string =>
  parts
    .map((part) => part.replace(/^\s*\n/, "").trimEnd())
    .filter(Boolean)
    .join("\n\n");

export interface Body {
  text: string;
  /** False where gantry's text had to be cut to the forge's limit. */
  whole: boolean;
}

/** `current` with gantry's part replaced by `text`. A person's lines inside that part move to just below it. */
export function bodyWith(current: string, text: string, limit: number): Body {
  const { before, after } = partsOf(current);
  const around = (own: string): string => joined([before, block(withTicks(own, current)), after]);
  if (around(text).length <= limit) return { text: around(text), whole: true };
  const noted = (own: string): string => around(`${own}\n${MOVED}`);
  const short = noted(shorten(text, (own) => noted(own).length <= limit));
  // The headline says whether the run is ready, and links the issue.
  const headline = noted(`${text.split("\n", 1).join("")}\n`);
  return { text: [short, headline].find(({ length }) => length <= limit) ?? joined([before, after]), whole: false };
}
