import { decidesTestRuns } from "./built-in.ts";
import type { FileChange } from "./change.ts";
import { graftTests, mayHoldTests, partsOf } from "./inline-tests.ts";
import { PathRules, type Rules } from "./rules.ts";
import { copied, valueAt } from "./shared/data.ts";
import { diffShared, isDependency, within, type KeyChange, type SharedDiff } from "./shared/diff.ts";
import { isTestRequirements, lockOf, locks, sharedFile, type SharedFile } from "./shared/files.ts";

export interface Overlay {
  /** Taken as the head has them, deletions too. */
  fromHead: string[];
  /** Files of the base with the head's test part put in. */
  grafted: { path: string; text: string }[];
}

interface Manifest extends SharedDiff {
  change: FileChange;
  file: SharedFile;
  /** The changes that the base needs to run the head's tests as the head runs them. */
  wanted: KeyChange[];
}

/** What turns the merge base into "the merge base with the head's test files". `paths` differ between the two. */
export async function overlay(change: {
  paths: string[];
  rules: Rules;
  read: (paths: string[]) => Promise<FileChange[]>;
}): Promise<Overlay> {
  const rules = PathRules.of(change.rules);
  // On a branch that somebody else wrote, a rigged runner must act on both sides alike.
  const whole = (path: string): boolean =>
    rules.isTest(path) || isTestRequirements(path) || decidesTestRuns(rules.protection(path));
  const fromHead = change.paths.filter(whole);
  const mixed = change.paths.filter((path) => !whole(path) && (path.endsWith(".rs") || sharedFile(path)));
  // Only the imports of Go's tests tell which requirements are theirs.
  const goFiles = mixed.some((path) => sharedFile(path)?.stack === "go")
    ? change.paths.filter((path) => lockOf(path) === "go" || (path.endsWith(".go") && rules.isTest(path)))
    : [];
  if (mixed.length === 0) return { fromHead, grafted: [] };

  const changes = await change.read([...mixed, ...goFiles]);
  const manifests = await readManifests(changes, rules);
  const lockFiles = change.paths.filter(
    (lock) =>
      !whole(lock) && manifests.some(({ change, wanted }) => locks(lock, change.path) && wanted.some(isDependency)),
  );
  const result: Overlay = { fromHead, grafted: await inlineTests(changes) };
  for (const manifest of manifests) {
    await graftManifest(
      manifest,
      lockFiles.some((lock) => locks(lock, manifest.change.path)),
      result,
    );
  }
  for (const path of lockFiles) {
    const sums = changes.find((each) => each.path === path);
    // go.sum is a set of lines, and the base still needs those that the head has dropped.
    if (sums) result.grafted.push({ path, text: union(sums.before ?? "", sums.after ?? "") });
    else result.fromHead.push(path);
  }
  return result;
}

function union(...texts: string[]): string {
  return `${[...new Set(texts.flatMap((text) => text.split("\n")))].filter(Boolean).sort().join("\n")}\n`;
}

async function inlineTests(changes: FileChange[]): Promise<Overlay["grafted"]> {
  const grafted = [];
  for (const change of changes) {
    const { path, before, after } = change;
    // A new file is in no module of the base, so its tests cannot run there.
    if (!path.endsWith(".rs") || before === null || after === null || !mayHoldTests(change)) continue;
    const [base, head] = [await partsOf(path, before), await partsOf(path, after)];
    if (base.tests.join("\n") !== head.tests.join("\n"))
      grafted.push({ path, text: await graftTests(path, before, after) });
  }
  return grafted;
}

async function readManifests(changes: FileChange[], rules: PathRules): Promise<Manifest[]> {
  const goTests = changes.filter(({ path }) => path.endsWith(".go"));
  const goTestsImport = (module: string): boolean =>
    goTests.some(({ after }) => [`"${module}"`, `"${module}/`].some((name) => after?.includes(name)));

  const manifests: Manifest[] = [];
  for (const change of changes) {
    const file = sharedFile(change.path);
    // One that does not parse on the head fails there, and has nothing to give to the base.
    const diff = file && (await diffShared(file, change).catch(() => undefined));
    if (!file || !diff) continue;
    const isAllowed = (key: string): boolean =>
      rules.isAllowed(change.path) || rules.allowedKeys(change.path).some((each) => within(key, each));
    const wanted = diff.changes.filter(({ keys, part, removed }) => {
      if (part === "runner") return !isAllowed(keys.join("."));
      if (part !== "test-dependency" || removed) return false;
      return file.stack !== "go" || (goTestsImport(keys[1] ?? "") && !hasRequirement(diff, keys[1] ?? ""));
    });
    manifests.push({ ...diff, change, file, wanted });
  }
  return manifests;
}

const hasRequirement = ({ before }: SharedDiff, module: string): boolean =>
  valueAt(before, ["require", module]) !== undefined;

async function graftManifest(manifest: Manifest, withHeadsLock: boolean, into: Overlay): Promise<void> {
  const { change, file, wanted, changes, before, after } = manifest;
  // A frozen install wants the manifest to agree with the lock file, in the other dependencies too.
  // Go's new requirement may need newer versions of others, and it tolerates those that nothing uses.
  const dragged =
    file.stack === "go"
      ? changes.filter(({ part, removed }) => wanted.length > 0 && part === "test-dependency" && !removed)
      : changes.filter((each) => withHeadsLock && isDependency(each));
  const taken = [...wanted, ...dragged];
  if (change.after === null) return;
  if (change.before === null && file.stack === "npm" && withHeadsLock) into.fromHead.push(change.path);
  else if (taken.length === 0) return;
  else if (!file.format.print || (change.before === null && file.stack === "npm")) into.fromHead.push(change.path);
  else if (change.before !== null || file.stack === "python") {
    const data = taken.reduce((target, { keys }) => copied(target, after, keys), before);
    into.grafted.push({ path: change.path, text: await file.format.print(data) });
  }
}
