import { surplus } from "../../system/surplus.ts";
import { oneLine } from "../../system/text.ts";
import { withTree } from "../../toolchains/all.ts";
import { ancestorsOf, contains, isComment, lineOf, type Node } from "../../toolchains/syntax/nodes.ts";
import type { Sign } from "../../toolchains/syntax/signs.ts";
import type { Language } from "../../toolchains/toolchain.ts";
import type { Problem } from "../check.ts";
import type { Source } from "./source.ts";

interface Match {
  sign: Sign;
  text: string;
  at: number;
}

interface Mark {
  key: string;
  weakening: Problem;
}

/** Suppressions and tampering that the head has and the base has not. One that only moved is not new. */
export async function newMarks(sources: readonly Source[]): Promise<Problem[]> {
  if (!sources.some((source) => mayHaveGained(source))) return [];
  const gained: Mark[] = [];
  const lost: Mark[] = [];
  for (const source of sources) {
    const before = await marksOf(source, source.before);
    const after = await marksOf(source, source.after);
    gained.push(...surplus(after, before, ({ key }) => key));
    lost.push(...surplus(before, after, ({ key }) => key));
  }
  return surplus(gained, lost, ({ key }) => key).map(({ weakening }) => weakening);
}

function matchesOf({ language, isTest }: { language: Language; isTest: boolean }, text: string | null): Match[] {
  // A file with inline tests is both.
  const applies = ({ only }: Sign): boolean => !only || (only === "tests") === isTest || !!language.inlineTests;
  if (!text) return [];
  // matchAll copies its pattern on every call, and most files match none.
  return language.signs
    .filter((sign) => applies(sign) && sign.needs?.test(text) !== false && text.search(sign.pattern) !== -1)
    .flatMap((sign) => [...text.matchAll(sign.pattern)].map((match) => ({ sign, text: match[0], at: match.index })));
}

/** Decided without the parser. A sign with a condition can come true through a change next to it. */
function mayHaveGained(source: Source): boolean {
  const after = matchesOf(source, source.after);
  if (after.length === 0) return false;
  const lineAround = (text: string) => (match: Match) =>
    text
      .slice(Math.max(0, match.at - 20), match.at + match.text.length)
      .split("\n")
      .at(-1) ?? "";
  const keys = matchesOf(source, source.before).map(lineAround(source.before ?? ""));
  return (
    after.some(({ sign }) => sign.when) || surplus(after.map(lineAround(source.after ?? "")), keys, String).length > 0
  );
}

const isText = ({ type }: Node): boolean => /string|heredoc|^regex|^jsx_text$|^text_block$/.test(type);

function isInCode(node: Node): boolean {
  const enclosing = [node, ...ancestorsOf(node)].find(
    (each) => isText(each) || isComment(each) || /^(?:template_substitution|interpolation)$/.test(each.type),
  );
  return enclosing === undefined || !(isText(enclosing) || isComment(enclosing));
}

async function marksOf(source: Source, text: string | null): Promise<Mark[]> {
  const matches = matchesOf(source, text);
  if (text === null || matches.length === 0) return [];
  return withTree(source.path, text, (root) => {
    const inline = source.language.inlineTests?.nodes(root) ?? [];
    const marks = new Map<number, Mark>();
    for (const { sign, text: matched, at } of matches) {
      const node = root.descendantForIndex(at, at + 1);
      if (!node) continue;
      const comment = [node, ...ancestorsOf(node)].find(isComment);
      const placed = sign.inComment
        ? comment && (sign.inComment === "anywhere" || comment.startIndex === at)
        : isInCode(node);
      const inTest = source.isTest || inline.some((each) => contains(each, node));
      if (!placed || (sign.only && (sign.only === "tests") !== inTest) || sign.when?.(node, matched, text) === false)
        continue;
      const message = `${sign.says}: ${oneLine(matched, 80)}`;
      marks.set(at, {
        key: message,
        weakening: { kind: sign.kind, file: source.path, line: lineOf(node), message, area: inTest ? "tests" : "code" },
      });
    }
    return [...marks.values()];
  });
}
