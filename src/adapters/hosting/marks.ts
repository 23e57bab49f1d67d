import type { Comment } from "../../ports/thread.ts";

/** Where Markdown is kept as it was sent, the mark is a comment that no reader sees. */
export const withHiddenMark = (markdown: string, mark: string): string => `${markdown}\n\n<!-- gantry:${mark} -->`;

/** Where a service stores rich text, only text survives. */
export const withVisibleMark = (markdown: string, mark: string): string => `${markdown}\n\n(gantry:${mark})`;

// Only as the last line, so that a quote of gantry's comment is not taken for it.
const MARK = /\n(?:<!-- gantry:([\w.-]+) -->|\(gantry:([\w.-]+)\))$/;

export function readMark(body: string): Pick<Comment, "text" | "mark"> {
  const text = body.replace(/\r\n?/g, "\n").trimEnd();
  const found = MARK.exec(text);
  return found ? { text: text.slice(0, found.index).trimEnd(), mark: found[1] ?? found[2] } : { text };
}
