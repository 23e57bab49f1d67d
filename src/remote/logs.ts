// The files of a run that travel in a bundle: what its turns were told and what they said.
import fs from "node:fs";
import path from "node:path";
import type { Git } from "../git/git.ts";
import { readBlobs } from "../git/trees.ts";
import type { RunFiles } from "../run/layout.ts";
import { jobFolders } from "../steps/turn/files.ts";
import { listFolder, readEnd, writeWhole } from "../system/files.ts";

/** Of a longer file, only the end travels. */
export const MAX_LOG = 16 * 1024 * 1024;

// Never a turn's `process` file, which on another machine would name somebody else's process.
const TRAVELS =
  /^(pr\.md|evidence\/[\da-f]{32}(\.\w+)?|turns\/\d+(\.repair-\d+)?\/(prompt\.md|request\.json|stdout|stderr|out\/\w[\w.-]*))$/;

function readLog(file: string): Buffer | undefined {
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (stats.size <= MAX_LOG) return fs.readFileSync(file);
  const end = readEnd(file, MAX_LOG);
  return Buffer.from(`[the first ${stats.size - MAX_LOG} bytes are left out]\n${end.slice(end.indexOf("\n") + 1)}`);
}

/** By their path in the run's folder. */
export function readLogs(files: RunFiles, paths: readonly string[]): Map<string, Buffer> {
  return new Map(
    paths.flatMap((file) => {
      const name = path.relative(files.folder, file);
      const bytes = TRAVELS.test(name) ? readLog(file) : undefined;
      return bytes ? [[name, bytes]] : [];
    }),
  );
}

export const logsOfTurn = (files: RunFiles, turn: number): string[] =>
  jobFolders(files, turn)
    .flatMap((folder) => [folder, path.join(folder, "out")])
    .flatMap((folder) => listFolder(folder).map((name) => path.join(folder, name)));

export async function writeLogs(git: Git, files: RunFiles, bundle: string, names: readonly string[]): Promise<void> {
  for (const name of names) if (!TRAVELS.test(name)) throw new Error(`a bundle holds the file ${name}`);
  const contents = await readBlobs(
    git,
    names.map((name) => `${bundle}:${name}`),
  );
  for (const [index, name] of names.entries()) writeWhole(path.join(files.folder, name), contents[index] ?? "");
}
