// How a call of a test runner is narrowed to one file of tests.
import picomatch from "picomatch";

export interface TestFile {
  /** From the folder in which the runner starts. */
  path: string;
  /** Of its tests that have to run. */
  titles: readonly string[];
  /** Those are all that it declares, or it may have new cases anywhere. */
  isWhole: boolean;
  /** Whether that folder has this file or folder. */
  exists: (path: string) => boolean;
}

export interface Selector {
  /** Matches the runner's program with its subcommand, at the start of the words that are left of a call. */
  program: RegExp;
  /** The test files that it can run. */
  files: RegExp;
  /** The arguments after `program` that run just this file. Undefined if the given ones leave it out. */
  narrow(args: string[], file: TestFile): string[] | undefined;
  /** Another program to give them to. */
  instead?: string[];
}

const plain = (word: string): string => word.replace(/^\.\/|\/$/g, "");

/**
 * For a runner that takes files, folders or globs. `valued` matches its options whose value may be a path too.
 * `more` is added to the call.
 */
export const byPath =
  (valued: RegExp, ...more: string[]): Selector["narrow"] =>
  (args, { path, exists }) => {
    const isTarget = (word: string, index: number): boolean =>
      !word.startsWith("-") &&
      !valued.test(args[index - 1] ?? "") &&
      (picomatch.scan(word).isGlob || word === "." || exists(plain(word)));
    const targets = args.filter(isTarget).map(plain);
    const covers = (target: string): boolean =>
      target === "." ||
      target === "" ||
      target === path ||
      picomatch.isMatch(path, [target, `${target}/**`], { dot: true });
    if (targets.length > 0 && !targets.some(covers)) return undefined;
    return [...args.filter((word, index) => !isTarget(word, index)), ...more, path.replace(/^-/, "./-")];
  };

/** The arguments without these options and their values. */
export const without = (args: readonly string[], option: RegExp): string[] =>
  args.filter((word, index) => !option.test(word.replace(/=.*/s, "")) && !option.test(args[index - 1] ?? ""));
