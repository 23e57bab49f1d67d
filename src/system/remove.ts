import fs from "node:fs";
import path from "node:path";
import { errorCode } from "./errors.ts";
import { isThere } from "./files.ts";
import { runProgram } from "./programs.ts";

const OWNER_RIGHTS = 0o700;

/** Opens up read-only folders, such as a Go module cache or one that a test locked. It follows no link. */
export function unlockFolders(folder: string): void {
  try {
    const stats = fs.lstatSync(folder);
    if (!stats.isDirectory()) return;
    if ((stats.mode & OWNER_RIGHTS) !== OWNER_RIGHTS) fs.chmodSync(folder, stats.mode | OWNER_RIGHTS);
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) unlockFolders(path.join(folder, entry.name));
    }
  } catch {
    // It belongs to somebody else, such as a container. The caller's next attempt reports it.
  }
}

/** Links in the folder are removed, never followed. */
export function removeTree(folder: string): void {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    fs.rmSync(folder, options);
  } catch (error) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(errorCode(error) ?? "")) throw error;
    unlockFolders(folder);
    fs.rmSync(folder, options);
  }
}

/** For a large folder, such as node_modules. `rm` needs a third of the processor time that Node does, and runs beside it. */
export async function removeLargeTree(folder: string): Promise<void> {
  if (!isThere(folder)) return;
  // With a slash at its end, `rm` would follow a link.
  if (!(await runProgram(["rm", "-rf", "--", path.resolve(folder)], { timeout: 0 })).ok) removeTree(folder);
}
