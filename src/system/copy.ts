import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { inBatches } from "./batches.ts";
import { UserError } from "./errors.ts";
import { runProgram } from "./programs.ts";
import { oneLine } from "./text.ts";

/** Copies files and folders of `from` to the same places in `to`. Where the file system can share blocks, this takes no space. */
export async function copyEntries(from: string, entries: readonly string[], to: string): Promise<void> {
  const flags = os.platform() === "linux" ? ["-a", "--reflink=auto"] : ["-pR"];
  const byFolder = new Map<string, string[]>();
  for (const entry of entries) {
    const siblings = byFolder.get(path.dirname(entry)) ?? [];
    siblings.push(path.join(from, entry).replace(/\/$/, ""));
    byFolder.set(path.dirname(entry), siblings);
  }
  for (const [parent, sources] of byFolder) {
    const folder = path.join(to, parent);
    fs.mkdirSync(folder, { recursive: true });
    for (const batch of inBatches(sources, 500)) {
      const { ok, stderr } = await runProgram(["cp", ...flags, "--", ...batch, folder], { timeout: 0 });
      if (!ok)
        throw new UserError(`files could not be copied to ${folder}`, {
          why: oneLine(stderr, 500),
          fix: "mend what cp reports",
        });
    }
  }
}
