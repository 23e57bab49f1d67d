import fs from "node:fs";
import { gantryFolder } from "../../git/repo.ts";
import { readIfThere, writeWhole } from "../../system/files.ts";
import { freePort } from "../../system/listening.ts";
import type { Workspace } from "../workspace.ts";
import type { Copy } from "./copy.ts";

/** With thousands of copies never cleaned, a port that is shared beats a search that never ends. */
const TRIES = 50;

/** A port that is free, and that no copy of any run has. Theirs look free too, between two commands. */
export async function portFor({ repo }: Workspace, copy: Copy): Promise<number> {
  for (let attempt = 1; ; attempt += 1) {
    const port = await freePort();
    const claim = gantryFolder(repo, "ports", String(port));
    if (attempt < TRIES && fs.existsSync(readIfThere(claim) ?? "")) continue;
    writeWhole(claim, copy.folder);
    return port;
  }
}
