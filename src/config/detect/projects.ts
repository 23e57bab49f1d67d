import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { fromAll } from "../../toolchains/all.ts";
import { type Checkout, Folder, type Project, type Stack } from "../../toolchains/detection.ts";

const STACKS = fromAll(({ stacks }) => stacks);
const MOST_PROJECTS = 12;
/** Folders whose manifests belong to something other than the repository's own code. */
const NOT_OURS =
  /(?:^|\/)(?:\.[^/]+|node_modules|vendor|third[-_]party|venv|dist|build|target|docs?|examples?|samples?|demos?|templates?|benchmarks?|tests?|__tests__|e2e|(?:__)?fixtures(?:__)?|testdata)\//;

export type Found = Project & { stack: Stack; folder: string };

interface Search {
  projects: Found[];
  notes: string[];
}

interface Candidate {
  stack: Stack;
  folder: string;
}

const depthOf = (folder: string): number => (folder === "." ? 0 : folder.split("/").length);
export const isWithin = (outer: string, folder: string): boolean =>
  outer === "." || `${folder}/`.startsWith(`${outer}/`);

function candidatesOf(stack: Stack, files: string[], start: string): Candidate[] {
  const named = (pattern: RegExp): string[] => files.filter((file) => pattern.test(path.posix.basename(file)));
  const manifests = named(stack.manifest).filter((file) => !NOT_OURS.test(path.posix.relative(start, file)));
  const folders = new Set(manifests.map((file) => path.posix.dirname(file)));
  if (folders.size === 0 && stack.looseTests) {
    const isOurs = (file: string): boolean => !NOT_OURS.test(path.posix.relative(start, file).replace(/^tests?\//, ""));
    if (named(stack.looseTests).some(isOurs)) folders.add(start);
  }
  return [...folders].map((folder) => ({ stack, folder }));
}

/** The package that the user is in, or the root. */
export function startFolder(checkout: Checkout, cwd: string): string {
  const manifests = [...checkout.files].filter((file) =>
    STACKS.some(({ manifest }) => manifest.test(path.posix.basename(file))),
  );
  const homes = new Set(manifests.map((file) => path.posix.dirname(file)));
  return new Folder(checkout, cwd).upwards().find((folder) => homes.has(folder.path))?.path ?? ".";
}

/** The projects in and under the folder where the user starts, outermost first. `inCi` gives CI's commands in a folder. */
export function findProjects(checkout: Checkout, inCi: (folder: string) => string[]): Search {
  const { start } = checkout;
  const files = [...checkout.files].filter((file) => isWithin(start, file));
  const candidates = STACKS.flatMap((stack) => candidatesOf(stack, files, start));
  const search: Search = { projects: [], notes: [] };

  for (const { stack, folder } of candidates.sort((a, b) => depthOf(a.folder) - depthOf(b.folder))) {
    const covering = search.projects.filter(
      (each) => each.stack === stack && each.coversSubfolders && isWithin(each.folder, folder),
    );
    if (covering.some(({ checks }) => checks.unit)) continue;
    if (search.projects.length === MOST_PROJECTS) {
      search.notes.push(`only the first ${MOST_PROJECTS} projects have checks; add those of ${folder} and the rest`);
      break;
    }
    try {
      const project = stack.detect(new Folder(checkout, folder), inCi(folder));
      for (const kind of ["lint", "types", "build"] as const)
        if (covering.some(({ checks }) => checks[kind])) project.checks[kind] = undefined;
      if (folder === start || Object.values(project.checks).some(Boolean))
        search.projects.push({ ...project, stack, folder });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      search.notes.push(`${error.message}${error.why ? ` (${error.why})` : ""}, so its project has no checks`);
    }
  }
  return search;
}
