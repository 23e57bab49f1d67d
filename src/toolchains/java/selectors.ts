import { posix } from "node:path";
import type { Selector } from "../selector.ts";

export const selectors: Selector[] = [
  {
    program: /^mvnw?(?= (?:.* )?(?:test|verify|package)(?: |$))/,
    files: /(?<!IT)\.java$/,
    // The other modules have no class of that name.
    narrow: (args, { path }) => [
      ...args,
      `-Dtest=${posix.parse(path).name}`,
      "-Dsurefire.failIfNoSpecifiedTests=false",
      "-DfailIfNoTests=false",
    ],
  },
  {
    program: /^gradlew?(?= test$)/,
    files: /^src\/test\/.*\.java$/,
    narrow: (_args, { path }) => [":test", "--tests", posix.parse(path).name],
  },
];
