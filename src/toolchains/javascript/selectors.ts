import { byPath, type Selector, without } from "../selector.ts";

const files = /\.[cm]?[jt]sx?$/;
const VALUED =
  /^(?:-[rc]|--(?:require|import|(?:experimental-)?loader|config|file|ignore|exclude|preload|root(?:Dir|s)?|dir|project|env-file|testPathIgnorePatterns|setupFiles\w*|collectCoverageFrom|test-reporter(?:-destination)?|test-coverage-\w+|coverage[\w.]+))$/;
const narrow = byPath(VALUED);

export const selectors: Selector[] = [
  { program: /^(?:node|tsx)(?= (?:.* )?--test(?: |$))/, files, narrow },
  { program: /^(?:vitest(?: run)?|tape?|ava|borp|jasmine|bun test|playwright test)(?= |$)/, files, narrow },
  // To jest a path is otherwise a pattern, which `[id].test.js` does not match.
  { program: /^jest(?:\.js)?(?= |$)/, files, narrow: byPath(VALUED, "--coverage=false", "--runTestsByPath") },
  {
    program: /^_?mocha(?:\.js)?(?= |$)/,
    files,
    // Of its reporters, gantry reads the names of passing tests from this one.
    narrow: (args, file) => byPath(VALUED, "--reporter=spec")(without(args, /^(?:-R|--reporter)$/), file),
  },
];

const CALLS: Record<string, string> = {
  vitest: "vitest run",
  "node:test": "node --test",
  "bun:test": "bun test",
  "@jest/globals": "jest",
  ava: "ava",
  tape: "tape",
};

export const runnerImportedBy = (text: string): string | undefined =>
  Object.entries(CALLS).find(([name]) => new RegExp(`(?:from |require\\()["']${name}["']`).test(text))?.[1];
