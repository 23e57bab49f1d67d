import { posix } from "node:path";

export const MEMORY_FOLDERS = [".gantry/memory", ".woostack/memory"];

export const isNoteFile = (file: string): boolean =>
  MEMORY_FOLDERS.includes(posix.dirname(file)) && file.endsWith(".md");
