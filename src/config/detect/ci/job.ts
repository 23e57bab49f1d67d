import * as z from "zod";

// What the readers of the CI systems' files have in common.

export interface Step {
  script: string;
  /** From the repository's root. */
  cwd?: string;
  env?: Record<string, string>;
}

/** A job that runs on pull requests, on Linux, and whose failure counts. */
export interface Job {
  steps: Step[];
  /** A `cd` or an `export` also holds for the later steps. */
  sharesShell?: boolean;
  /** The databases and the like that CI starts for it, as its file writes them. */
  services: unknown[];
  /** The workflow of another repository that has its steps. */
  elsewhere?: string;
}

export interface CiSystem {
  /** Its files, from the repository's root. */
  files: RegExp;
  /** `load` parses another file of the repository. */
  jobs(document: unknown, load: (file: string) => unknown): Job[];
}

// A value of an unexpected shape costs only itself.
export const text = z.union([z.string(), z.number(), z.boolean()]).transform(String).catch("");
export const table = z.record(z.string(), z.unknown()).catch({});
export const variables = z.record(z.string(), text).catch({});
export const list = z
  .unknown()
  .optional()
  .transform((value): unknown[] => [value ?? []].flat(10));
export const lines = list.transform((all) => all.filter((each) => typeof each === "string"));

/** A mapping with these keys, which is empty if the value is anything else. */
export const shape = <Keys extends z.ZodRawShape>(keys: Keys): z.ZodType<z.output<z.ZodObject<Keys>>> =>
  z.preprocess((value) => table.parse(value), z.object(keys));

export const isOtherSystem = (machine: unknown): boolean => {
  const named = JSON.stringify(machine ?? "");
  return /windows|macos/i.test(named) && !/ubuntu|linux/i.test(named);
};
