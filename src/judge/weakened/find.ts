import { posix } from "node:path";
import type { FileChange } from "../../git/trees.ts";
import { clip } from "../../system/text.ts";
import { languageOf, withTree } from "../../toolchains/all.ts";
import { findAll } from "../../toolchains/syntax/nodes.ts";
import type { Problem } from "../check.ts";
import { removedLines } from "../lines.ts";
import { weakenedTests } from "./compare.ts";
import { inventory } from "./inventory.ts";
import { newMarks } from "./marks.ts";
import type { Source } from "./source.ts";

/** Programming languages for which gantry has no grammar. */
const UNREAD_CODE =
  /\.(?:sh|bash|zsh|bats|kts?|scala|groovy|swift|mm?|exs?|erl|lua|p[lm]|t|r|jl|dart|clj[sc]?|hs|ml|fs|vb|zig|nim|cr|elm|coffee|vue|svelte|ps1|tcl|feature|robot)$/i;
const NAMED_AS_TEST = /(?:^|[._-])(?:tests?|spec)[._-]|[a-z](?:Tests?|Spec)\./;
const NO_TEST =
  /(?:^|\/)(?:(?:__)?(?:fixtures|snapshots)(?:__)?|test[-_]?data)\/|\.(?:snap|snapshot|golden|json|txt|ya?ml|xml|csv|md|html)$|(?:helper|util|setup|support|common)s?\.\w+$/i;

const isUnreadCode = ({ path, before, after }: FileChange): boolean =>
  !languageOf(path) && (UNREAD_CODE.test(path) || (!posix.extname(path) && (after ?? before ?? "").startsWith("#!")));

/** Whether the checks here have any use for a file's text. */
export const mayBeCode = (path: string): boolean =>
  !!languageOf(path) || UNREAD_CODE.test(path) || !posix.extname(path);

/** Test files that are gone, and in which no parser has found the tests. */
async function deletedFiles(changes: FileChange[], isTest: (path: string) => boolean): Promise<Problem[]> {
  const added = changes.filter(({ path, before }) => before === null && isTest(path));
  const found: Problem[] = [];
  for (const change of changes) {
    const { path, before, after } = change;
    if (after !== null || !before?.trim() || !isTest(path) || NO_TEST.test(path)) continue;
    if (!NAMED_AS_TEST.test(posix.basename(path)) && !isUnreadCode(change)) continue;
    const language = languageOf(path);
    if (language && (await inventory({ ...change, language, isTest: true }, before, ""))[0].length > 0) continue;
    const hasMoved = added.some(
      (each) =>
        posix.extname(each.path) === posix.extname(path) &&
        removedLines({ path, before, after: each.after }).length === 0,
    );
    if (!hasMoved)
      found.push({
        kind: "deleted",
        file: path,
        area: "tests",
        message: "the file is gone, and its tests can no longer run",
      });
  }
  return found;
}

/** The ways in which the head checks less than the base did. New files with no telltale word need no parser. */
export async function findWeakenings(changes: FileChange[], isTest: (path: string) => boolean): Promise<Problem[]> {
  const sources = changes.flatMap((change): Source[] => {
    const language = languageOf(change.path);
    return language ? [{ ...change, language, isTest: isTest(change.path) }] : [];
  });
  return [...(await weakenedTests(sources)), ...(await deletedFiles(changes, isTest)), ...(await newMarks(sources))];
}

async function whyUnread(change: FileChange, isTest: boolean): Promise<string | undefined> {
  const { path, before, after } = change;
  if (after === null) return undefined;
  if (isUnreadCode(change)) return "gantry has no grammar for it";
  if (!languageOf(path)) return undefined;
  if (after === "" && before) return "it is now empty, binary or over 16 MB";
  if (!isTest || before === null || after.startsWith(before)) return undefined;
  return (await withTree(path, after, (root) => findAll(root, ["ERROR"]).length > 0))
    ? "a part of it does not parse"
    : undefined;
}

/** The changed code in which a weakening would go unseen. */
export async function notAnalysed(changes: FileChange[], isTest: (path: string) => boolean): Promise<Problem[]> {
  const byReason = new Map<string, string[]>();
  for (const change of changes) {
    const why = await whyUnread(change, isTest(change.path));
    if (why !== undefined) byReason.set(why, [...(byReason.get(why) ?? []), change.path]);
  }
  return [...byReason].map(([why, [file, ...others]]) => {
    const likewise = others.length === 0 ? "" : `. Nor was ${clip(others.join(", "), 500)}`;
    return {
      kind: "not-analysed",
      file,
      message: `it was not analysed for weakened tests or checks, since ${why}${likewise}`,
    };
  });
}
