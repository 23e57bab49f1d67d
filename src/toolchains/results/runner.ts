import path from "node:path";
import type { Env } from "../../system/env.ts";
import { shellWord } from "../../system/text.ts";
import { Tally } from "./tally.ts";

/** One test runner: how to ask it for a report, and how to read what it prints. */
export interface TestRunner {
  /** Matches the start of a command that calls it, after any launcher such as `npx` or `bundle exec`. */
  starts?: RegExp;
  /** Gets every line of the log, which may also hold other programs' output. It counts only if it reports totals. */
  read: (tally: Tally, run: TestRun) => (line: string) => void;
  /** Variables that make it write a report into `folder`, or name every test. They reach it through any script. */
  reportEnv?: (folder: string, env: Env) => Record<string, string>;
  /** Arguments that do so, for a command that ends in a plain call of it. Nothing, if the call has its own. */
  reportFlags?: (folder: string, call: string) => string | undefined;
  /** Adds its own JSON report to `tally`. JUnit XML and TRX are read for every runner. */
  readJson?: (report: unknown, tally: Tally) => void;
  /** It leaves JUnit reports in the tree. */
  leavesReports?: boolean;
  /** For a log without its totals: whether it stopped too early, as when the code under test exits with 0. */
  isCutShort?: (log: { last: string; lines: number }) => boolean;
}

/** One finished run of a command that may run tests. */
export interface TestRun {
  /** A file with standard output and standard error together. */
  log: string;
  /** The report files that the run wrote. */
  reports: string[];
  code: number;
  /** A test's name, or other text that the output must hold. */
  expect?: string;
  command: string;
  /** Where the command ran, with its files still in place. */
  cwd?: string;
}

export const inFolder = (folder: string, name: string): string => shellWord(path.join(folder, name));

/** For a runner that can be configured to print anything, but not nothing. */
export const printedNothing: TestRunner["isCutShort"] = ({ lines }) => lines === 0;
