// The repository's own components and overlays. gantry only ever reads this folder.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../system/errors.ts";
import { listFolder, readUserText } from "../../system/files.ts";
import type { Output } from "../output.ts";
import { placeOf } from "../places.ts";

const FOLDER = ".gantry/local";
const MAX_BYTES = 256 * 1024;
const MAX_DEPTH = 12;
const LITTER = /^(?:\.DS_Store|Thumbs\.db|\.gitkeep|.*~|.*\.swp)$/;

export class Local {
  readonly #unread: Set<string>;
  readonly #all: string[];

  constructor(private readonly root: string) {
    this.#all = this.#walk(FOLDER).map((file) => file.slice(FOLDER.length + 1));
    this.#unread = new Set(this.#all);
  }

  #walk(folder: string): string[] {
    if (folder.split("/").length > MAX_DEPTH)
      throw new UserError(`${folder} is nested too deeply`, { fix: `keep to ${MAX_DEPTH} levels of folders` });
    const names = listFolder(path.join(this.root, folder)).filter((name) => !LITTER.test(name));
    return names.sort().flatMap((name) => {
      const stat = fs.statSync(path.join(this.root, placeOf(this.root, `${folder}/${name}`)), {
        throwIfNoEntry: false,
      });
      return stat?.isDirectory() ? this.#walk(`${folder}/${name}`) : stat?.isFile() ? [`${folder}/${name}`] : [];
    });
  }

  #read(file: string): string {
    this.#unread.delete(file);
    return readUserText(path.join(this.root, FOLDER, file), `${FOLDER}/${file}`, MAX_BYTES);
  }

  /** The files below a folder, by their path from it. */
  below(folder: string): { name: string; text: string; executable: boolean }[] {
    return this.#all
      .filter((file) => file.startsWith(`${folder}/`))
      .map((file) => ({
        name: file.slice(folder.length + 1),
        text: this.#read(file),
        executable: (fs.statSync(path.join(this.root, FOLDER, file)).mode & 0o100) !== 0,
      }));
  }

  /** The Markdown files of a folder, by their name in lower case. */
  pages(folder: string): Map<string, string> {
    const pages = this.below(folder).map(({ name, text }) => {
      if (/^[a-z][\w-]*\.md$/i.test(name)) return [name.slice(0, -3).toLowerCase(), text] as const;
      throw new UserError(`${FOLDER}/${folder}/${name} cannot name a component`, {
        fix: "give it a name of letters, digits, - and _ that ends in .md",
      });
    });
    return new Map(pages);
  }

  overlaid(id: string, text: string): string {
    const file = this.#all.find((each) => each.toLowerCase() === `overlays/${id}.md`.toLowerCase());
    return file === undefined ? text : `${text.trimEnd()}\n\n${this.#read(file).trim()}\n`;
  }

  files(): Output[] {
    return this.below("files").map(({ name, text, executable }) => {
      if (/^\.gantry\//i.test(placeOf(this.root, name)))
        throw new UserError(`${FOLDER}/files/${name} would write into .gantry/`, { fix: `keep the file at ${name}` });
      return { kind: "file", component: `file.${name}`, path: name, text, executable };
    });
  }

  unused(): string[] {
    return [...this.#unread].map((file) => `${FOLDER}/${file}`);
  }
}
