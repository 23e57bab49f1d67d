import type { FileChange } from "../../git/trees.ts";
import { diffManifest, isDependency, type KeyChange, type ManifestDiff, within } from "../../scope/manifest-diff.ts";
import { decidesTestRuns } from "../../scope/protected.ts";
import { PathRules, type Rules } from "../../scope/rules.ts";
import { isTestRequirements, languageOf, lockOwner, locks, manifestOf } from "../../toolchains/all.ts";
import { copied, valueAt } from "../../toolchains/manifests/data.ts";
import type { Manifest } from "../../toolchains/manifests/manifest.ts";

interface Overlay {
  /** Taken as the head has them, deletions too. */
  fromHead: string[];
  /** Files of the base with the head's test part put in. */
  grafted: { path: string; text: string }[];
}

interface ChangedManifest extends ManifestDiff {
  change: FileChange;
  file: Manifest;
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
  const mixed = change.paths.filter((path) => !whole(path) && (languageOf(path)?.inlineTests ?? manifestOf(path)));
  const needsImports = mixed.some((path) => manifestOf(path)?.isImported);
  const others = change.paths.filter((path) => lockOwner(path)?.lockIsSet ?? (needsImports && rules.isTest(path)));
  if (mixed.length === 0) return { fromHead, grafted: [] };

  const changes = await change.read([...mixed, ...others]);
  const manifests = await readManifests(changes, rules);
  const lockFiles = change.paths.filter(
    (lock) =>
      !whole(lock) && manifests.some(({ change, wanted }) => locks(lock, change.path) && wanted.some(isDependency)),
  );
  const result: Overlay = { fromHead, grafted: await graftedTests(changes.filter(({ path }) => mixed.includes(path))) };
  for (const manifest of manifests) {
    await graftManifest(
      manifest,
      lockFiles.some((lock) => locks(lock, manifest.change.path)),
      result,
    );
  }
  for (const path of lockFiles) {
    const sums = changes.find((each) => each.path === path);
    // The base still needs the lines that the head has dropped.
    if (sums) result.grafted.push({ path, text: union(sums.before ?? "", sums.after ?? "") });
    else result.fromHead.push(path);
  }
  return result;
}

function union(...texts: string[]): string {
  return `${[...new Set(texts.flatMap((text) => text.split("\n")))].filter(Boolean).sort().join("\n")}\n`;
}

async function graftedTests(changes: FileChange[]): Promise<Overlay["grafted"]> {
  const grafted = [];
  for (const change of changes) {
    const { path, before, after } = change;
    const inline = languageOf(path)?.inlineTests;
    // A new file is in no module of the base, so its tests cannot run there.
    if (before === null || after === null || !inline?.mayHold(before + after)) continue;
    const base = await inline.split(before);
    const head = await inline.split(after);
    if (base.tests.join("\n") !== head.tests.join("\n"))
      grafted.push({ path, text: await inline.graft(before, after) });
  }
  return grafted;
}

async function readManifests(changes: FileChange[], rules: PathRules): Promise<ChangedManifest[]> {
  const tests = changes.filter(({ path }) => rules.isTest(path));
  const manifests: ChangedManifest[] = [];
  for (const change of changes) {
    const file = tests.includes(change) ? undefined : manifestOf(change.path);
    // One that does not parse on the head fails there, and has nothing to give to the base.
    const diff = file && (await diffManifest(file, change).catch(() => undefined));
    if (!file || !diff) continue;
    const isAllowed = (key: string): boolean =>
      rules.isAllowed(change.path) || rules.allowedKeys(change.path).some((each) => within(key, each));
    const wanted = diff.changes.filter(({ keys, part, removed }) => {
      if (part === "runner") return !isAllowed(keys.join("."));
      if (part !== "test-dependency" || removed) return false;
      const { isImported } = file;
      return (
        !isImported ||
        (valueAt(diff.before, keys) === undefined && tests.some(({ after }) => isImported(keys, after ?? "")))
      );
    });
    manifests.push({ ...diff, change, file, wanted });
  }
  return manifests;
}

async function graftManifest(manifest: ChangedManifest, withHeadsLock: boolean, into: Overlay): Promise<void> {
  const { change, file, wanted, changes, before, after } = manifest;
  // A frozen install wants the manifest to agree with the lock file, in the other dependencies too.
  // Where the tests' dependencies are not listed apart, a new one may need newer versions of the others.
  const dragged = file.isImported
    ? changes.filter(({ part, removed }) => wanted.length > 0 && part === "test-dependency" && !removed)
    : changes.filter((each) => withHeadsLock && isDependency(each));
  const taken = [...wanted, ...dragged];
  if (change.after === null) return;
  if (change.before === null && file.whenNew === "copy" && withHeadsLock) into.fromHead.push(change.path);
  else if (taken.length === 0) return;
  else if (!file.format.print || (change.before === null && file.whenNew === "copy")) into.fromHead.push(change.path);
  else if (change.before !== null || file.whenNew === "graft") {
    const data = taken.reduce((target, { keys }) => copied(target, after, keys), before);
    into.grafted.push({ path: change.path, text: await file.format.print(data) });
  }
}
