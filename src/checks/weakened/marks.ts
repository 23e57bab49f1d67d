import { oneLine } from "../../system/text.ts";
import type { Language } from "../syntax/language.ts";
import { ancestorsOf, contains, isComment, lineOf, type Node } from "../syntax/nodes.ts";
import { withTree } from "../syntax/parse.ts";
import { testItems } from "../syntax/rust.ts";
import { SIGNS, type Sign } from "./signs.ts";
import { surplus } from "./surplus.ts";
import type { Source } from "./source.ts";
import type { Weakening } from "./weakening.ts";

interface Match {
  sign: Sign;
  text: string;
  at: number;
}

interface Mark {
  key: string;
  weakening: Weakening;
}

/** Suppressions and tampering that the head has and the base has not. One that only moved is not new. */
export async function newMarks(sources: readonly Source[]): Promise<Weakening[]> {
  if (!sources.some((source) => mayHaveGained(source))) return [];
  const gained: Mark[] = [];
  const lost: Mark[] = [];
  for (const source of sources) {
    const [before, after] = [await marksOf(source, source.before), await marksOf(source, source.after)];
    gained.push(...surplus(after, before, ({ key }) => key));
    lost.push(...surplus(before, after, ({ key }) => key));
  }
  return surplus(gained, lost, ({ key }) => key).map(({ weakening }) => weakening);
}

function matchesOf({ language, isTest }: { language: Language; isTest: boolean }, text: string | null): Match[] {
  // A Rust source file is both.
  const applies = ({ only }: Sign): boolean => !only || (only === "tests") === isTest || language === "rust";
  if (!text) return [];
  // matchAll copies its pattern on every call, and most files match none.
  return SIGNS[language]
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

const isText = ({ type }: Node): boolean => /string|^regex|^jsx_text$|^text_block$/.test(type);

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
    const inline = source.language === "rust" ? testItems(root) : [];
    const marks = new Map<number, Mark>();
    for (const { sign, text: matched, at } of matches) {
      const node = root.descendantForIndex(at, at + 1);
      if (!node) continue;
      const comment = [node, ...ancestorsOf(node)].find(isComment);
      // Python's tools read a directive anywhere in a comment. For the others it opens the comment.
      const placed = sign.inComment
        ? comment && (source.language === "python" || comment.startIndex === at)
        : isInCode(node);
      const inTest = source.isTest || inline.some(({ nodes }) => nodes.some((each) => contains(each, node)));
      if (!placed || (sign.only && (sign.only === "tests") !== inTest) || sign.when?.(node, matched, text) === false)
        continue;
      const summary = `${sign.says}: ${oneLine(matched, 80)}`;
      marks.set(at, {
        key: summary,
        weakening: { kind: sign.kind, path: source.path, line: lineOf(node), summary, inTest },
      });
    }
    return [...marks.values()];
  });
}
