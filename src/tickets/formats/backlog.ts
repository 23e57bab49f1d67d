import { readSection } from "../choose.ts";
import { labelOf, rankOf } from "../labels.ts";
import { partsOf } from "../outline.ts";
import type { Format } from "./format.ts";

// Backlog.md's "task-7 - Its-title.md". Its definition of done is the same for every task, and so is no criterion.

const FILE = /^([a-z]+-\d+(?:\.\d+)*) - .*\.md$/i;
const OWN_COMMENT = /^<!-- (?:AC|DOD|SECTION:\w+):BEGIN -->/m;
const NUMBER = /^#(\d+)\s+/;

export const backlog: Format = ({ text, lines, path }) => {
  const [, named] = FILE.exec(path.at(-1) ?? "") ?? [];
  const [, id] = /^id\s*:\s*["']?([\w.-]+)/im.exec(/^---\n[^]*?\n---/.exec(text)?.[0] ?? "") ?? [];
  if (!OWN_COMMENT.test(text) && (named === undefined || id === undefined)) return undefined;

  const sections = partsOf(lines, (heading) => rankOf(labelOf(heading)) === 0);
  const read = sections.map((section) => readSection(section.lines));
  // A description or a note may repeat the heading. The tool's own list is the one that it has numbered.
  const own = read.findLast((each) => each.some(({ lead }) => NUMBER.test(lead))) ?? read[0] ?? [];
  const drafts = own.map((draft) => {
    const [label = "", number] = NUMBER.exec(draft.lead) ?? [];
    return { ...draft, id: number === undefined ? draft.id : `AC-${number}`, lead: draft.lead.slice(label.length) };
  });
  return {
    id: path.length > 0 ? (id ?? named)?.toLowerCase() : undefined,
    choice: { drafts, considered: sections.flatMap((section) => section.lines) },
  };
};
