// The test setup is what decides how every test runs: the runner's settings, the scripts that start it, and files that it loads unasked.
import type { FileChange } from "../../git/trees.ts";
import { diffManifest, isDependency, within } from "../../scope/manifest-diff.ts";
import { decidesTestRuns } from "../../scope/protected.ts";
import { PathRules, type Rules } from "../../scope/rules.ts";
import { anywhere } from "../../system/globs.ts";
import { surplus } from "../../system/surplus.ts";
import { anyPattern, fromAll, languageOf, manifestOf } from "../../toolchains/all.ts";
import { copied } from "../../toolchains/manifests/data.ts";
import { addedLines, removedLines } from "../lines.ts";

export interface SetupChange {
  path: string;
  /** The changed keys, in a file that is not the test setup's alone. */
  keys: string[];
  /** The head's file with those keys as the base has them. Without it, the base's whole file undoes the change. */
  undone?: string;
}

const isLoadedUnasked = anywhere(fromAll(({ loadedUnasked }) => loadedUnasked));
const isBuildFile = anywhere(fromAll(({ scripts }) => scripts));
const TEST_SCRIPT =
  /(?:^|\/)(?:(?:scripts?|bin|tools|ci)\/(?:run[-_]?)?(?:tests?|check|ci)(?:[-_.][^/]*)?|run[-_]?tests?(?:\.\w+)?|tests?\.sh)$/i;

/** Such a file may start the tests. It is not protected, since it builds the code as well. */
export const isScript = (path: string): boolean => isBuildFile(path) || TEST_SCRIPT.test(path);

/** What a test file does as it loads, or around all tests, reaches the other files that share its process. */
const REACHES_OTHERS = anyPattern("actsOnOthers");

function actsOnOthers(change: FileChange): boolean {
  if (isLoadedUnasked(change.path)) return (change.before ?? "").trim() !== (change.after ?? "").trim();
  if (!isTestFile(change.path)) return false;
  const lines = (change.after ?? "").split("\n");
  // Only a line that is not indented runs as the file loads.
  return addedLines(change).some(
    ({ text, number }) => REACHES_OTHERS.test(text) && lines[number - 1]?.startsWith(text),
  );
}

/** Whether the head has only added to a test file, so that the base's version of it should still pass. */
export function onlyGrew(change: FileChange): boolean {
  const words = (text: string | null): string[] => text?.match(/\w+/g) ?? [];
  return removedLines(change).length === 0 && surplus(words(change.before), words(change.after), String).length === 0;
}

export const isTestFile = (path: string): boolean => languageOf(path)?.tests.isCollected(path) ?? false;

/** The changes to the test setup that no person has allowed. */
export async function setupChanges(change: {
  paths: string[];
  rules: Rules;
  read: (paths: string[]) => Promise<FileChange[]>;
}): Promise<SetupChange[]> {
  const rules = PathRules.of(change.rules);
  const paths = change.paths.filter((path) => !rules.isAllowed(path));
  const settings = paths.filter((path) => decidesTestRuns(rules.protection(path)) || isScript(path));
  const others = paths.filter((path) => !settings.includes(path) && (rules.isTest(path) || manifestOf(path)));
  const found: SetupChange[] = settings.map((path) => ({ path, keys: [] }));
  for (const each of others.length > 0 ? await change.read(others) : []) {
    if (!rules.isTest(each.path)) found.push(...(await inManifest(each, rules)));
    else if (actsOnOthers(each)) found.push({ path: each.path, keys: [] });
  }
  return found;
}

async function inManifest(change: FileChange, rules: PathRules): Promise<SetupChange[]> {
  const file = manifestOf(change.path);
  // A package that is gone has no tests left to run, and a file that does not parse fails by itself.
  const diff = file && change.after !== null && (await diffManifest(file, change).catch(() => undefined));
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
