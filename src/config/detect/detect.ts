import fs from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import { checkoutFiles, type Repo } from "../../git/repo.ts";
import { isFile } from "../../system/files.ts";
import { oneLine, shellWord } from "../../system/text.ts";
import { DEFAULT_TEST_PATHS } from "../../toolchains/all.ts";
import { type Checkout, type CheckSetting, Folder } from "../../toolchains/detection.ts";
import { loadShell, stepsOf } from "../../toolchains/syntax/shell.ts";
import type { Config } from "../schema.ts";
import { type Candidate, choose, type LeftOut, named, settingOf } from "./candidates.ts";
import { callsOf } from "./ci/calls.ts";
import { checksIn, type JobChecks, type Preparation } from "./ci/checks.ts";
import { readJobs } from "./ci/read.ts";
import { type Container, containerFor } from "./container.ts";
import { findProjects, type Found, isWithin, startFolder } from "./projects.ts";
import { serversFor } from "./services.ts";
import { purposeOf, workOf } from "./work.ts";

const ENV_FILES = [".env", ".env.test"];
const SAMPLE_SETTINGS = /^(?:[^/]+\/){0,2}\.env(?:\.\w+)?\.(?:example|sample|dist|template)$/;
const TYPICAL_TESTS = ["tests/a", "fixtures/a", "a.snap"];

export interface Detection {
  /** One phrase for each project, such as `pnpm in packages/api`. */
  projects: string[];
  checks: Record<string, CheckSetting>;
  /** Checks that the project's tools could do, and that it is not known to run. */
  suggestions: Record<string, CheckSetting>;
  leftOut: LeftOutCommand[];
  servers: Config["worktree"]["servers"];
  /** For a service that can have no server here. It is only suggested, since the tests must be pointed at it. */
  container?: Container;
  /** Empty where the default list should apply. */
  tests: string[];
  setup: string | undefined;
  copy: string[];
  /** What the user should know or do. */
  notes: string[];
}

async function readCheckout({ root, git }: Repo, cwd: string): Promise<Checkout> {
  const tracked = await checkoutFiles(git);
  const untracked = await checkoutFiles(git, "--others", "--exclude-standard");
  const checkout = { root, files: new Set([...tracked, ...untracked].sort()), tracked: new Set(tracked), start: "." };
  const inside = path.relative(root, fs.realpathSync(cwd));
  return { ...checkout, start: startFolder(checkout, inside === "" || inside.startsWith("../") ? "." : inside) };
}

const titleOf = ({ tool, folder }: Found): string => (folder === "." ? tool : `${tool} in ${folder}`);

function suggestionsOf(projects: Found[], chosen: Candidate[], checkout: Checkout): Detection["suggestions"] {
  const all = projects.flatMap((project) => {
    const { cwd } = project;
    const suggestions: NonNullable<Found["suggestions"]> = { ...project.checks, ...project.suggestions };
    const done = chosen
      .filter(({ owners }) => owners.includes(project))
      .flatMap(({ kind, calls, cwd: where }) => [
        kind,
        ...workOf(calls.join(" && "), new Folder(checkout, where)).map(purposeOf),
      ]);
    return Object.entries(suggestions).flatMap(([kind, check]) => {
      if (check === undefined || done.some((each) => each === kind)) return [];
      const setting = typeof check !== "string" ? { ...check, cwd } : cwd === "." ? check : { run: check, cwd };
      return { kind, owners: [project], setting };
    });
  });
  // Named with the checks, so that one can be moved there as it is.
  const names = named([...chosen.map((each) => ({ ...each, setting: "" })), ...all]).slice(chosen.length);
  return Object.fromEntries(names.map(([name, { setting }]) => [name, setting]));
}

/** A command of CI that the configuration lacks. */
export interface LeftOutCommand {
  run: string;
  /** With its folder and the reason. */
  text: string;
  /** It is known to check something. */
  isGate: boolean;
}

function describeLeftOut(leftOut: LeftOut[], chosen: Candidate[], prepared: Preparation["steps"]): LeftOutCommand[] {
  const isTaken = ({ run, cwd }: LeftOut): boolean =>
    chosen.some((each) => each.cwd === cwd && each.calls.includes(run)) ||
    prepared.some((each) => each.cwd === cwd && each.line === run);
  const missing = leftOut
    .filter((each) => !isTaken(each))
    .map(({ kind, run, cwd, why }) => ({
      run,
      text: `${oneLine(run, 200)}${cwd === "." ? "" : ` in ${cwd}`} (${why})`,
      isGate: kind !== undefined,
    }));
  return [...new Map(missing.map((each) => [each.text, each])).values()];
}

