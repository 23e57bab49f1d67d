import fs from "node:fs";
import path from "node:path";
import { unlessMissing, UserError } from "./errors.ts";
import { parseJson } from "./fenced.ts";

/** The text of a file that a person wrote: no byte order mark, and LF line ends. */
export function readUserText(file: string, shownAs: string, maxBytes: number): string {
  if (fs.statSync(file).size > maxBytes) {
    throw new UserError(`${shownAs} is too large`, {
      why: `the limit is ${maxBytes / 1024} KB`,
      fix: "move logs and data into files of their own",
    });
  }
  const bytes = fs.readFileSync(file);
  try {
    if (bytes.includes(0)) throw new Error("it holds a NUL byte");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch (cause) {
    throw new UserError(`${shownAs} is not UTF-8 text`, { fix: "save it as UTF-8", cause });
  }
}

export function readIfThere(file: string): string | undefined {
  // Most calls find nothing, and an error with its stack costs far more than a look.
  return fs.existsSync(file) ? unlessMissing(() => fs.readFileSync(file, "utf8")) : undefined;
}

/** Undefined if the file is missing, or holds no JSON. */
export const readJson = (file: string): unknown => parseJson(readIfThere(file) ?? "");

export function listFolder(folder: string): string[] {
  return (fs.existsSync(folder) ? unlessMissing(() => fs.readdirSync(folder)) : undefined) ?? [];
}

/** For somebody else's folder, as one on the PATH, which may also be a file or closed to this user. */
export function listIfReadable(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}

export function sizeOf(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** Also through a link. */
export const isFile = (file: string): boolean => fs.statSync(file, { throwIfNoEntry: false })?.isFile() ?? false;

export const isLink = (file: string): boolean =>
  fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

/** Where a link leads, in one step. */
export const linkTarget = (link: string): string => path.resolve(path.dirname(link), fs.readlinkSync(link));

/** A link to a folder is none. */
export const isRealFolder = (file: string): boolean =>
  fs.lstatSync(file, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** A link that leads nowhere is there too. */
export const isThere = (file: string): boolean => fs.lstatSync(file, { throwIfNoEntry: false }) !== undefined;

/** Milliseconds since it was written. A missing file is older than any other. */
export const ageOf = (file: string): number =>
  Date.now() - (fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);

/** A reader sees the old content or the new, never a part. */
export function writeWhole(file: string, content: string | Buffer, mode?: number): void {
  const draft = `${file}.${Math.random().toString(36).slice(2)}.tmp`;
  fs.mkdirSync(path.dirname(file), { recursive: true });
  try {
    fs.writeFileSync(draft, content, { mode });
    fs.renameSync(draft, file);
  } catch (error) {
    fs.rmSync(draft, { force: true });
    throw error;
  }
}

/** The last `bytes` of a file of any size. */
export const readEnd = (file: string, bytes: number): string => readPart(file, bytes, "end");

export const readStart = (file: string, bytes: number): string => readPart(file, bytes, "start");

function readPart(file: string, bytes: number, side: "start" | "end"): string {
  const size = sizeOf(file);
  if (size === 0) return "";
  const buffer = Buffer.allocUnsafe(Math.min(size, bytes));
  const fd = fs.openSync(file, "r");
  try {
    return buffer.toString(
      "utf8",
      0,
      fs.readSync(fd, buffer, 0, buffer.length, side === "end" ? size - buffer.length : 0),
    );
  } finally {
    fs.closeSync(fd);
  }
}

export function isInside(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder + path.sep);
}

/** The path with its links resolved, as far as it exists. */
export function resolved(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(resolved(parent), path.basename(file));
  }
}
