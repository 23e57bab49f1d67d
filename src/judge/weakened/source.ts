import type { FileChange } from "../../git/trees.ts";
import type { Language } from "../../toolchains/toolchain.ts";

/** A changed file in a language that can be read. */
export interface Source extends FileChange {
  language: Language;
  isTest: boolean;
}
