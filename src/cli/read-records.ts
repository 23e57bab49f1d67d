import type { Repo } from "../git/repo.ts";
import { runFiles, runNames } from "../run/layout.ts";
import { errorText } from "../system/errors.ts";
import type { Terminal } from "./terminal.ts";

/** What `read` makes of each run's record. A damaged one is named, and does not keep the others from being read. */
export function readRecords<T>(
  terminal: Terminal,
  repo: Repo,
  read: (record: string) => T,
): { found: T[]; damaged: string[] } {
  const found: T[] = [];
  const damaged: string[] = [];
  for (const name of runNames(repo)) {
    try {
      found.push(read(runFiles(repo, name).record));
    } catch (error) {
      damaged.push(name);
      terminal.advise(`${name} is left out: ${errorText(error)}`);
    }
  }
  return { found, damaged };
}