function setupOf(projects: Found[], { installs, steps }: Preparation): string | undefined {
  const inFolder = (cwd: string, line: string): string =>
    cwd === "." ? line : `(cd ${shellWord(`./${cwd}`)} && ${line})`;
  const programOf = (line: string): string | undefined => line.split(" ")[0];
  const installing = projects.flatMap((project) => {
    const { run, cwd } = project.setup ?? { cwd: project.cwd };
    const inCi = installs.find((each) => each.cwd === cwd && each.owners.includes(project))?.line;
    // One of several steps, or another tool's, could not stand for gantry's own.
    const isLike = run === undefined || (stepsOf(run).length === 1 && programOf(run) === programOf(inCi ?? ""));
    const line = (isLike ? inCi : undefined) ?? run;
    return line === undefined ? [] : inFolder(cwd, line);
  });
  const preparing = steps.map(({ line, cwd, env }) => inFolder(cwd, [...env, line].join(" ")));
  return [...new Set([...installing, ...preparing])].join(" && ") || undefined;
}

/** Settings that a project expects its developers to copy. */
function sampleSettings({ tracked }: Checkout, setup = "", copied: readonly string[]): string[] {
  return [...tracked]
    .filter(
      (file) => SAMPLE_SETTINGS.test(file) && !setup.includes(file) && !copied.includes(file.replace(/\.\w+$/, "")),
    )
    .slice(0, 5)
    .map(
      (file) =>
        `${file} is a sample, and a work tree has no file made from it; if tests need one, copy it in worktree.setup`,
    );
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
  const hasFile = (file: string): boolean => isFile(path.join(checkout.root, file));
  return [...folders]
    .flatMap((folder) => ENV_FILES.map((name) => path.posix.join(folder, name)))
    .filter((file) => hasFile(file) && !checkout.files.has(file));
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
export async function detect(
  repo: Repo,
  cwd: string,
  isInstalled: (program: string) => boolean = () => true,
): Promise<Detection> {
  await loadShell();
  const checkout = await readCheckout(repo, cwd);
  const ci = readJobs(new Folder(checkout, "."));
  const calls = ci.jobs.flatMap(callsOf).flat();
  const inCi = (folder: string): string[] =>
    calls.filter((call) => call.cwd === folder).flatMap(({ line }) => workOf(line, new Folder(checkout, folder)));
  const { projects: all, notes } = findProjects(checkout, inCi);
  const jobs = ci.jobs.map((job) => checksIn(job, { checkout, projects: all, isInstalled }));
  const found = jobs.flatMap((job) => job.found);
  const leftOut = jobs.flatMap((job) => job.leftOut);
  const isKnown = found.some(({ kind }) => kind === "unit") && ci.jobs.every((job) => job.elsewhere === undefined);
  const chosen = choose({ found, leftOut, isKnown }, all, checkout);
  // One that nothing uses may be a template or a sample, which need not even install.
  const projects = all.filter(
    (project) =>
      project.folder === checkout.start ||
      chosen.some(({ owners }) => owners.includes(project)) ||
      calls.some((call) => isWithin(project.folder, call.cwd) || call.line.includes(project.folder)),
  );
  // Of each folder's tests, the first job counts. Others are often variations, such as with the oldest dependencies.
  const testsIn = (job: JobChecks): string | undefined => job.found.find(({ kind }) => kind === "unit")?.cwd;
  const testing = jobs.filter((job) => jobs.find((other) => testsIn(other) === testsIn(job)) === job);
  const preparation: Preparation = {
    installs: testing.flatMap((job) => job.preparation?.installs ?? []),
    steps: testing.flatMap((job) => job.preparation?.steps ?? []),
  };

  const copy = ignoredEnvFiles(projects, checkout);
  const { servers, notes: onServices } = serversFor(ci.services, isInstalled);
  const hasServers = Object.keys(servers).length > 0;
  // Only what setup leaves is kept, so with none each command would make a server's files anew.
  const setup = setupOf(projects, preparation) ?? (hasServers ? "true" : undefined);
  const container = containerFor(ci.services, isInstalled);
  if (container) onServices.push("the configuration's last comment has the lines for a Docker container for each copy");
  notes.push(...onServices, ...sampleSettings(checkout, setup, copy));
  return {
    projects: projects.map(titleOf),
    checks: Object.fromEntries(named(chosen).map(([name, check]) => [name, settingOf(check)])),
    suggestions: suggestionsOf(all, chosen, checkout),
    leftOut: describeLeftOut(leftOut, chosen, preparation.steps),
    tests: testsOf(projects, checkout),
    setup,
    servers: hasServers ? servers : undefined,
    container,
    copy,
    notes: [...projects.flatMap((project) => notesOn(project, checkout)), ...notes, ...ci.notes],
  };
}
