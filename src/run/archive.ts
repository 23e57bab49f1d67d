import fs from "node:fs";
import path from "node:path";
import { gantryFolder, type Repo } from "../git/repo.ts";
import type { RunFiles } from "./layout.ts";

/** Moves a run's record and logs out of the way of a new run of the same name. */
export function archiveRun(repo: Repo, files: RunFiles): void {
  if (!fs.existsSync(files.folder)) return;
  const target = gantryFolder(repo, "kept", `${files.name}-${Date.now()}`);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  fs.renameSync(files.folder, target);
}
