// A block between two markers in a Markdown file. All else in the file is the user's.
import { hashOf, lineEndOf } from "../output.ts";
import type { Damaged, Part } from "./part.ts";

export const MARKER = /(?<=^\uFEFF?)<!-- gantry:(?:begin id=(\S+)(?: hash=(\w*))?|end) -->(?=[ \t]*$)/gm;

export const blockBody = (text: string): string => `\n\n${text.trim()}\n\n`;

export const withoutBlocks = (text: string): string =>
  text.replace(/<!-- gantry:begin [\s\S]*?<!-- gantry:end -->/g, "");

export function block(text: string, id: string): Part | Damaged {
  const eol = lineEndOf(text);
  const marked = (body: string): string =>
    `<!-- gantry:begin id=${id} hash=${hashOf(body)} -->${body}<!-- gantry:end -->`.replaceAll("\n", eol);
  const markers = [...text.matchAll(MARKER)];
  const [begin, second] = markers.filter((each) => each[1] === id);
  if (second) return { damage: `it has the block ${id} twice` };
  if (!begin) {
    // A file with no final line end keeps having none, so that the block can leave no trace.
    const isOpen = !/^\uFEFF?$|\n$/.test(text);
    const put: Part["put"] = (body) => ({ text: isOpen ? text + eol + marked(body) : text + marked(body) + eol });
    return { hash: undefined, put, remove: () => text };
  }
  const end = markers[markers.indexOf(begin) + 1];
  if (!end || end[1] !== undefined) return { damage: `the block ${id} has lost its end marker` };

  const before = text.slice(0, begin.index);
  const after = text.slice(end.index + end[0].length);
  const hash = hashOf(text.slice(begin.index + begin[0].length, end.index));
  const ownEnd = new RegExp(`${eol}$`);
  return {
    hash,
    sealed: hash === begin[2],
    put: (body) => ({ text: before + marked(body) + after }),
    remove: () => (after === "" ? before.replace(ownEnd, "") : before + after.replace(/^\r?\n/, "")),
  };
}
