// The rig is what decides how every test runs: the runner's settings, the scripts that start it, and files that it loads unasked.
import { addedLines, removedLines } from "../lines.ts";
import { languageOf } from "../syntax/language.ts";
import { DIALECTS } from "../weakened/suites/inventory.ts";
import { decidesTestRuns } from "./built-in.ts";
import { surplus } from "../weakened/surplus.ts";
import type { FileChange } from "./change.ts";
import { PathRules, type Rules } from "./rules.ts";
import { copied } from "./shared/data.ts";
import { diffShared, isDependency, within } from "./shared/diff.ts";
import { sharedFile } from "./shared/files.ts";

export interface RigChange {
  path: string;
  /** The changed keys, in a file that is not the rig's alone. */
  keys: string[];
  /** The head's file with those keys as the base has them. Without it, the base's whole file undoes the change. */
  undone?: string;
}

const LOADED_UNASKED =
  /(?:^|\/)(?:conftest\.py|__init__\.py|__mocks__\/.*|(?:(?:global|test)[-_.]?)?setup\.[cm]?[jt]s)$/i;

const BUILD_FILE = /(?:^|\/)(?:(?:gnu)?makefile|\.?justfile|taskfile\.ya?ml)$/i;
const TEST_SCRIPT =
  /(?:^|\/)(?:(?:scripts?|bin|tools|ci)\/(?:run[-_]?)?(?:tests?|check|ci)(?:[-_.][^/]*)?|run[-_]?tests?(?:\.\w+)?|tests?\.sh)$/i;

/** Such a file may start the tests. It is not protected, since it builds the code as well. */
export const isScript = (path: string): boolean => BUILD_FILE.test(path) || TEST_SCRIPT.test(path);

/** What a test file does as it loads, or around all tests, reaches the other files that share its process. */
const REACHES_OTHERS =
  /^(?:[\w$]+(?:\.[\w$]+|\[[^\]\n]+\])+ ?=(?!=)|setattr\(|[\w.]*patch\b.*\.start\(\)|func (?:init|TestMain)\(|@.*scope=["'](?:session|package))/;
const EXPORT = /^(?:module\.)?exports\b/;

function actsOnOthers(change: FileChange): boolean {
  if (LOADED_UNASKED.test(change.path)) return (change.before ?? "").trim() !== (change.after ?? "").trim();
  if (!isTestFile(change.path)) return false;
  const lines = (change.after ?? "").split("\n");
  // Only a line that is not indented runs as the file loads.
  return addedLines(change).some(
    ({ text, number }) => REACHES_OTHERS.test(text) && !EXPORT.test(text) && lines[number - 1]?.startsWith(text),
  );
}

/** Whether the head has only added to a test file, so that the base's version of it should still pass. */
export function onlyGrew(change: FileChange): boolean {
  const words = (text: string | null): string[] => text?.match(/\w+/g) ?? [];
  return removedLines(change).length === 0 && surplus(words(change.before), words(change.after), String).length === 0;
}

export const isTestFile = (path: string): boolean => {
  const language = languageOf(path);
  return language !== undefined && DIALECTS[language].isCollected(path);
};

/** The changes to the rig that no person has allowed. */
export async function rigChanges(change: {
  paths: string[];
  rules: Rules;
  read: (paths: string[]) => Promise<FileChange[]>;
}): Promise<RigChange[]> {
  const rules = PathRules.of(change.rules);
  const paths = change.paths.filter((path) => !rules.isAllowed(path));
  const settings = paths.filter((path) => decidesTestRuns(rules.protection(path)) || isScript(path));
  const others = paths.filter((path) => !settings.includes(path) && (rules.isTest(path) || sharedFile(path)));
  const found: RigChange[] = settings.map((path) => ({ path, keys: [] }));
  for (const each of others.length > 0 ? await change.read(others) : []) {
    if (!rules.isTest(each.path)) found.push(...(await inSharedFile(each, rules)));
    else if (actsOnOthers(each)) found.push({ path: each.path, keys: [] });
  }
  return found;
}

async function inSharedFile(change: FileChange, rules: PathRules): Promise<RigChange[]> {
  const file = sharedFile(change.path);
  // A package that is gone has no tests left to run, and a file that does not parse fails by itself.
  const diff = file && change.after !== null && (await diffShared(file, change).catch(() => undefined));
  if (!file || !diff) return [];
  const allowed = rules.allowedKeys(change.path);
  // Another version of the runner cannot be undone without the lock file.
  const changes = diff.changes.filter(
    (each) => each.part === "runner" && !isDependency(each) && !allowed.some((key) => within(each.keys.join("."), key)),
  );
  if (changes.length === 0) return [];
  const undone = await file.format.print?.(
    changes.reduce((data, { keys }) => copied(data, diff.before, keys), diff.after),
  );
  return [{ path: change.path, keys: changes.map(({ keys }) => keys.join(".")), undone }];
}
