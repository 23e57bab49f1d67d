// A link into another tree makes a test pass or fail by that tree's code.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { isInside, isLink, linkTarget, resolved } from "../../system/files.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";
import { counterpart, treeFinder } from "./places.ts";

const SETTINGS_FILE = /(^|\.)env(rc)?(\.(?![cm]?[jt]s$|py$)[\w.-]+)?$/;

function* linksIn(folder: string): Generator<string> {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // What gantry cannot read, such as a container's data, no test can read either.
    return;
  }
  for (const entry of entries) {
    if (entry.isSymbolicLink()) yield path.join(folder, entry.name);
    else if (entry.isDirectory()) yield* linksIn(path.join(folder, entry.name));
  }
}

function linksAt(file: string): string[] {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return stats?.isSymbolicLink() ? [file] : stats?.isDirectory() ? [...linksIn(file)] : [];
}

const targetOf = (link: string): string => resolved(linkTarget(link));

/** Where those of `paths` that are links lead, if that is outside the copy. */
export function linksOut(copy: Copy, paths: readonly string[]): string[] {
  return paths
    .map((file) => path.resolve(copy.folder, file))
    .filter(isLink)
    .map(linkTarget)
    .filter((target) => !isInside(copy.folder, target));
}

function leadsOut(link: string, target: string): UserError {
  return new UserError(`${link} is a link to ${target}`, {
    why: "tests would use the files of that tree in place of their own",
    fix: "install dependencies in worktree.setup (such as `npm ci`), and list other files in worktree.copy, with no link to your checkout",
  });
}

/** Points the links among `paths` that lead into another tree at the copy's own files. Throws if it has none such. */
export function confineLinks(workspace: Workspace, copy: Copy, paths: readonly string[]): void {
  const treeOf = treeFinder(workspace);
  for (const link of paths.flatMap((file) => linksAt(path.resolve(copy.folder, file)))) {
    const target = targetOf(link);
    if (isInside(copy.folder, target) || isInside(copy.meta, target)) continue;
    const name = path.relative(copy.folder, link);

    if (path.basename(name) === "node_modules") {
      // Packages from a registry are the same for every tree. A workspace link among them is not, and is not ours to change.
      const inner = linksAt(target).find((each) => !isInside(target, targetOf(each)) && treeOf(targetOf(each)));
      if (inner !== undefined) throw leadsOut(path.join(name, path.relative(target, inner)), targetOf(inner));
      continue;
    }
    const tree = treeOf(target);
    if (tree === undefined) continue;
    const own = counterpart(target, tree, copy.folder);
    // A workspace package that this tree lacks must be missing here too.
    const isThere = fs.existsSync(own) || name.split(path.sep).includes("node_modules");
    if (isThere && !isInside(link, own) && isInside(copy.folder, resolved(own))) {
      fs.unlinkSync(link);
      fs.symlinkSync(path.relative(path.dirname(link), own) || ".", link);
    } else if (!SETTINGS_FILE.test(path.basename(target))) throw leadsOut(name, target);
  }
}
