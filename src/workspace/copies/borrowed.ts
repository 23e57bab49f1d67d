// A copy can use the packages that are installed in the user's checkout. The sandbox lets it read those, and no more.
import fs from "node:fs";
import path from "node:path";
import { checkoutFiles, type Repo } from "../../git/repo.ts";
import { isInside, linkTarget, listFolder, resolved } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";
import { TOOLCHAINS } from "../../toolchains/all.ts";
import type { Installed } from "../../toolchains/toolchain.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";
import { counterpart } from "./places.ts";
import { adoptVirtualEnvs } from "./python.ts";

const LARGEST_COPIED = 64 * 1024;

export const installedIn = (folder: string): Installed | undefined =>
  TOOLCHAINS.find(({ installed }) => installed?.folder.test(path.basename(folder)))?.installed;

/** The checkout's untracked folders of packages, from its root. */
export async function installedFolders(repo: Repo): Promise<string[]> {
  return (await checkoutFiles(repo.git, "--others", "--directory"))
    .map((entry) => entry.replace(/\/$/, ""))
    .filter((entry) => installedIn(entry) && listFolder(path.join(repo.root, entry)).length > 0);
}

/** What changes when a package is installed or removed there. Tools' caches do not count. */
export function installedStamps(repo: Repo, folders: readonly string[]): unknown[] {
  const stampsIn = (folder: string, installed: Installed | undefined, below: string): unknown[] =>
    listFolder(path.join(repo.root, folder, below))
      .map((name) => path.join(below, name))
      .filter((inner) => !installed?.caches?.test(inner))
      .map((inner) =>
        installed?.leadsBack(inner)
          ? stampsIn(folder, installed, inner)
          : [inner, fs.lstatSync(path.join(repo.root, folder, inner), { throwIfNoEntry: false })?.ctimeMs],
      );
  return folders.map((folder) => [folder, stampsIn(folder, installedIn(folder), "")]);
}

/** Whether this path among the packages is there, and is more than a link to the project's own code. */
export function isInstalledCopy({ repo, settings }: Workspace, file: string): boolean {
  const real = resolved(path.join(repo.root, file));
  const isPackage = settings.borrowed?.some((folder) => isInside(resolved(path.join(repo.root, folder)), real));
  return fs.existsSync(real) && (isPackage === true || !isInside(repo.root, real));
}

/**
 * The copy's folder is its own, and holds a link to each package. A link to the folder itself would have workspace
 * packages load from the checkout, and leave tools no place for their caches.
 */
function linkInto(repo: Repo, copy: Copy, folder: string, installed: Installed, below = ""): void {
  const from = path.join(repo.root, folder, below);
  const to = path.join(copy.folder, folder, below);
  fs.mkdirSync(to);
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const inner = path.join(below, entry.name);
    const theirs = path.join(from, entry.name);
    const own = path.join(to, entry.name);
    if (installed.caches?.test(inner)) continue;
    if (entry.isSymbolicLink()) {
      const target = linkTarget(theirs);
      fs.symlinkSync(isInside(repo.root, target) ? counterpart(target, repo.root, copy.folder) : target, own);
    } else if (entry.isDirectory() && installed.leadsBack(inner)) linkInto(repo, copy, folder, installed, inner);
    else if (entry.isFile() && fs.statSync(theirs).size <= LARGEST_COPIED) fs.copyFileSync(theirs, own);
    else fs.symlinkSync(resolved(theirs), own);
  }
}

/** Made anew for each command, so that nothing which one leaves there reaches the next. */
export function borrowPackages(workspace: Workspace, copy: Copy): void {
  const made = (workspace.settings.borrowed ?? []).flatMap((folder) => {
    const installed = installedIn(folder);
    const own = path.join(copy.folder, folder);
    const parent = path.dirname(own);
    // Through a link that the tree has in a folder's place, gantry would write anywhere.
    if (!installed || !fs.existsSync(parent) || resolved(parent) !== parent) return [];
    removeTree(own);
    linkInto(workspace.repo, copy, folder, installed);
    return folder;
  });
  if (made.length === 0) return;
  const markers = made.map((folder) => `${folder}/pyvenv.cfg`);
  adoptVirtualEnvs(
    workspace,
    copy,
    markers.filter((file) => fs.existsSync(path.join(copy.folder, file))),
  );
  copy.remember({ made: [...new Set([...copy.memo.made, ...made.map((folder) => `${folder}/`)])] });
}
