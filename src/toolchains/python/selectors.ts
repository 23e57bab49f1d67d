import { posix } from "node:path";
import { byPath, type Selector, type TestFile, without } from "../selector.ts";

const files = /\.py$/;
const VALUED = /^(?:-[cpkm]|--(?:cov(?:-config)?|ignore(?:-glob)?|deselect|rootdir|confcutdir|basetemp))$/;

/** A second `-k` would replace or widen the project's own. */
const wanted = (args: readonly string[], { titles, isWhole }: TestFile): readonly string[] =>
  isWhole || args.includes("-k") ? [] : [...new Set(titles)];

const filters = (args: readonly string[], file: TestFile): string[] =>
  wanted(args, file).flatMap((title) => ["-k", title]);

export const selectors: Selector[] = [
  {
    program: /^py\.?test(?= |$)/,
    files,
    narrow(args, file) {
      const titles = wanted(args, file);
      return byPath(VALUED, ...(titles.length > 0 ? ["-k", titles.join(" or ")] : []))(args, file);
    },
  },
  {
    program: /^unittest discover(?= |$)/,
    files,
    narrow: (args, file) => [
      ...without(args, /^(?:-p|--pattern)$/),
      ...filters(args, file),
      "-p",
      posix.basename(file.path),
    ],
  },
  {
    program: /^unittest(?= |$)/,
    files,
    narrow: (args, file) => [
      ...args.filter((word) => /^-[vbf]$|^--(?:verbose|buffer)$/.test(word)),
      ...filters([], file),
      file.path,
    ],
  },
  {
    program: /^manage\.py test(?= |$)/,
    files,
    narrow: (args, { path }) => [...args, "--verbosity=2", `--pattern=${posix.basename(path)}`],
  },
];
