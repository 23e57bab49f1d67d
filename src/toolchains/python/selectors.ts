import { posix } from "node:path";
import { byPath, type Selector, without } from "../selector.ts";

const files = /\.py$/;

export const selectors: Selector[] = [
  {
    program: /^py\.?test(?= |$)/,
    files,
    narrow: byPath(/^(?:-[cpkm]|--(?:cov(?:-config)?|ignore(?:-glob)?|deselect|rootdir|confcutdir|basetemp))$/),
  },
  {
    program: /^unittest discover(?= |$)/,
    files,
    narrow: (args, { path }) => [...without(args, /^(?:-p|--pattern)$/), "-p", posix.basename(path)],
  },
  {
    program: /^unittest(?= |$)/,
    files,
    narrow: (args, { path }) => [...args.filter((word) => /^-[vbf]$|^--(?:verbose|buffer)$/.test(word)), path],
  },
  {
    program: /^manage\.py test(?= |$)/,
    files,
    narrow: (args, { path }) => [...args, "--verbosity=2", `--pattern=${posix.basename(path)}`],
  },
];
