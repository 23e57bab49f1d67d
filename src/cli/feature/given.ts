// The documents that a user names on the command line.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { readUserText } from "../../system/files.ts";
import { LIMITS } from "../../tickets/limits.ts";
import type { World } from "../world.ts";

export function readDocument({ cwd }: World, file: string): string {
  const full = path.resolve(cwd, file);
  if (!fs.statSync(full, { throwIfNoEntry: false })?.isFile())
    throw new UserError(`there is no file ${file}`, { fix: "give the path of a Markdown file" });
  return readUserText(full, file, LIMITS.bytes);
}
