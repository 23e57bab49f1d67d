import fs from "node:fs";
import os from "node:os";
import path, { posix } from "node:path";
import { Diff } from "../../git/diff.ts";
import type { Repo } from "../../git/repo.ts";
import { compare, listTree, readTexts } from "../../git/trees.ts";
import { anywhere } from "../../system/globs.ts";
import { removeTree } from "../../system/remove.ts";
import { fromAll } from "../../toolchains/all.ts";
import type { Copy } from "./copy.ts";

// Which of a project's files a command has read, by their access times. That works for any tool and any script.

export interface Reads {
  /** The tree that it ran on. */
  tree: string;
  /** Absent where that cannot be told, and where it asked git about the project. Then all of the tree counts. */
  paths?: string[];
  /** The file system can copy a file without reading it. */
  clones?: boolean;
}

const LONG_AGO = 86_400;
/** Every call of git reads these, as when a package only installs a hook. Any other file tells it of the project. */
const TELLING_GIT_FILES = [".git/index", ".git/objects/info/alternates"];

function setBack(file: string): number | undefined {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  fs.lutimesSync(file, LONG_AGO, stats.mtimeMs / 1000);
  return fs.lstatSync(file).ctimeMs;
}

const wasRead = (stats: fs.Stats | undefined): boolean => stats?.atimeMs !== LONG_AGO * 1000;

function probe({ meta }: Copy): { keepsTimes: boolean; clones: boolean } {
  const folder = fs.mkdtempSync(path.join(meta, "probe-"));
  const file = path.join(folder, "file");
  fs.writeFileSync(file, "text");
  for (const each of [file, folder]) setBack(each);
  fs.readFileSync(file);
  fs.readdirSync(folder);
  const keepsTimes = [file, folder].every((each) => wasRead(fs.lstatSync(each)));
  let clones = true;
  try {
    fs.copyFileSync(file, `${file}-clone`, fs.constants.COPYFILE_FICLONE_FORCE);
  } catch {
    clones = os.platform() !== "linux";
  }
  removeTree(folder);
  return { keepsTimes, clones };
}

const foldersAbove = (file: string): string[] =>
  file === "." ? [] : [posix.dirname(file), ...foldersAbove(posix.dirname(file))];

export async function measureReads(copy: Copy, tree: string, work: () => Promise<void>): Promise<Reads> {
  const { keepsTimes, clones } = probe(copy);
  if (!keepsTimes) return work().then(() => ({ tree }));
  const files = await listTree(copy.repo.git, tree);
  const folders = new Set(files.flatMap(foldersAbove));
  const watched = [...files, ...folders, ...TELLING_GIT_FILES];
  const changedAt = new Map(watched.map((file) => [file, setBack(path.join(copy.folder, file))]));
  await work();
  const paths = watched.filter((file) => {
    const stats = fs.lstatSync(path.join(copy.folder, file), { throwIfNoEntry: false });
    // A hard link reads nothing, and changes the file's time of change.
    return wasRead(stats) || (!folders.has(file) && stats?.ctimeMs !== changedAt.get(file));
  });
  // Otherwise git would take every file for changed, and write it anew.
  await copy.git(["update-index", "-q", "--refresh"]).catch(() => undefined);
  return paths.some((file) => TELLING_GIT_FILES.includes(file)) ? { tree } : { tree, paths, clones };
}

/** Whether `command`, which read these, would meet nothing else in `tree`. */
export async function readsTheSame(repo: Repo, reads: Reads, tree: string, command: string): Promise<boolean> {
  if (reads.tree === tree) return true;
  // A tree that git has pruned since cannot be compared.
  const changes = reads.paths && (await compare(repo.git, reads.tree, tree).catch(() => undefined));
  if (!changes) return false;
  const read = new Set(reads.paths);
  if (changes.some(({ path: file }) => read.has(file))) return false;

  // A file that is only asked for, or cloned, leaves no time. Its folder was listed then, or a script names it.
  const unseen = changes.filter(({ before, after }) => reads.clones || !before || !after || before.mode !== after.mode);
  if (unseen.length === 0) return true;
  const above = unseen.flatMap(({ path: file }) => foldersAbove(file));
  const inBoth = await new Diff(repo, tree, tree).onBase([...(await new Diff(repo, reads.tree, tree).onBase(above))]);
  const isLock = anywhere(fromAll(({ locks }) => locks));
  const scripts = await readTexts(
    repo.git,
    [...read].flatMap((file) => (isLock(file) ? [] : `${reads.tree}:${file}`)),
  );
  const isNamed = (name: string): boolean => [command, ...scripts].some((text) => text?.includes(name));
  return !unseen.some(({ path: file }) => {
    const steps = [file, ...foldersAbove(file)];
    const kept = steps.findIndex((each) => each === "." || inBoth.has(each));
    return read.has(steps[kept] ?? ".") || isNamed(posix.parse(steps[kept - 1] ?? file).name);
  });
}
