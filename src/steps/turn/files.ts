// Where a turn's jobs keep their files: the first call of the agent, and each call that repairs its answer.
import fs from "node:fs";
import path from "node:path";
import type { TurnFiles } from "../../ports/harness.ts";
import type { RunFiles } from "../../run/layout.ts";
import { isInside, listFolder, resolved } from "../../system/files.ts";
import { removeTree } from "../../system/remove.ts";

const REPAIRS = [1, 2];

export const repairFolders = (files: RunFiles, turn: number): string[] =>
  REPAIRS.map((repair) => `${files.turn(turn)}.repair-${repair}`);

export const jobFolders = (files: RunFiles, turn: number): string[] => [
  files.turn(turn),
  ...repairFolders(files, turn),
];

export function turnFiles(folder: string): TurnFiles {
  const file = (name: string): string => path.join(folder, name);
  const out = file("out");
  const answer = path.join(out, "answer.json");
  return { folder, out, answer, request: file("request.json"), stdout: file("stdout"), stderr: file("stderr") };
}

export function newTurnFiles(folder: string): TurnFiles {
  removeTree(folder);
  fs.mkdirSync(path.join(folder, "out"), { recursive: true });
  return turnFiles(folder);
}

/** Through a link, gantry would read for the agent what the sandbox hides from it. */
export function removeLinksLeft(folder: string): void {
  const { out } = turnFiles(folder);
  for (const file of listFolder(out).map((name) => path.join(out, name)))
    if (fs.lstatSync(file).isSymbolicLink() && !isInside(resolved(out), resolved(file))) fs.unlinkSync(file);
}

// On file, since the supervisor that adopts a turn may have another sandbox than the one that started it.
export const markSandboxed = (folder: string): void => fs.writeFileSync(path.join(folder, "sandboxed"), "");
export const wasSandboxed = (folder: string): boolean => fs.existsSync(path.join(folder, "sandboxed"));

export const evidenceIn = (folder: string): string => path.join(turnFiles(folder).out, "evidence");
