import path from "node:path";
import { errorText, unlessMissing, UserError } from "../system/errors.ts";
import { readStart, readUserText } from "../system/files.ts";
import { withoutBom } from "../system/text.ts";

const LARGEST_FILE = 32 * 1024 * 1024;

/** A checkout's files, by their paths from its root. The root folder is `.`. */
export interface Checkout {
  root: string;
  /** All that git does not ignore. */
  files: ReadonlySet<string>;
  /** Those that git tracks, which alone reach a work tree. */
  tracked: ReadonlySet<string>;
  /** The package that the user is in, or the root. */
  start: string;
}

/** One folder of a checkout. File names are relative to it. */
export class Folder {
  constructor(
    private readonly checkout: Checkout,
    readonly path: string,
  ) {}

  has(...names: string[]): boolean {
    return names.some((name) => this.checkout.files.has(path.posix.join(this.path, name)));
  }

  tracks(...names: string[]): boolean {
    return names.some((name) => this.checkout.tracked.has(path.posix.join(this.path, name)));
  }

  /** Every file under it, at any depth. */
  files(): string[] {
    const prefix = this.path === "." ? "" : `${this.path}/`;
    return [...this.checkout.files].filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
  }

  absolute(name: string): string {
    return path.join(this.checkout.root, this.path, name);
  }

  /** To look for words in, so bytes that are not UTF-8 do no harm. Empty for a file that is not there. */
  text(name: string): string {
    if (!this.has(name)) return "";
    return withoutBom(unlessMissing(() => readStart(this.absolute(name), LARGEST_FILE)) ?? "").replace(/\r\n?/g, "\n");
  }

  /** An empty object for a file that is not there. */
  data(name: string, parse: (text: string) => unknown): unknown {
    const read = (): string => readUserText(this.absolute(name), path.posix.join(this.path, name), LARGEST_FILE);
    const text = this.has(name) ? (unlessMissing(read) ?? "") : "";
    try {
      return text.trim() === "" ? {} : parse(text);
    } catch (cause) {
      const [why] = errorText(cause).split("\n");
      throw new UserError(`${path.posix.join(this.path, name)} cannot be parsed`, { why, fix: "correct it", cause });
    }
  }

  /** This folder, then each one above it up to the root. */
  upwards(): Folder[] {
    return this.path === "." ? [this] : [this, ...new Folder(this.checkout, path.posix.dirname(this.path)).upwards()];
  }
}

export const CHECK_KINDS = [
  "unit",
  "lint",
  "types",
  "format",
  "build",
  "integration",
  "acceptance",
  "architecture",
  "property",
  "differential",
] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

export type CheckSetting = string | { run: string; cwd: string; files?: string[] };

export interface Project {
  /** Its package manager or build tool. */
  tool: string;
  /** Where the checks run. */
  cwd: string;
  /** What its own scripts run, or else the usual way to run its tests. */
  checks: Partial<Record<CheckKind, string>>;
  /** Its tests use what `checks.build` makes. */
  testsNeedBuild?: boolean;
  /** By name: checks that its tools could do, though nothing says that the project runs them. */
  suggestions?: Record<string, string | { run: string; files: string[] } | undefined>;
  /** Programs that `setup` puts on a check's PATH. */
  brings?: string[];
  setup?: { run: string; cwd: string };
  /** Its checks also reach the projects of its stack in the folders below. */
  coversSubfolders: boolean;
  /** Test globs beside the usual ones. */
  tests?: string[];
  notes?: string[];
}

export interface Stack {
  name: string;
  /** The names of the files that make a folder a project. */
  manifest: RegExp;
  /** The names of the files that make the root a project when there is no manifest anywhere. */
  looseTests?: RegExp;
  /** Typical test files, which pick this stack's globs out of the default ones. */
  typicalTests: readonly string[];
  /** Matches a command that calls one of its programs. */
  programs?: RegExp;
  /** What a call of one of its tools is for. The first that matches counts. */
  calls?: Partial<Record<CheckKind | "install", RegExp>>;
  /** A call from CI, as it is made in a copy that `setup` has prepared. */
  locally?(call: string): string;
  /** A program that this call needs, and that neither the stack's own tool nor `setup` brings. */
  alsoNeeds?(call: string): string | undefined;
  /** `inCi` has the commands that CI runs in this folder. */
  detect(folder: Folder, inCi: readonly string[]): Project;
}
