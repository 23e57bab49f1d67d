import { posix } from "node:path";
import type { FileChange } from "../../git/trees.ts";
import { pathKind } from "../../scope/rules.ts";
import { surplus } from "../../system/surplus.ts";
import { inTicks } from "../../system/text.ts";
import { languageOf, withTrees } from "../../toolchains/all.ts";
import type { Exported } from "../../toolchains/syntax/exports.ts";
import { type Check, onDiff, type Problem } from "../check.ts";
import { generatedBy } from "../generated.ts";

// exports: the names and signatures that other code may use, and that the change removes or alters. It never fails.

const MOST_FILES = 200;
const LARGEST_FILE = 512 * 1024;

interface Sides {
  file: string;
  before: Exported[];
  after: Exported[];
}

async function sidesOf({ path, before, after }: FileChange): Promise<Sides[]> {
  const exportsOf = languageOf(path)?.exportsOf;
  if (!exportsOf || Math.max(before?.length ?? 0, after?.length ?? 0) > LARGEST_FILE) return [];
  return withTrees(path, [before ?? "", after ?? ""], ([old, now]) =>
    // A file that does not parse would seem to have lost its names.
    now.hasError && !old.hasError ? [] : [{ file: path, before: exportsOf(old), after: exportsOf(now) }],
  );
}

const shown = (code: string): string => inTicks(code, 200);

function changesIn({ file, before, after }: Sides, all: readonly Sides[]): Problem[] {
  const own = before.filter(({ isImported }) => !isImported);
  const lost = surplus(own, after, ({ name, signature }) => `${name} ${signature?.tokens ?? ""}`);
  const isGone = (name: string): boolean =>
    lost.some((each) => each.name === name) && !after.some((each) => each.name === name);
  return lost.flatMap(({ name, signature }): Problem[] => {
    const same = after.filter((each) => each.name === name);
    const now = same.find(
      (each) => !before.some((old) => old.signature?.tokens === each.signature?.tokens && old.name === name),
    );
    if (same.length > 0) {
      if (!signature || same.some((each) => !each.signature)) return [];
      const message = now?.signature ? `is now ${shown(now.signature.text)}` : "is gone";
      return [{ file, message: `${shown(signature.text)} ${message}.` }];
    }
    // A class that is gone stands for its methods. So does one that the file now only passes on.
    const owner = name.slice(0, Math.max(0, name.lastIndexOf(".")));
    const isPassedOn = !after.some((each) => each.name.startsWith(`${owner}.`));
    if (
      owner !== "" &&
      (isGone(owner) || (isPassedOn && all.some((each) => each.after.some((other) => other.name === name))))
    )
      return [];
    const home = all.find(
      (each) =>
        each.file !== file && surplus(each.after, each.before, (one) => one.name).some((one) => one.name === name),
    );
    // Go's files share their folder's names, and `export *` passes them on.
    const isStillThere = (other: string): boolean =>
      (file.endsWith(".go") && posix.dirname(other) === posix.dirname(file)) ||
      after.some((each) => each.name.startsWith("* from") && each.name.includes(posix.parse(other).name));
    if (home && isStillThere(home.file)) return [];
    return [{ file, message: `${shown(name)} ${home ? `has moved to ${shown(home.file)}` : "is gone"}.` }];
  });
}

export async function exportChanges(changes: readonly FileChange[]): Promise<Problem[]> {
  const all: Sides[] = [];
  for (const change of changes) all.push(...(await sidesOf(change)));
  return all.flatMap((sides) => changesIn(sides, all));
}

export const exportedNames: Check = {
  id: "exports",
  title: "Exported names",
  stage: "check",
  profiles: "code",
  judge: onDiff(async ({ config, paths }, diff) => {
    const kindOf = pathKind(paths);
    const isGenerated = generatedBy(config);
    const files = (await diff.differences()).filter(
      ({ path }) => languageOf(path)?.exportsOf && kindOf(path) === "code" && !isGenerated(path),
    );
    if (!files.some(({ before }) => before)) return { skipped: "no source file of the base has changed" };
    const notices = await exportChanges(await diff.texts(files.slice(0, MOST_FILES)));
    const unread = files.length > MOST_FILES ? `, in the first ${MOST_FILES} of ${files.length} files` : "";
    return { notices, summary: `${notices.length || "none"} gone or changed${unread}` };
  }),
};
