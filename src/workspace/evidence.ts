import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import type { Evidence } from "../engine/verdict.ts";
import { sha256 } from "../system/digest.ts";
import { isRealFolder, listFolder, writeWhole } from "../system/files.ts";
import { oneLine } from "../system/text.ts";
import type { Workspace } from "./workspace.ts";

// What a proof or the validator saves for a reviewer. It is kept with the run, and never committed.

const MOST_FILES = 20;
const LARGEST_FILE = 10 * 1024 * 1024;
const MAX_DEPTH = 3;

/** A link could lead to a file that the sandbox hides. */
function filesUnder(folder: string, depth = 0): string[] {
  if (depth > MAX_DEPTH || !isRealFolder(folder)) return [];
  return listFolder(folder)
    .sort()
    .slice(0, 200)
    .flatMap((name) => {
      const file = path.join(folder, name);
      const stats = fs.lstatSync(file);
      return stats.isFile() ? (stats.size <= LARGEST_FILE ? [file] : []) : filesUnder(file, depth + 1);
    });
}

/** Each is stored under the digest of its content, so a repeat costs no space. Known secrets are masked. */
export function keepEvidence({ evidence: store, secrets }: Workspace, folder: string): Evidence[] | undefined {
  if (store === undefined) return undefined;
  const kept = filesUnder(folder)
    .slice(0, MOST_FILES)
    .map((source) => {
      const bytes = fs.readFileSync(source);
      const content = isUtf8(bytes) ? Buffer.from(secrets.mask(bytes.toString())) : secrets.blank(bytes);
      const extension = /\.[a-z\d]{1,5}$/.exec(source.toLowerCase())?.[0] ?? "";
      const file = sha256(content, 32) + extension;
      writeWhole(path.join(store, file), content);
      return { name: oneLine(path.relative(folder, source), 200), file };
    });
  return kept.length > 0 ? kept : undefined;
}
