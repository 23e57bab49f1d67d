import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isThere, listFolder } from "../../system/files.ts";
import { removeLargeTree } from "../../system/remove.ts";

// Removing the copies of a large repository can take as long as the run's checks did, and nobody needs to wait for it.

const LONGEST_WAIT = 2000;
/** A folder may be read-only, as in a Go module cache. This outlives gantry, so it cannot call `unlockFolders`. */
const REMOVE = 'rm -rf "$1" || { find "$1" -type d -exec chmod u+rwx {} \\; ; rm -rf "$1"; }';
const TRASH = ".trash-";

/** `folder` is gone at once. Its files are removed by a process that may outlive this one. */
export async function discard(home: string, folder: string): Promise<void> {
  if (!isThere(folder)) return;
  const bin = fs.mkdtempSync(path.join(home, TRASH));
  // What cannot be moved, such as a folder that a container owns, gets the usual removal and its error.
  await fs.promises.rename(folder, path.join(bin, "files")).catch(() => removeLargeTree(folder));
  const remover = spawn("/bin/sh", ["-c", REMOVE, "sh", bin], { cwd: "/", detached: true, stdio: "ignore" });
  await Promise.race([once(remover, "exit"), sleep(LONGEST_WAIT, undefined, { ref: false })]);
  remover.unref();
}

/** For what a restart of the machine has left there. */
export async function emptyTrash(home: string): Promise<void> {
  for (const name of listFolder(home)) if (name.startsWith(TRASH)) await removeLargeTree(path.join(home, name));
}
