import type { FileChange } from "../../git/trees.ts";
import { oneLine, plural } from "../../system/text.ts";
import { languageOf, withTrees } from "../../toolchains/all.ts";
import type { Problem } from "../check.ts";
import { removedLines } from "../lines.ts";

/** A name on a line of its own is a part of a list of imports. */
const SAYS_NOTHING = /^(?:\/\/|# |\/?\*)|^(?:[a-z_]\w*,|\W*)$/i;

/** Block comments, docstrings, and imports of several lines. */
const PROSE =
  /^[ \t]*\/\*[^]*?\*\/|(?<=(?<![^])|:[ \t]*\n)[ \t]*r?("""|\x27{3})[^]*?\1|^(?:from \S+ )?import [^;\n]*[({]\n[^]*?^[)}].*/gm;

/** A line that was only moved, or laid out anew, is still found in the file. */
const squeezed = (text: string): string =>
  text
    .replace(/[\s;]+/g, "")
    .replace(/,(?=[)\]}])/g, "")
    .replaceAll("'", '"');

/** The inline tests of these source files, as if they were files of their own. */
export async function inlineTestsIn(sources: readonly FileChange[]): Promise<FileChange[]> {
  const found = [];
  for (const { path, before, after } of sources) {
    const inline = languageOf(path)?.inlineTests;
    if (before === null || after === null || !inline?.mayHold(before)) continue;
    const [old, now] = await withTrees(path, [before, after], (roots) =>
      roots.map((root) =>
        inline
          .nodes(root)
          .map(({ text }) => text)
          .join("\n"),
      ),
    );
    found.push({ path, before: old ?? "", after: now ?? "" });
  }
  return found;
}

/** Test files, snapshots and test data of the base that lose lines: a new expected value, or a row less in a table. */
export function editedTests(tests: readonly FileChange[]): Problem[] {
  return tests.flatMap((test): Problem[] => {
    const { path, before, after } = test;
    if (before === null) return [];
    if (after === null)
      return [{ kind: "edited-test", file: path, message: "this file of the tests is moved or gone" }];
    const remaining = squeezed(after);
    const lost = removedLines({ path, before: before.replace(PROSE, ""), after }).filter(
      ({ text }) => !SAYS_NOTHING.test(text) && !remaining.includes(squeezed(text)),
    );
    const [first] = lost;
    if (!first) return [];
    const message = `changes or drops ${plural(lost.length, "line")} of the base's tests, starting with: ${oneLine(first.text, 100)}`;
    return [{ kind: "edited-test", file: path, message }];
  });
}
