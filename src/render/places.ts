// Where a path really leads, and what is there.
import fs from "node:fs";
import path from "node:path";
import { unlessMissing, UserError } from "../system/errors.ts";
import { isInside } from "../system/files.ts";

const MAX_BYTES = 1024 * 1024;
const MAX_LINKS = 40;

export const isPlainPath = (file: string): boolean =>
  !/[\0\\]/.test(file) && file.split("/").every((part) => !["", ".", "..", ".git"].includes(part.toLowerCase()));

/** Like realpath, for a file that may not exist yet, or a link to one. */
export function realPlace(full: string, links = 0): string {
  if (links > MAX_LINKS) throw new UserError(`the links at ${full} form a loop`, { fix: "remove one of them" });
  const parent = path.dirname(full);
  if (fs.existsSync(full)) return fs.realpathSync.native(full);
  const here = path.join(realPlace(parent, links), path.basename(full));
  const isLink = unlessMissing(() => fs.lstatSync(here, { throwIfNoEntry: false }))?.isSymbolicLink();
  return isLink ? realPlace(path.resolve(path.dirname(here), fs.readlinkSync(here)), links + 1) : here;
}

/** The path from the root once links are followed. It is refused if that is no file of the work tree. */
export function placeOf(root: string, file: string): string {
  const real = realPlace(path.resolve(root, file));
  const relative = path.relative(root, real);
  if (isInside(root, real) && isPlainPath(relative)) return relative;
  throw new UserError(`${file} leads out of the repository's files, to ${real}`, {
    fix: "replace the link with a file or a folder, or leave its component out with render.skip",
  });
}

/** With its byte order mark and its line ends, so that writing it back gives the same bytes. */
export function readExactly(root: string, file: string): string | undefined {
  const full = path.join(root, file);
  const stat = unlessMissing(() => fs.statSync(full, { throwIfNoEntry: false }));
  if (!stat) return undefined;
  if (!stat.isFile()) throw new UserError(`${file} is not a file`, { fix: "move it out of the way" });
  if (stat.size > MAX_BYTES) throw new UserError(`${file} is over 1 MB`, { fix: "make it smaller, or move it away" });
  const bytes = fs.readFileSync(full);
  const text = bytes.toString();
  if (bytes.includes(0) || !Buffer.from(text).equals(bytes))
    throw new UserError(`${file} is not UTF-8 text`, { fix: "save it as UTF-8" });
  return text;
}
