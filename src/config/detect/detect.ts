import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { checkoutFiles, type Repo } from "../../git/repo.ts";
import { shellWord } from "../../system/text.ts";
import { DEFAULT_TEST_PATHS } from "../../toolchains/all.ts";
import { CHECK_KINDS, type CheckKind, type Checkout, Folder } from "../../toolchains/detection.ts";
import { findProjects, type Found } from "./projects.ts";

const ENV_FILES = [".env", ".env.test"];
const TYPICAL_TESTS = ["tests/a", "fixtures/a", "a.snap"];

export interface Detection {
  /** One phrase for each project, such as `pnpm in packages/api`. */
  projects: string[];
  checks: Record<string, string | { run: string; cwd: string; files?: string[] }>;
  /** Empty where the default list should apply. */
  tests: string[];
  setup: string | undefined;
  copy: string[];
  /** What the user should know or do. */
  notes: string[];
}

async function readCheckout({ root, git }: Repo): Promise<Checkout> {
  const tracked = await checkoutFiles(git);
  const untracked = await checkoutFiles(git, "--others", "--exclude-standard");
  return { root, files: new Set([...tracked, ...untracked].sort()), tracked: new Set(tracked) };
}

const titleOf = ({ tool, folder }: Found): string => (folder === "." ? tool : `${tool} in ${folder}`);

/** A kind that one project has keeps its plain name. Otherwise the name also says whose check it is. */
function checksOf(projects: Found[]): Detection["checks"] {
  const checks: Detection["checks"] = {};
  for (const kind of [...CHECK_KINDS, ...new Set(projects.flatMap(({ onFiles = {} }) => Object.keys(onFiles)))]) {
    const commandOf = ({ checks: own, onFiles }: Found): string | undefined =>
      onFiles?.[kind]?.run ?? own[kind as CheckKind];
    const owners = projects.filter(commandOf);
    for (const project of owners) {
      const { stack, folder, cwd } = project;
      const [run = "", files] = [commandOf(project), project.onFiles?.[kind]?.files];
      const whose = folder === "." ? stack.name : path.posix.basename(folder).replace(/[^\w.-]+/g, "-");
      const wanted = owners.length === 1 ? kind : `${kind}:${whose}`;
      let name = wanted;
      for (let number = 2; name in checks; number += 1) name = `${wanted}-${number}`;
      checks[name] = files ? { run, cwd, files } : cwd === "." ? run : { run, cwd };
    }
  }
  return checks;
}

function setupOf(projects: Found[]): string | undefined {
  const steps = projects.flatMap(({ setup }) => {
    if (!setup) return [];
    return setup.cwd === "." ? setup.run : `(cd ${shellWord(`./${setup.cwd}`)} && ${setup.run})`;
  });
  return steps.length > 0 ? [...new Set(steps)].join(" && ") : undefined;
}

/** The usual globs that match a file here, or one that a tester would write for these stacks. */
function testsOf(projects: Found[], { files }: Checkout): string[] {
  if (projects.length === 0) return [];
  const known = [...TYPICAL_TESTS, ...projects.flatMap(({ stack }) => stack.typicalTests), ...files];
  const usual = DEFAULT_TEST_PATHS.filter((glob) => {
    const matches = picomatch(glob, { dot: true });
    return known.some((file) => matches(file));
  });
  return [...usual, ...projects.flatMap(({ tests = [] }) => tests)];
}

function ignoredEnvFiles(projects: Found[], checkout: Checkout): string[] {
  const folders = new Set([".", ...projects.map(({ folder }) => folder)]);
  const isFile = (file: string): boolean =>
    fs.statSync(path.join(checkout.root, file), { throwIfNoEntry: false })?.isFile() === true;
  return [...folders]
    .flatMap((folder) => ENV_FILES.map((name) => path.posix.join(folder, name)))
    .filter((file) => isFile(file) && !checkout.files.has(file));
}

function notesOn(project: Found, checkout: Checkout): string[] {
  const folder = new Folder(checkout, project.folder);
  const uncommitted = folder.files().find((file) => project.stack.manifest.test(file) && !folder.tracks(file));
  const notes = [
    ...(project.notes ?? []),
    ...(uncommitted ? [`commit ${uncommitted}, since work trees hold only committed files`] : []),
  ];
  return notes.map((note) => `${titleOf(project)}: ${note}`);
}

/** Works out a configuration from a checkout's files. It runs none of the project's programs. */
export async function detect(repo: Repo, cwd: string): Promise<Detection> {
  const checkout = await readCheckout(repo);
  const inside = path.relative(repo.root, fs.realpathSync(cwd));
  const { projects, notes } = findProjects(checkout, inside === "" || inside.startsWith("../") ? "." : inside);
  return {
    projects: projects.map(titleOf),
    checks: checksOf(projects),
    tests: testsOf(projects, checkout),
    setup: setupOf(projects),
    copy: ignoredEnvFiles(projects, checkout),
    notes: [...projects.flatMap((project) => notesOn(project, checkout)), ...notes],
  };
}
