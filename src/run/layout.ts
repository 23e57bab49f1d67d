import fs from "node:fs";
import path from "node:path";
import type { Started } from "../engine/events.ts";
import { gantryFolder, type Repo } from "../git/repo.ts";
import { unlessMissing, UserError } from "../system/errors.ts";
import { parseJson } from "../system/fenced.ts";
import { listFolder, readIfThere } from "../system/files.ts";
import { safeName } from "../system/text.ts";

/** Where one run's files are, under the repository's git directory. */
export interface RunFiles {
  name: string;
  /** It is another clone's, and is only read here. */
  isTeams: boolean;
  folder: string;
  record: string;
  inbox: string;
  /** Apart from the rest, so that the lock holds while `--fresh` moves the folder away. */
  owner: string;
  /** Holds the path of the run's work trees, since GANTRY_HOME may differ from one command to the next. */
  home: string;
  /** Holds the path of the checkout that it was started from, which has its ticket and the files to copy. */
  checkout: string;
  /** Checks, proofs and setup commands. */
  commands: string;
  /** Pictures and other files that proofs and the validator have saved. */
  evidence: string;
  /** A file for each command that is at work, with its words. */
  atWork: string;
  turn(number: number): string;
  /** The record of one of a feature's increments, by the name of its run. */
  incrementRecord(run: string): string;
}

export const teamFiles = (repo: Repo, name: string): RunFiles => filesIn(repo, name, true);

/** This clone's own run goes before the team's of the same name. */
export function runFiles(repo: Repo, name: string): RunFiles {
  const own = filesIn(repo, name, false);
  return repo.withTeam && !hasRecord(own) ? teamFiles(repo, name) : own;
}

function filesIn(repo: Repo, name: string, isTeams: boolean): RunFiles {
  const folder = gantryFolder(repo, isTeams ? "team" : "runs", name);
  return {
    name,
    isTeams,
    folder,
    record: path.join(folder, "record.jsonl"),
    inbox: path.join(folder, "inbox"),
    owner: gantryFolder(repo, "owners", name),
    home: path.join(folder, "home"),
    checkout: path.join(folder, "checkout"),
    commands: path.join(folder, "commands"),
    evidence: path.join(folder, "evidence"),
    atWork: path.join(folder, "at-work"),
    turn: (number) => path.join(folder, "turns", String(number)),
    incrementRecord: (run) => runFiles(repo, run).record,
  };
}

/** The repository as seen from the checkout that the run was started in, if that is still there. */
export function repoOfRun(repo: Repo, files: RunFiles): Repo {
  const root = readIfThere(files.checkout);
  return root && root !== repo.root && listFolder(root).includes(".git") ? { ...repo, root } : repo;
}

export const hasRecord = (files: RunFiles): boolean => fs.existsSync(files.record);

export const hasCopies = (files: RunFiles): boolean => fs.existsSync(readIfThere(files.home) ?? "");

/** Not each has a record. */
export const runFolders = (repo: Repo): string[] => [
  ...new Set(["runs", ...(repo.withTeam ? ["team"] : [])].flatMap((kind) => listFolder(gantryFolder(repo, kind)))),
];

export function runNames(repo: Repo): string[] {
  return runFolders(repo)
    .filter((name) => hasRecord(runFiles(repo, name)))
    .sort();
}

/** Only the record's first line, so that a run which is damaged further down can still be named. */
function startOf({ record }: RunFiles): Partial<Started> {
  return (parseJson(readIfThere(record)?.split("\n", 1)[0] ?? "") as Partial<Started> | null | undefined) ?? {};
}

/** With the links in its folders resolved, as a ticket's source is stored. */
function realPath(file: string): string {
  const folder = path.dirname(file);
  return fs.existsSync(folder) ? path.join(fs.realpathSync(folder), path.basename(file)) : file;
}

/** Whether `reference` is the run's branch, its issue, its ticket's file or one of its feature's documents. */
function isMeantBy(repo: Repo, files: RunFiles, reference: string): boolean {
  const { branch, ticket, feature } = startOf(files);
  if ([branch, ticket?.issue?.id, ticket?.issue && ticket.source].includes(reference)) return true;
  const given = realPath(path.resolve(repo.cwd, reference));
  const roots = [repo.root, repoOfRun(repo, files).root];
  const sources = [ticket?.issue ? null : ticket?.source, ...Object.values(feature?.paths ?? {})];
  return sources.some((source) => {
    if (typeof source !== "string") return false;
    if (roots.some((root) => path.resolve(root, source) === given)) return true;
    // A file that is there means itself, and no other of the same name.
    return !fs.existsSync(given) && [source, path.basename(source)].includes(path.normalize(reference));
  });
}

/** Takes a run's name, its ticket or its branch. A likeness is never enough, since the command may end the run. */
export function lookUpRun(repo: Repo, reference: string): RunFiles | undefined {
  const named = runFiles(repo, safeName(reference));
  if (!reference.includes("/") && hasRecord(named)) return named;

  const meant = runNames(repo)
    .map((name) => runFiles(repo, name))
    .filter((files) => isMeantBy(repo, files, reference));
  if (meant.length <= 1) return meant[0];
  throw new UserError(`"${reference}" fits ${meant.length} runs`, {
    fix: `name one of these: ${meant.map(({ name }) => name).join(", ")}`,
  });
}

export function findRun(repo: Repo, reference: string): RunFiles {
  const files = lookUpRun(repo, reference);
  if (!files) throw noSuchRun(repo, reference);
  return files;
}

export function noSuchRun(repo: Repo, reference: string): UserError {
  const names = runNames(repo);
  return new UserError(`there is no run "${reference}" in this repository`, {
    fix: names.length > 0 ? `name one of these: ${names.slice(0, 20).join(", ")}` : "start one: gantry run <ticket>",
  });
}

/** The name may come from another clone's record. */
export const readEvidence = ({ evidence }: RunFiles, file: string): Buffer | undefined =>
  /^[\da-f]{32}(?:\.\w+)?$/.test(file) ? unlessMissing(() => fs.readFileSync(path.join(evidence, file))) : undefined;
